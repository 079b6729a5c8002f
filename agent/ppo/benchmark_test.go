package ppo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/catalog"
)

// BenchmarkTrain runs the default recipe on one core, with its imitation and its validations.
func BenchmarkTrain(b *testing.B) {
	const steps = 400_000
	for _, entry := range catalog.Models() {
		b.Run(entry.Model.Name, func(b *testing.B) {
			for b.Loop() {
				c, err := ppo.NewConfig(catalog.Spec{Env: entry.Model.Name})
				require.NoError(b, err)
				c.Dir, c.Steps, c.Workers = b.TempDir(), steps, 1
				require.NoError(b, train(b.Context(), c))
			}
			b.ReportMetric(float64(steps*b.N)/b.Elapsed().Seconds(), "decisions/s")
		})
	}
}
