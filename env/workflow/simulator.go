package workflow

import (
	"fmt"
	"math"
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
)

type simulator struct {
	*cluster
	core *env.Core
	view View
	tally

	drawn    []Machine
	machines []machine
	jobs     []jobState // by slot
	// opened lists the stages that have been offered in this era, in the order of their coming.
	opened []stageID
	// touched lists the machines on which a task may be able to start.
	touched []int32
	events  simkit.Queue[event]
	network network

	offers  offers
	front   front
	survey  survey
	scratch scratch
}

// tally is the part of the state that is plain numbers.
type tally struct {
	// era changes whenever time has passed. Within one, plans change only by assignments.
	era   uint64
	turns int64
	// offered counts the stages that can be chosen, unended the tasks that are assigned or running,
	// present the machines that are there, and roomy those that have a core with no such task.
	offered, unended, present, roomy int
	// back is when the other machines are expected, or 0 if they are not.
	back env.Time
	// holding says that the policy waits for a task's end or an arrival, and stale that time has
	// passed since the era began. surprised says that something has not gone as planned.
	holding, stale, surprised bool
	// pairSlowness and pairLatency are means over the pairs of different machines.
	pairSlowness, pairLatency float64
	// moved is in MB.
	moved float64
}

// scratch is memory that no call expects to find unchanged, but for costs, which stay infinite.
type scratch struct {
	candidates             []env.Candidate
	costs                  []float64
	pending, stopped       []entry
	outlooks               []Outlook
	held                   []float64
	landings, bestLandings []landing
	lists                  [3][]listed
}

// stageID names a stage by its job's slot and its index.
type stageID struct{ slot, stage int32 }

func (c *cluster) NewSimulator(core *env.Core) env.Simulator {
	s := &simulator{cluster: c, core: core}
	s.view.s = s
	return s
}

func (s *simulator) Reset() {
	s.tally = tally{era: s.era + 1}
	s.opened, s.touched = s.opened[:0], s.touched[:0]
	s.events.Reset()
	s.network.reset()
	s.install(s.draw(s.core.ClusterKey(), s.drawn[:0]))
	if s.low < s.high {
		s.core.Resize(len(s.machines))
	}
	s.readFleet()
}

// install makes the cluster of some idle machines.
func (s *simulator) install(machines []Machine) {
	s.drawn, s.machines = machines, simkit.Sized(s.machines, len(machines))
	slowness := simkit.Sized(s.scratch.costs, len(machines))
	for i, given := range machines {
		m, cores := &s.machines[i], thousandths(given.Cores)
		*m = machine{
			pace: 1 / given.Speed, slowness: 1e6 / given.Link, cores: cores, idle: cores, version: 1,
			plan: m.plan[:0], running: m.running[:0], profile: append(m.profile[:0], step{}),
		}
		slowness[i] = m.slowness
	}
	// In rising order, each link is the slower of a pair with each one before it.
	slices.Sort(slowness)
	s.pairSlowness, s.pairLatency = 0, 0
	for i := 1; i < len(slowness); i++ {
		s.pairSlowness += float64(float64(i)*slowness[i]) / float64(len(slowness)*(len(slowness)-1)/2)
		s.pairLatency = float64(s.latency)
	}
	s.scratch.costs = slowness
	s.clearCosts()
}

func (s *simulator) clearCosts() {
	s.scratch.costs = simkit.Sized(s.scratch.costs, len(s.machines))
	for i := range s.scratch.costs {
		s.scratch.costs[i] = math.Inf(1)
	}
}

func (s *simulator) Advance() {
	for {
		if s.holding || s.offered == 0 || s.ready && s.roomy == 0 {
			if !s.passTime() {
				s.beginEra()
				return
			}
			continue
		}
		if s.stale {
			s.beginEra()
		}
		if s.offered > 1 || s.CanHold() {
			return
		}
		// Nothing is assigned, so the last stage to be opened is the only one.
		id := s.opened[len(s.opened)-1]
		j := &s.jobs[id.slot]
		choices := s.gather(j, &j.stages[id.stage])
		if len(choices) > 1 {
			return
		}
		s.assign(id, &choices[0])
	}
}

// beginEra brings the estimates and the plans up to the present.
func (s *simulator) beginEra() {
	s.era++
	s.stale = false
	for _, job := range s.core.Jobs() {
		if s.jobs[job.Slot()].learned && s.readEstimates(job, false) {
			s.surprised = true
		}
	}
	if s.departed() {
		s.retime(s.pending())
		return
	}
	for i := range s.machines {
		m := &s.machines[i]
		m.profile.trim(s.core.Now())
		if 2*m.next >= len(m.plan) {
			m.plan, m.next = slices.Delete(m.plan, 0, m.next), 0
		}
	}
}

