package models_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/file/sharedtest"
	"github.com/dagym/dagym/models"
)

// played is the sum of a few episodes.
type played struct {
	cost              float64
	rule              string
	decisions, byRule int
}

func play(t *testing.T, spec catalog.Spec, name string, episodes uint64) (total played) {
	setup, err := spec.Open()
	require.NoError(t, err)
	contender, err := spec.Policy(name)
	require.NoError(t, err)
	e, policy := env.New(setup), contender.New()
	for seed := range episodes {
		result, err := agent.Play(e, policy, seed)
		require.NoError(t, err)
		total.cost, total.decisions = total.cost+result.Cost, total.decisions+result.Decisions
		if guarded, ok := policy.(agent.Guarded); ok {
			rule, decisions := guarded.Guard()
			total.rule, total.byRule = rule, total.byRule+decisions
		}
	}
	return total
}

// Each model is held against the rule of its own guard. It must keep half of its gain, which
// allows for near ties that fall the other way on another processor. One that gains nothing here
// must stay within 2% of the rule, and still decide for itself.
func TestEachModelKeepsItsGainOverItsRule(t *testing.T) {
	type set = map[string]string
	history := func(more set) catalog.Spec {
		more["estimates"] = "history"
		return catalog.Spec{Env: "slots", Jobs: 300, Set: more}
	}
	slowdown := catalog.Spec{Env: "rigid", Jobs: 500, Load: 0.75, Set: set{"objective": "bounded_slowdown"}}
	carbon := set{"price": "daily", "price_speed": "60", "objective": "cost", "delay_cost": "0.0002"}
	const tpch = "data/tpch"
	stream := set{"network": "shared", "offer": "ready", "estimates": "noisy"}
	cases := []struct {
		spec     catalog.Spec
		policy   string
		episodes uint64
		ratio    float64
	}{
		{catalog.Spec{Env: "spark", Jobs: 60}, "pretrained", 8, 0.966},
		{catalog.Spec{Env: "spark", Jobs: 60, Load: 0.5, Set: carbon}, "pretrained:carbon", 8, 1},
		{catalog.Spec{Env: "spark", Workload: tpch, Jobs: 60}, "pretrained:tpch-stream", 8, 0.981},
		{catalog.Spec{Env: "spark", Workload: tpch, Scenario: "batch"}, "pretrained:tpch-batch", 8, 1},
		{catalog.Spec{Env: "spark", Workload: tpch, Jobs: 60, Set: set{"interpolation": "decima"}}, "pretrained:tpch-decima", 8, 1},
		{catalog.Spec{Env: "spark", Workload: tpch, Jobs: 60, Set: set{"estimates": "hidden"}}, "pretrained:tpch-hidden", 8, 0.619},
		{history(set{}), "pretrained", 6, 1},
		{history(set{}), "pretrained:queries", 6, 1},
		{history(set{"objective": "tardiness", "deadlines": "2-8", "weights": "1-10"}), "pretrained:deadlines", 16, 1},
		{history(set{"objective": "squared_jct"}), "pretrained:tail", 16, 0.968},
		{slowdown, "pretrained", 16, 0.964},
		{slowdown, "pretrained:parallel", 16, 0.910},
		{catalog.Spec{Env: "packing", Jobs: 60, Load: 1.2}, "pretrained", 4, 0.948},
		{catalog.Spec{Env: "queues", Jobs: 100}, "pretrained", 4, 1},
		{catalog.Spec{Env: "sharing", Jobs: 200, Load: 0.9}, "pretrained", 6, 0.949},
		{catalog.Spec{Env: "workflow", Workload: "workflows:seed=5:jobs=40"}, "pretrained", 16, 0.954},
		{catalog.Spec{Env: "workflow", Workload: "workflows:seed=5:tasks=10-100:ccr=0.2-2", Jobs: 40, Load: 0.5, Set: stream}, "pretrained:stream", 16, 0.963},
		{catalog.Spec{Env: "workflow", Workload: "jobshop:seed=5"}, "pretrained:shop", 16, 0.917},
	}
	shipped := 0
	for _, entry := range catalog.Models() {
		shipped += len(models.Names(entry.Model.Name))
	}
	require.Len(t, cases, shipped)
	for _, c := range cases {
		t.Run(c.spec.Env+" "+c.policy, func(t *testing.T) {
			if c.spec.Workload == tpch {
				c.spec.Workload = sharedtest.Shared(t, tpch)
			}
			network := play(t, c.spec, c.policy, c.episodes)
			require.NotEmpty(t, network.rule, "it has no guard")
			ratio := network.cost / play(t, c.spec, network.rule, c.episodes).cost
			assert.Less(t, network.byRule, network.decisions/2)
			assert.NotEqual(t, 1.0, ratio)
			if c.ratio < 1 {
				assert.Less(t, ratio, (1+c.ratio)/2)
			} else {
				assert.Less(t, ratio, 1.02)
			}
		})
	}
}

// A column that was nearly constant in training can lead a network to hold for ever once it changes.
func TestNoModelRunsAwayUnderOtherEstimates(t *testing.T) {
	for _, entry := range catalog.Models() {
		for _, estimates := range []string{"exact", "noisy", "hidden", "history"} {
			spec := catalog.Spec{Env: entry.Model.Name, Jobs: 10, Set: map[string]string{"estimates": estimates}}
			careless := play(t, spec, "random", 2).cost
			for _, name := range models.Names(spec.Env) {
				assert.Less(t, play(t, spec, name, 2).cost, 1.5*careless, "%s %s with estimates=%s", spec.Env, name, estimates)
			}
		}
	}
}

// Each input of these jobs is familiar and their combination is not, which can lead a network to
// hold while most of the cluster is free.
func TestNoSlotsModelLeavesTheClusterIdle(t *testing.T) {
	for _, jobs := range []string{"chain:stages=1:tasks=1:spread=0.5", "fork-join:tasks=2:spread=0.2"} {
		spec := catalog.Spec{Env: "slots", Workload: jobs, Jobs: 40, Load: 0.7}
		fair := play(t, spec, "fair", 4).cost
		for _, name := range models.Names(spec.Env) {
			assert.Less(t, play(t, spec, name, 4).cost, 1.15*fair, "%s on %s", name, jobs)
		}
	}
}
