package rigid_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/workload"
)

func TestTheGeneratorHasTheTraitsOfALog(t *testing.T) {
	setup, err := catalog.Spec{Env: "rigid", Scenario: "trace"}.Open()
	require.NoError(t, err)
	require.InDelta(t, 0.7, setup.Load(), 0.02)
	require.Equal(t, "requested", setup.Settings()["estimates"])
	jobs := setup.Workload().Jobs
	var serial, powerOfTwo, byDay float64
	var used []float64
	for _, job := range jobs {
		stage, share := job.Stages[0], 1/float64(len(jobs))
		used = append(used, float64(stage.Duration)/float64(stage.Requested))
		if stage.Tasks == 1 {
			serial += share
		}
		if stage.Tasks&(stage.Tasks-1) == 0 {
			powerOfTwo += share
		}
		if job.Arrival/workload.Second%86400 < 43200 {
			byDay += share
		}
	}
	slices.Sort(used)
	require.InDeltaSlice(t, []float64{0.25, 0.8, 0.75, 0.25, 1}, []float64{serial, powerOfTwo, byDay, used[len(used)/2], used[len(used)-1]}, 0.05)
}
