package packing

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

var _ env.Floorer = (*cluster)(nil)

// Least counts a job's footprint by the mean of its shares of memory and cpu. Its greatest share
// would be no bound, since jobs that are heavy on different resources run side by side.
func (c *cluster) Least(job *workload.Job) (footprint, alone float64) {
	var needed vector
	ends := make([]env.Time, len(job.Stages))
	for _, i := range job.Order() {
		stage := &job.Stages[i]
		mean, longest := leastDurations(stage)
		held := demandOf(stage).units()
		if len(stage.Needs.Inputs) > 0 || stage.InputMB > 0 {
			held[network] = 0 // Its tasks may all run locally.
		}
		for r := range needed {
			needed[r] += float64(float64(stage.Tasks) * mean.Seconds() * held[r])
		}
		for _, parent := range stage.Parents {
			ends[i] = max(ends[i], ends[parent])
		}
		ends[i] += longest
	}
	shares := over(&needed, &c.total)
	return (shares[memory] + shares[cpu]) / 2, max(slices.Max(ends).Seconds(), greatest(shares))
}

// leastDurations bounds a stage's mean task and its longest from below, whatever is drawn.
func leastDurations(stage *workload.Stage) (mean, longest env.Time) {
	if len(stage.Durations) > 0 {
		return max(0, stage.Estimate()-1), slices.Max(stage.Durations) // The estimate is rounded.
	}
	least := stage.Estimate()
	for _, wave := range stage.Waves {
		for _, sample := range slices.Concat(wave.Fresh, wave.First, wave.Rest) {
			least = min(least, sample)
		}
	}
	return least, least
}
