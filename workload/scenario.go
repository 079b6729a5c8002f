package workload

import "github.com/dagym/dagym/internal/numeric/rng"

// ScenarioKind says how the jobs of an episode are chosen and when they arrive.
type ScenarioKind string

const (
	// Stream draws jobs uniformly: the first at time 0, then Poisson arrivals.
	Stream ScenarioKind = "stream"
	// Batch draws jobs uniformly, all at time 0.
	Batch ScenarioKind = "batch"
	// Trace plays the workload's own jobs at their own times.
	Trace ScenarioKind = "trace"
)

// Scenario turns a workload and a seed into the arrivals of an episode.
type Scenario struct {
	Kind ScenarioKind
	Jobs int
	// Interval is the mean gap between the arrivals of a stream.
	Interval Time
}

// Arrival returns an episode's job of the given index and its time, the job before it
// having come at previous. Each is drawn by itself, so an episode needs no list of them.
func (s Scenario) Arrival(w *Workload, seed uint64, index int, previous Time) (*Job, Time) {
	if s.Kind == Trace {
		return w.Jobs[index], w.Jobs[index].Arrival
	}
	random := rng.New(rng.Mix(rng.Key(seed, rng.Arrivals), uint64(index)))
	job := w.Jobs[random.IntN(len(w.Jobs))]
	if s.Kind == Batch || index == 0 {
		return job, previous
	}
	return job, previous + Round(s.Interval.Seconds()*random.Exponential())
}
