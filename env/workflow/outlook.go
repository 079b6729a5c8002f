package workflow

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
)

// Outlook is what would follow from one option of a candidate.
type Outlook struct {
	Machine int
	// Inputs is when the task's inputs would be there, Start and End its place in the plan, and
	// Idle the idle time before it.
	Inputs, Start, End, Idle env.Time

	// With Traffic: Moved is the total time of the transfers that it would need, and Longest that of
	// the longest. Backlog is the longest time for which other transfers hold a link that those
	// would use, on a shared network.
	Moved, Longest, Backlog env.Time

	// With Children, of the most critical children on their best machines: Path is the latest end plus
	// the rest of its rank, and MeanEnd the mean end. Gathered is when their other inputs could be on
	// this machine, and Apart the time of the transfers that those on other machines will force.
	Path, MeanEnd, Gathered, Apart env.Time
}

// Sight says which costly parts of an Outlook are wanted.
type Sight uint8

// The parts of an Outlook.
const (
	Traffic Sight = 1 << iota
	Children
)

// Outlooks has an outlook for each option of a candidate. It is valid until the next call.
func (v *View) Outlooks(job *env.Job, stage int, sight Sight) []Outlook {
	s := v.s
	j, st := s.locate(job, stage)
	choices := s.gather(j, st)
	looks := simkit.Sized(s.scratch.outlooks, len(choices))
	s.scratch.outlooks = looks
	for i := range choices {
		c := &choices[i]
		start := s.startOf(c, st.cores)
		looks[i] = Outlook{Machine: int(c.machine), Inputs: c.inputs, Start: start, End: start + c.time, Idle: s.machines[c.machine].idleBefore(start)}
	}
	if sight&Traffic != 0 {
		s.lookBack(j, st, looks)
	}
	if sight&Children != 0 && len(looks) > 1 {
		s.lookAhead(j, st, looks)
	}
	return looks
}

// lookBack adds up the transfers that each option needs.
func (s *simulator) lookBack(j *jobState, st *stage, looks []Outlook) {
	for _, e := range j.parentsOf(st) {
		sources := j.assignedOf(&j.stages[e.stage])
		for k := 0; k < len(sources) && s.carries(e); k++ {
			from := sources[k].machine
			for i := range looks {
				if l, to := &looks[i], int32(looks[i].Machine); to != from {
					passage := s.passage(from, to, e.mb)
					l.Moved, l.Longest = min(l.Moved+passage, horizon), max(l.Longest, s.latency+passage)
					l.Backlog = max(l.Backlog, s.machines[from].outbound, s.machines[to].inbound)
				}
			}
		}
	}
}

// landing is a machine on which a child could run.
type landing struct {
	machine int
	// inputs is when the child's other inputs would be there, start the earliest that those and the
	// plan allow, and transfer how long the stage's data takes over the machine's own link.
	inputs, start, time, transfer env.Time
}

// mostChildren bounds the children that an option is judged by, and mostPartners the other
// parents of each.
const mostChildren, mostPartners = 4, 64

// lookAhead works out what would become of the most critical children under each option.
func (s *simulator) lookAhead(j *jobState, st *stage, looks []Outlook) {
	edges, critical := j.childrenOf(st), s.scratch.lists[0][:0]
	for i, e := range edges {
		critical = keep(critical, listed{rank: s.meanTransfer(e.mb) + j.stages[e.stage].rank, at: int32(i)}, mostChildren)
	}
	s.scratch.lists[0] = critical
	earliest := never
	for i := range looks {
		earliest = min(earliest, looks[i].End)
	}
	for _, item := range critical {
		e := edges[item.at]
		child := &j.stages[e.stage]
		landings, latest := s.landingsOf(j, child, e.mb, earliest)
		best, own := s.bestLandings(landings), 0
		for i := range looks {
			look, end, gathered := &looks[i], never, latest
			transfer := s.latency + round(float64(e.mb*s.machines[look.Machine].slowness))
			for k := range best {
				l := &best[k]
				end = min(end, max(look.End+max(transfer, l.transfer), l.start)+l.time)
			}
			// Both lists are in the order of the machines.
			for own < len(landings)-1 && landings[own].machine < look.Machine {
				own++
			}
			if l := &landings[own]; l.machine == look.Machine {
				end, gathered = min(end, max(look.End, l.start)+l.time), l.inputs
			}
			look.Path, look.Gathered = max(look.Path, end+child.tail()), max(look.Gathered, gathered)
			look.MeanEnd += end / env.Time(len(critical))
		}
		if e.mb > 0 {
			s.addApart(j, child, e.mb, looks)
		}
	}
}

// landingsOf lists a child's machines for a parent that ends no earlier than a time. It also
// returns the latest that the child's other inputs could be on any of them.
func (s *simulator) landingsOf(j *jobState, child *stage, mb float64, earliest env.Time) (landings []landing, latest env.Time) {
	landings = s.scratch.landings[:0]
	for _, c := range s.gather(j, child) {
		m := &s.machines[c.machine]
		start := s.gap(m, max(c.inputs, earliest), c.time, child.cores)
		landings = append(landings, landing{int(c.machine), c.inputs, start, c.time, s.latency + round(float64(mb*m.slowness))})
		latest = max(latest, c.inputs)
	}
	s.scratch.landings = landings
	return landings, latest
}

// bestLandings leaves out each landing on which a child would end no sooner than on some other,
// wherever its parent runs. Few are left, so the cost does not grow with the square of the machines.
func (s *simulator) bestLandings(landings []landing) []landing {
	const few = 12
	if len(landings) <= few {
		return landings
	}
	best := s.scratch.bestLandings[:0]
	for _, l := range landings {
		if !slices.ContainsFunc(best, func(other landing) bool { return other.beats(&l) }) {
			best = append(slices.DeleteFunc(best, func(other landing) bool { return l.beats(&other) }), l)
		}
	}
	s.scratch.bestLandings = best
	return best
}

func (l *landing) beats(other *landing) bool {
	return l.time <= other.time && l.transfer+l.time <= other.transfer+other.time && l.start+l.time <= other.start+other.time
}

// addApart counts what more must move if a child runs where most of its input is, and some MB of
// that input are written under each option.
func (s *simulator) addApart(j *jobState, child *stage, mb float64, looks []Outlook) {
	held, most, parents := simkit.Zeroed(s.scratch.held, len(s.machines)), 0.0, j.parentsOf(child)
	s.scratch.held = held
	for _, e := range parents[:min(len(parents), mostPartners)] {
		sources := j.assignedOf(&j.stages[e.stage])
		for k := range sources[:min(len(sources), mostPartners)] {
			held[sources[k].machine] += e.mb
			most = max(most, held[sources[k].machine])
		}
	}
	for i := range looks {
		looks[i].Apart += round(float64(min(mb, most-held[looks[i].Machine]) * s.pairSlowness))
	}
}
