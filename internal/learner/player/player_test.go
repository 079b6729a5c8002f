package player_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/learner/checkpoint"
	"github.com/dagym/dagym/internal/learner/network"
	"github.com/dagym/dagym/internal/learner/player"
)

// untrained reads the columns of a setup's model, all but the last few of each kind.
func untrained(t *testing.T, without int) (*env.Setup, *checkpoint.Checkpoint) {
	setup, err := catalog.Spec{Jobs: 5}.Open()
	require.NoError(t, err)
	c := &checkpoint.Checkpoint{Model: setup.Model().Name, TimeScale: setup.TimeScale()}
	for kind, columns := range checkpoint.ByKind(features.Columns(setup.Model())) {
		for _, column := range columns[:len(columns)-without] {
			in := &c.Inputs[kind]
			in.Columns, in.Mean, in.Scale = append(in.Columns, column.Name), append(in.Mean, 0), append(in.Scale, 1)
		}
	}
	c.Weights = network.NewWeights(c.Shape(16, true), 1)
	return setup, c
}

func TestACheckpointOutlivesAddedColumns(t *testing.T) {
	setup, older := untrained(t, 2)
	older.Inputs[checkpoint.Global].Columns[0], older.Inputs[checkpoint.Global].Columns[1] = "work_left", "jobs"
	binding, err := player.Bind(older, setup.Model())
	require.NoError(t, err)
	e, player := env.New(setup), binding.NewPlayer(false)
	e.Reset(3)
	player.Act(e.View())

	var obs features.Observation
	features.NewObserver(setup.Model(), setup.TimeScale()).Observe(e.View(), &obs)
	require.Equal(t, []float32{obs.Global[1], obs.Global[0]}, player.Graph.Global[:2])
	require.Len(t, player.Graph.Stages, len(obs.Stages)-2*len(obs.StageJob))
}

func TestBindRefusesWhatTheModelCannotFeed(t *testing.T) {
	setup, c := untrained(t, 0)
	c.Inputs[checkpoint.Job].Columns[0] = "colour"
	_, err := player.Bind(c, setup.Model())
	require.ErrorContains(t, err, `reads the column "colour"`)
	c.Model = "packing"
	_, err = player.Bind(c, setup.Model())
	require.EqualError(t, err, "the checkpoint was trained for env packing, not for spark")
}

func TestSamplingRepeatsAndAllocatesNothing(t *testing.T) {
	setup, c := untrained(t, 0)
	binding, err := player.Bind(c, setup.Model())
	require.NoError(t, err)
	e, player := env.New(setup), binding.NewPlayer(true)
	var costs [2]float64
	for i := range costs {
		result, err := agent.Play(e, player, 3)
		require.NoError(t, err)
		costs[i] = result.Cost
	}
	require.Equal(t, costs[0], costs[1])
	require.Zero(t, testing.AllocsPerRun(1, func() {
		for agent.Begin(e, player, 3); !e.Over(); {
			_, _ = e.Step(player.Act(e.View()))
		}
	}))
}
