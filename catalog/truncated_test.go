package catalog_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
)

// Learners bootstrap from the last observation of a truncated episode, in which nothing may wait.
func TestATruncatedEpisodeKeepsTheModelsColumns(t *testing.T) {
	for _, entry := range catalog.Models() {
		t.Run(entry.Model.Name, func(t *testing.T) {
			spec := catalog.Spec{Env: entry.Model.Name, Workload: entry.Workload + ":jobs=20", Scenario: "batch", Jobs: 5}
			play := func() *env.Env {
				setup, err := spec.Open()
				require.NoError(t, err)
				e := env.New(setup)
				_, err = agent.Play(e, agent.Random().New(nil), 1)
				require.NoError(t, err)
				return e
			}
			whole := play().Result().End.Seconds()
			for _, share := range []float64{0.1, 0.99} {
				spec.Set = map[string]string{"max_time": strconv.FormatFloat(share*whole, 'f', 6, 64)}
				e := play()
				var obs features.Observation
				features.NewObserver(entry.Model, e.Setup().TimeScale()).Observe(e.View(), &obs)
				own := obs.Global[len(obs.Global)-len(entry.Model.Columns.Global):]
				require.True(t, slices.ContainsFunc(own, func(x float32) bool { return x != 0 }), "the global columns are all 0")
				require.False(t, slices.ContainsFunc(slices.Concat(obs.Stages, obs.Jobs, own), func(x float32) bool { return math.IsNaN(float64(x)) }))
			}
		})
	}
}
