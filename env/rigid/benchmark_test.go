package rigid_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
)

func benchmarkJobs(b *testing.B, spec catalog.Spec, policy string) {
	e, p := open(b, spec, policy)
	benchmarkPolicy(b, e, p)
}

func benchmarkPolicy(b *testing.B, e *env.Env, p agent.Policy) {
	jobs, decisions, seed := 0, 0, uint64(0)
	for b.Loop() {
		result, err := agent.Play(e, p, seed)
		require.NoError(b, err)
		jobs, decisions, seed = jobs+len(result.Jobs), decisions+result.Decisions, seed+1
	}
	b.ReportMetric(float64(jobs)/b.Elapsed().Seconds(), "jobs/s")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(decisions), "ns/decision")
}

func BenchmarkWindows(b *testing.B) {
	for _, policy := range []string{"fcfs", "easy", "conservative", "relaxed"} {
		b.Run(policy, func(b *testing.B) {
			benchmarkJobs(b, catalog.Spec{Env: "rigid", Scenario: "window", Jobs: 1024}, policy)
		})
	}
}

// BenchmarkObserved plays as a learner does, with an observation at every decision.
func BenchmarkObserved(b *testing.B) {
	e, easy := open(b, catalog.Spec{Env: "rigid", Scenario: "window", Jobs: 1024}, "easy")
	observer := features.NewObserver(e.Setup().Model(), e.Setup().TimeScale())
	var obs features.Observation
	benchmarkPolicy(b, e, agent.Rule(func(view *env.View) env.Action {
		observer.Observe(view, &obs)
		return easy.Act(view)
	}))
}

func BenchmarkMillionJobs(b *testing.B) {
	benchmarkJobs(b, catalog.Spec{Env: "rigid", Workload: "parallel:jobs=1000000", Scenario: "trace"}, "easy")
}

func BenchmarkBatch(b *testing.B) {
	b.Run("20", func(b *testing.B) {
		benchmarkJobs(b, catalog.Spec{Env: "rigid", Scenario: "batch", Jobs: 20}, "relaxed")
	})
	b.Run("2000", func(b *testing.B) {
		benchmarkJobs(b, catalog.Spec{Env: "rigid", Scenario: "batch", Jobs: 2000}, "relaxed")
	})
}
