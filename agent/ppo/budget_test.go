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
