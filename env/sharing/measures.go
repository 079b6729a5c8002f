package sharing

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

const hour = 3600

// ledger adds up the stretches in which each node is occupied. It counts whole seconds from
// the first start, and bridges gaps of one second.
type ledger struct {
	firstStart env.Time
	// busyUntil is the end of each node's last stretch, or unused.
	busyUntil []int64
	// occupied is the length of all stretches, and coreSeconds the work of the finished jobs.
	occupied    int64
	coreSeconds float64
}

// unused is too early for any stretch to be joined to it.
const unused = -2

func (l *ledger) reset(nodes int) {
	*l = ledger{firstStart: -1, busyUntil: simkit.Sized(l.busyUntil, nodes)}
	for node := range l.busyUntil {
		l.busyUntil[node] = unused
	}
}

func (l *ledger) second(t env.Time) int64 { return int64((t - l.firstStart) / workload.Second) }

func (l *ledger) occupy(nodes []block, start, end env.Time) {
	if l.firstStart < 0 {
		l.firstStart = start
	}
	from, to, added := l.second(start), l.second(end), int64(0)
	for _, part := range nodes {
		stretches := l.busyUntil[part.first:part.end()]
		for i, until := range stretches {
			if from > until+1 {
				until = from
			}
			stretches[i] = max(until, to)
			added += stretches[i] - until
		}
	}
	l.occupied += added
}

// cut ends every stretch at the present.
func (l *ledger) cut(now env.Time) {
	present := l.second(now)
	for node, until := range l.busyUntil {
		l.busyUntil[node] = min(until, present)
		l.occupied -= max(0, until-present)
	}
}

// totals returns the nodes ever used, the latest end and the occupied time, up to now.
func (l *ledger) totals(now env.Time) (nodes, latest, occupied float64) {
	present, sum := l.second(now), l.occupied
	for _, until := range l.busyUntil {
		if until != unused {
			nodes, latest, sum = nodes+1, max(latest, float64(min(until, present))), sum-max(0, until-present)
		}
	}
	return nodes, latest, float64(sum)
}

// coreSeconds is the work done so far, by running jobs too.
func (s *simulator) coreSeconds() float64 {
	total := s.ledger.coreSeconds
	for _, job := range s.core.Jobs() {
		if j := &s.jobs[job.Slot()]; j.running() {
			total += float64(float64(s.shapeOf(job.Slot()).procs) * (s.core.Now() - j.start).Seconds())
		}
	}
	return total
}

func (s *simulator) Utilization() float64 {
	if s.core.Now() == 0 {
		return 0
	}
	return min(1, s.coreSeconds()/(float64(s.cluster.nodes*nodeCores)*s.core.Now().Seconds()))
}

func (s *simulator) Measures() []env.Measure {
	nodes, latest, occupied := s.ledger.totals(s.core.Now())
	used := s.coreSeconds() / hour
	wait, run := s.core.MeanWaitAndSpan()
	values := [...]float64{latest / hour, 100 * occupied / max(1, nodes*latest), used, nodeCores*nodes*latest/hour - used, wait, run, wait + run}
	list := make([]env.Measure, len(values))
	for i, column := range measures() {
		list[i] = env.Measure{Name: column.Name, Value: values[i]}
	}
	return list
}

func measures() []env.Column {
	return []env.Column{
		{Name: "makespan_h", Unit: env.Count, About: "hours from the first start to the last end"},
		{Name: "occupancy_pct", Unit: env.Count, About: "per cent of that time in which a node that was ever used has a job"},
		{Name: "used_core_h", Unit: env.Count, About: "core-hours that the jobs ran for"},
		{Name: "bubble_core_h", Unit: env.Count, About: "the other core-hours of the nodes that were ever used"},
		{Name: "mean_wait_s", Unit: env.Seconds, About: "mean time from arrival to start"},
		{Name: "mean_run_s", Unit: env.Seconds, About: "mean time from start to end"},
		{Name: "mean_turnaround_s", Unit: env.Seconds, About: "their sum, which is the mean completion time"},
	}
}
