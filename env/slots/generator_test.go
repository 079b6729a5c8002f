package slots_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
)

func TestQueriesRecurAndAreSkewed(t *testing.T) {
	for _, name := range []string{"queries", "queries:seed=5"} {
		setup, err := catalog.Spec{Env: "slots", Workload: name}.Open()
		require.NoError(t, err)
		var works []float64
		runs, total, largest, alone := map[string]int{}, 0.0, 0.0, 0
		for _, job := range setup.Workload().Jobs {
			runs[job.Template]++
			works, total = append(works, job.Work().Seconds()), total+job.Work().Seconds()
		}
		slices.Sort(works)
		for _, work := range works[900:] {
			largest += work
		}
		for _, count := range runs {
			if count == 1 {
				alone++
			}
		}
		assert.InDelta(t, 2.5, works[500], 0.6, "the median work")
		assert.InDelta(t, 0.93, largest/total, 0.04, "the share of the largest tenth")
		assert.InDelta(t, 150, alone, 35, "one-off jobs")
	}
}

func TestQueriesRefusals(t *testing.T) {
	for name, want := range map[string]string{"queries:one_off=1:templates=5": "templates", "queries:size_skew=9": "size_skew"} {
		_, err := catalog.Spec{Env: "slots", Workload: name}.Open()
		assert.ErrorContains(t, err, want)
	}
}
