package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/workload"
)

// firstSight is all that a scheduler is shown at the first decision between two jobs.
func firstSight(t *testing.T, model *env.Model, estimates string, durations ...workload.Time) []any {
	var jobs []*workload.Job
	size := "1"
	if model.Name == "rigid" {
		size = "16"
	}
	for _, duration := range durations {
		jobs = append(jobs, &workload.Job{Program: "mg-16", Procs: 16, Stages: []workload.Stage{{Tasks: 2, Duration: duration}}})
	}
	w, err := workload.New(jobs)
	require.NoError(t, err)
	setup, err := catalog.Spec{
		Env: model.Name, Inline: w, Scenario: "trace", Set: map[string]string{"estimates": estimates, model.SizeSetting: size},
	}.Open()
	require.NoError(t, err)

	e, observer := env.New(setup), features.NewObserver(model, setup.TimeScale())
	e.Reset(0)
	var obs features.Observation
	observer.Observe(e.View(), &obs)
	require.Len(t, obs.Candidates, 2)
	sight := []any{obs, e.View().Describe()}
	for _, c := range e.View().Candidates() {
		sight = append(sight, observer.Options(e.View(), c, e.View().OptionIDs(c), nil))
	}
	return sight
}

func TestNoModelShowsHiddenDurations(t *testing.T) {
	const short, long = 3 * workload.Second, 90 * workload.Second
	for _, entry := range catalog.Models() {
		t.Run(entry.Model.Name, func(t *testing.T) {
			assert.NotEqual(t, firstSight(t, entry.Model, "exact", short, long), firstSight(t, entry.Model, "exact", long, short))
			assert.Equal(t, firstSight(t, entry.Model, "hidden", short, long), firstSight(t, entry.Model, "hidden", long, short))
		})
	}
}
