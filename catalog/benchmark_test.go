package catalog_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/file/sharedtest"
	"github.com/dagym/dagym/workload"
)

// TestBenchmarksAreFrozen fails if a change reaches a benchmark. Do not update the hash: papers
// cite the name. Keep the old rules behind it, and add a benchmark with the next version.
func TestBenchmarksAreFrozen(t *testing.T) {
	var data *workload.Workload
	for _, b := range catalog.Benchmarks() {
		t.Run(b.Name, func(t *testing.T) {
			spec := catalog.Spec{Benchmark: b.Name}
			if b.NeedsData && data == nil {
				var err error
				data, err = catalog.Read(sharedtest.Shared(t, "data", "tpch"))
				require.NoError(t, err)
			}
			if b.NeedsData {
				spec.Inline = data
			}
			setup, err := spec.Open()
			require.NoError(t, err)
			assert.Empty(t, setup.Warnings())
			assert.Equal(t, b.Baselines, spec.Tuned())
			for _, name := range b.Baselines {
				_, err := spec.Policy(name)
				require.NoError(t, err)
			}
			best, err := spec.Policy(b.Baselines[0])
			require.NoError(t, err)
			result, err := agent.Play(env.New(setup), best.New(), b.Seed)
			require.NoError(t, err)
			hash := sha256.New()
			_, _ = fmt.Fprintln(hash, setup.Source().Digest().Sketch, setup.Objective())
			for _, job := range result.Jobs {
				_, _ = fmt.Fprintln(hash, job.Arrival, job.Start, job.Finish, job.Weight, job.Deadline)
			}
			assert.Equal(t, b.Hash, fmt.Sprintf("%.8x", hash.Sum(nil)), "the hash of %s", b.Name)
		})
	}
}

func TestABenchmarkRefusesChanges(t *testing.T) {
	other, err := catalog.Generate("chain", 0)
	require.NoError(t, err)
	for want, spec := range map[string]catalog.Spec{
		"its jobs cannot be changed":     {Benchmark: "spark-v1", Jobs: 7},
		"its settings cannot be changed": {Benchmark: "spark-v1", Set: map[string]string{"executors": "9"}},
		"its workload cannot be changed": {Benchmark: "spark-v1", Workload: "chain"},
		"give its path as the workload":  {Benchmark: "tpch-batch-v1"},
		"these are not the jobs":         {Benchmark: "tpch-batch-v1", Inline: other},
		`unknown benchmark "spark"`:      {Benchmark: "spark"},
	} {
		_, err := spec.Open()
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryDefaultScenarioShipsItsTunedBaselines(t *testing.T) {
	for _, entry := range catalog.Models() {
		assert.NotEmpty(t, catalog.Spec{Env: entry.Model.Name}.Tuned(), entry.Model.Name)
		assert.Empty(t, catalog.Spec{Env: entry.Model.Name, Jobs: 7}.Tuned(), entry.Model.Name)
	}
}