func (s *simulator) open(slot, stage int32) {
	s.opened = append(s.opened, stageID{slot, stage})
	s.offered++
}

// unblock opens the children that waited only for a stage.
func (s *simulator) unblock(slot int32, st *stage) {
	j := &s.jobs[slot]
	for _, e := range j.childrenOf(st) {
		if j.stages[e.stage].blockers--; j.stages[e.stage].blockers == 0 {
			s.open(slot, e.stage)
		}
	}
}

func (s *simulator) Apply(action env.Action) error {
	if action.Hold {
		s.holding = true
		return nil
	}
	id := stageID{int32(s.core.Job(action.Job).Slot()), int32(action.Stage)}
	j := &s.jobs[id.slot]
	st := &j.stages[id.stage]
	switch {
	case st.unassigned() == 0:
		return fmt.Errorf("job %d, stage %d: all its tasks are assigned", action.Job, action.Stage)
	case st.blockers > 0:
		return fmt.Errorf("job %d, stage %d: a task of a parent %s", action.Job, action.Stage, pick(s.ready, "has not ended", "is not assigned"))
	case action.Option < 0 || action.Option >= len(s.machines):
		return fmt.Errorf("there is no machine %d: they are 0 to %d", action.Option, len(s.machines)-1)
	}
	c := j.choiceOn(st, int32(action.Option))
	if c == nil {
		return fmt.Errorf("job %d, stage %d: machine %d cannot run it, or is not there", action.Job, action.Stage, action.Option)
	}
	s.gather(j, st)
	s.assign(id, c)
	return nil
}

// assign puts a stage's next task into a machine's plan. The stage's inputs have been gathered.
func (s *simulator) assign(id stageID, c *choice) {
	j := &s.jobs[id.slot]
	st := &j.stages[id.stage]
	next := taskID{id.slot, st.tasks.first + st.assigned}
	t := &j.tasks[next.index]
	*t = task{stage: id.stage, machine: c.machine}
	s.book(next, t, st, s.startOf(c, st.cores), c.time)
	st.assigned++
	s.core.Assign(s.core.AtSlot(int(id.slot)), int(id.stage))
	s.commit(c.machine, st.cores)
	s.expect(j.choicesOf(st), -st.load)
	s.await(next)
	for _, e := range j.childrenOf(st) {
		if child := &j.stages[e.stage]; child.era == s.era {
			s.feed(j.choicesOf(child), t.end, t.machine, e)
		}
	}
	if st.unassigned() == 0 {
		s.offered--
		s.offers.close(s, id)
		if !s.ready {
			s.unblock(id.slot, st)
		}
	}
}

// commit counts a task that a machine has been given, or with negative cores one that has ended.
func (s *simulator) commit(index, cores int32) {
	m := &s.machines[index]
	s.roomy -= m.room()
	m.committed += int64(cores)
	s.roomy += m.room()
	s.unended += pick(cores > 0, 1, -1)
	s.touch(index)
}

func (s *simulator) CanHold() bool {
	return s.unended > 0 || s.core.NextArrival() != never || s.core.CanWait()
}

func (s *simulator) Candidates(dst []env.Candidate) []env.Candidate {
	return candidatesOf(dst, s.view.Offers())
}

func candidatesOf(dst []env.Candidate, offers []Offer) []env.Candidate {
	for i := range offers {
		dst = append(dst, offers[i].candidate())
	}
	return dst
}

func (s *simulator) OptionIDs(c env.Candidate, dst []int32) []int32 {
	j, st := s.locate(c.Job, c.Stage)
	for i := st.choices.first; i < st.choices.end; i++ {
		dst = append(dst, j.choices[i].machine)
	}
	return dst
}

func (s *simulator) locate(job *env.Job, stage int) (*jobState, *stage) {
	j := &s.jobs[job.Slot()]
	return j, &j.stages[stage]
}

func (s *simulator) Own() any { return &s.view }

func (s *simulator) Utilization() float64 { return s.core.Utilization() }

func (s *simulator) Measures() []env.Measure {
	wait, _ := s.core.MeanWaitAndSpan()
	return []env.Measure{{Name: "moved_mb", Value: s.moved}, {Name: "mean_wait_s", Value: wait}}
}
