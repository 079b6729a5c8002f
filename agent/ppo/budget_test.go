package ppo

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
)

func TestABudgetThatEndsJustAfterAValidationIsNoError(t *testing.T) {
	config, err := NewConfig(catalog.Spec{Workload: "layered:jobs=20", Jobs: 4})
	require.NoError(t, err)
	config.Dir, config.Time, config.Workers = t.TempDir(), time.Second, 1
	run := &trainer{Config: config}
	require.NoError(t, run.prepare(t.Context()))

	run.started, run.Unvalidated, run.ValidatedRows = time.Now().Add(-time.Hour), false, run.Rows
	progress, err := run.iterate(t.Context())
	require.NoError(t, err)
	require.False(t, progress.Trained)
}

func TestTheLearningRateFollowsALongBudget(t *testing.T) {
	for _, c := range []struct {
		steps       int64
		given, want float64
	}{{1000, 0, 0.002}, {8_000_000, 0, 0.002}, {128_000_000, 0, 0.0005}, {128_000_000, 0.003, 0.003}} {
		tr := trainer{Config: Config{Steps: c.steps, Options: Options{LearningRate: c.given}}}
		require.InDelta(t, c.want, tr.firstLearningRate(), 1e-12)
	}
}
