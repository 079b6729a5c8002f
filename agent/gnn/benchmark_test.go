package gnn_test

import (
	"cmp"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
)

// BenchmarkDecision times the policy alone, features included, over whole episodes. The variable
// POLICY names another one than the shipped. The file stands alone, so that it can be copied into
// an older release to compare with.
func BenchmarkDecision(b *testing.B) {
	tpch, decima := os.Getenv("DAGYM_SHARED")+"/data/tpch", map[string]string{"interpolation": "decima"}
	hosts, history := map[string]string{"hosts": "2000"}, map[string]string{"estimates": "history"}
	for _, c := range []struct {
		name, policy string
		spec         catalog.Spec
	}{
		{"tpch-stream", "pretrained:tpch-stream", catalog.Spec{Workload: tpch, Interval: 25, Set: decima}},
		{"tpch-batch-400", "pretrained:tpch-batch", catalog.Spec{Workload: tpch, Scenario: "batch", Jobs: 400, Set: decima}},
		{"spark-batch-400", "pretrained", catalog.Spec{Scenario: "batch", Jobs: 400, Set: decima}},
		{"slots", "pretrained", catalog.Spec{Env: "slots", Set: history}},
		{"slots-batch-400", "pretrained", catalog.Spec{Env: "slots", Scenario: "batch", Jobs: 400, Set: history}},
		{"packing-2000-idle", "pretrained", catalog.Spec{Env: "packing", Interval: 6, Set: hosts}},
		{"packing-2000-loaded", "pretrained", catalog.Spec{Env: "packing", Interval: 0.06, Jobs: 400, Set: hosts}},
		{"packing-20", "pretrained", catalog.Spec{Env: "packing", Interval: 6}},
		{"queues", "pretrained", catalog.Spec{Env: "queues"}},
		{"sharing", "pretrained", catalog.Spec{Env: "sharing", Interval: 45}},
	} {
		b.Run(c.name, func(b *testing.B) {
			if _, err := os.Stat(c.spec.Workload); c.spec.Workload != "" && err != nil {
				b.Skip("DAGYM_SHARED does not hold the TPC-H data")
			}
			timeDecisions(b, c.spec, cmp.Or(os.Getenv("POLICY"), c.policy))
		})
	}
}

// timeDecisions plays one episode again and again, and takes each decision at its quickest, which
// leaves out the machine's other work.
func timeDecisions(b *testing.B, spec catalog.Spec, name string) {
	setup, err := spec.Open()
	require.NoError(b, err)
	contender, err := spec.Policy(name)
	require.NoError(b, err)
	e, policy := env.New(setup), contender.New()
	var least []time.Duration
	for b.Loop() {
		agent.Begin(e, policy, 0)
		for i := 0; !e.Over(); i++ {
			start := time.Now()
			action := policy.Act(e.View())
			took := time.Since(start)
			if i == len(least) {
				least = append(least, took)
			}
			least[i] = min(least[i], took)
			if _, err := e.Step(action); err != nil {
				b.Fatal(err)
			}
		}
	}
	var total time.Duration
	for _, took := range least {
		total += took
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(total)/float64(len(least)), "ns/decision")
}
