package slots_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
)

// benchmarkEpisodes plays the same few seeds in turn, resets included.
func benchmarkEpisodes(b *testing.B, spec catalog.Spec, name string) {
	setup, err := spec.Open()
	require.NoError(b, err)
	contender, err := spec.Policy(name)
	require.NoError(b, err)
	e, policy, tasks, decisions := env.New(setup), contender.New(), 0, 0
	for seed := uint64(0); b.Loop(); seed++ {
		result, err := agent.Play(e, policy, seed%32)
		require.NoError(b, err)
		tasks, decisions = tasks+result.Tasks, decisions+result.Decisions
	}
	b.ReportMetric(float64(b.Elapsed())/float64(tasks), "ns/task")
	b.ReportMetric(float64(b.Elapsed())/float64(decisions), "ns/decision")
}

// BenchmarkBesideSpark plays the same jobs on as many slots as executors.
func BenchmarkBesideSpark(b *testing.B) {
	for _, jobs := range []string{"queries", "analytics"} {
		spec := catalog.Spec{Env: "slots", Workload: jobs, Jobs: 200, Load: 0.75}
		b.Run(jobs+"/slots", func(b *testing.B) { benchmarkEpisodes(b, spec, "least-work") })
		spec.Env, spec.Set = "spark", map[string]string{"executors": "64"}
		b.Run(jobs+"/spark", func(b *testing.B) { benchmarkEpisodes(b, spec, "srpt") })
	}
}

// BenchmarkBigBatch compares a decision in a usual batch and in one 100 times as large, for
// the rules that hand their order to the simulator.
func BenchmarkBigBatch(b *testing.B) {
	for _, c := range []struct {
		env, policy string
		jobs        int
	}{
		{"slots", "least-work", 20}, {"slots", "reserve", 20}, {"slots", "cutoff", 20},
		{"spark", "srpt", 20}, {"spark", "srpt-curve", 20},
		{"queues", "srjf", 100}, {"queues", "bottleneck", 100},
	} {
		for _, jobs := range []int{c.jobs, 100 * c.jobs} {
			b.Run(fmt.Sprintf("%s/%s/%d", c.env, c.policy, jobs), func(b *testing.B) {
				benchmarkEpisodes(b, catalog.Spec{Env: c.env, Scenario: "batch", Jobs: jobs}, c.policy)
			})
		}
	}
}
