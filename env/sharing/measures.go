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
	return []env.Measure{
		{Name: "makespan_h", Value: latest / hour},
		{Name: "occupancy_pct", Value: 100 * occupied / max(1, nodes*latest)},
		{Name: "used_core_h", Value: used},
		{Name: "bubble_core_h", Value: nodeCores*nodes*latest/hour - used},
		{Name: "mean_wait_s", Value: wait},
		{Name: "mean_run_s", Value: run},
		{Name: "mean_turnaround_s", Value: wait + run},
	}
}
