package sharing_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/features"
)

func benchmarkEpisodes(b *testing.B, spec catalog.Spec) {
	for _, run := range [][2]string{{"ce", "ce"}, {"cs", "cs"}, {"ss", "ss"}, {"ss", "ss-sjf"}} {
		b.Run(run[1], func(b *testing.B) {
			spec.Set["mode"] = run[0]
			e, policy := open(b, spec, run[1])
			jobs, seed := 0, uint64(0)
			b.ReportAllocs()
			for b.Loop() {
				result, err := agent.Play(e, policy, seed)
				require.NoError(b, err)
				jobs, seed = jobs+len(result.Jobs), seed+1
			}
			b.ReportMetric(float64(jobs)/b.Elapsed().Seconds(), "jobs/s")
		})
	}
}

func BenchmarkDefault(b *testing.B) {
	benchmarkEpisodes(b, catalog.Spec{Env: "sharing", Set: map[string]string{}})
}

// BenchmarkBatch shows how the cost of a decision grows with the queue.
func BenchmarkBatch(b *testing.B) {
	for _, name := range []string{"ss-sjf", "ss-thrifty"} {
		for _, jobs := range []int{20, 2000} {
			b.Run(fmt.Sprintf("%s/%d", name, jobs), func(b *testing.B) {
				e, policy := open(b, catalog.Spec{Env: "sharing", Scenario: "batch", Jobs: jobs}, name)
				decisions := 0
				for seed := uint64(0); b.Loop(); seed++ {
					result, err := agent.Play(e, policy, seed)
					require.NoError(b, err)
					decisions += result.Decisions
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(decisions), "ns/decision")
			})
		}
	}
}

// BenchmarkLarge plays 10,000 jobs on 9,408 nodes. They are 1 to 4,096 nodes wide, last half
// an hour on average, and fill about 0.8 of the cores.
func BenchmarkLarge(b *testing.B) {
	programs := []string{"mg-16", "cg-16", "lu-16", "ep-16", "bfs-16", "bw-28", "hc-28"}
	random, lines, submit := simkit.NewRand(1), make([]string, 10_000), 0.0
	for i := range lines {
		submit += 150 * random.Exponential()
		lines[i] = fmt.Sprintf("%s,%d,%.0f,%.0f",
			programs[random.IntN(len(programs))], 28<<random.IntN(13), submit, 1+1800*random.Exponential())
	}
	benchmarkEpisodes(b, traceSpec(b, lines, "nodes", 9408))
}

// BenchmarkLargeNarrow keeps 9,408 nodes busy with 10,000 jobs of one to four nodes each,
// which breaks the cluster into the most blocks.
func BenchmarkLargeNarrow(b *testing.B) {
	benchmarkEpisodes(b, catalog.Spec{Env: "sharing", Jobs: 10_000, Load: 0.8, Set: map[string]string{"nodes": "9408"}})
}

// BenchmarkDecision takes one ss-sjf decision after observing it and one candidate's options.
func BenchmarkDecision(b *testing.B) {
	e, policy := open(b, catalog.Spec{Env: "sharing", Interval: 45}, "ss-sjf")
	observer, obs := features.NewObserver(e.Setup().Model(), e.Setup().TimeScale()), &features.Observation{}
	var options []float32
	view := e.View()
	for seed := uint64(0); b.Loop(); {
		if e.Over() {
			e.Reset(seed)
			seed++
		}
		observer.Observe(view, obs)
		options = observer.Options(view, view.Candidates()[0], view.OptionIDs(view.Candidates()[0]), options)
		if _, err := e.Step(policy.Act(view)); err != nil {
			b.Fatal(err)
		}
	}
}
