package slotsrules_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
)

func TestTheDueHintsTellWhatTheTunedRuleDoes(t *testing.T) {
	spec := catalog.Spec{Benchmark: "slots-deadlines-v1"}
	setup, err := spec.Open()
	require.NoError(t, err)
	rule, err := spec.Policy(spec.Tuned()[0])
	require.NoError(t, err)
	selection, err := features.Select(setup.Model(), []string{"job.due_first", "global.due_room", "option.due_fills"})
	require.NoError(t, err)

	e, policy, observer, holds := env.New(setup), rule.New(), selection.NewObserver(0), 0
	var obs features.Observation
	for agent.Begin(e, policy, 1); !e.Over(); {
		view := e.View()
		action := policy.Act(view)
		observer.Observe(view, &obs)
		require.Equal(t, action.Hold, obs.Global[0] == 0.5)
		if action.Hold {
			holds++
		} else {
			require.EqualValues(t, action.Job, obs.JobIDs[slices.Index(obs.Jobs, 1)])
			at, _, _ := view.Locate(action)
			require.Equal(t, []float32{1}, observer.Options(view, view.Candidates()[at], []int32{int32(action.Option)}, nil))
		}
		_, err := e.Step(action)
		require.NoError(t, err)
	}
	require.Positive(t, holds)
}
