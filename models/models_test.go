package models_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/models"
)

func totalJCT(t *testing.T, spec catalog.Spec, policy string) (total float64) {
	setup, err := spec.Open()
	require.NoError(t, err)
	contender, err := spec.Policy(policy)
	require.NoError(t, err)
	for seed := range uint64(4) {
		result, err := agent.Play(env.New(setup), contender.New(), seed)
		require.NoError(t, err)
		total += result.MeanJCT()
	}
	return total
}

// The margin allows for a near tie that falls the other way on another processor.
func TestEachModelKeepsItsScore(t *testing.T) {
	type set = map[string]string
	cases := []struct {
		spec             catalog.Spec
		policy, baseline string
		ratio            float64
	}{
		{catalog.Spec{Env: "spark", Jobs: 60}, "pretrained", "srpt", 0.889},
		{catalog.Spec{Env: "spark", Jobs: 60}, "pretrained:tpch-stream", "srpt", 0.911},
		{catalog.Spec{Env: "spark", Scenario: "batch"}, "pretrained:tpch-batch", "srpt", 0.958},
		{catalog.Spec{Env: "spark", Jobs: 60, Set: set{"interpolation": "decima"}}, "pretrained:tpch-decima", "srpt", 0.890},
		{catalog.Spec{Env: "spark", Jobs: 60, Set: set{"estimates": "hidden"}}, "pretrained:tpch-hidden", "srpt", 0.906},
		{catalog.Spec{Env: "slots", Jobs: 200}, "pretrained", "fair", 0.893},
		{catalog.Spec{Env: "slots", Jobs: 200, Set: set{"deadlines": "2-8"}}, "pretrained:deadlines", "fair", 0.916},
		{catalog.Spec{Env: "slots", Jobs: 200}, "pretrained:tail", "fair", 0.946},
		{catalog.Spec{Env: "slots", Jobs: 200}, "pretrained:queries", "fair", 0.883},
		{catalog.Spec{Env: "slots", Jobs: 200}, "pretrained:p99", "fair", 0.938},
		{catalog.Spec{Env: "rigid", Jobs: 200}, "pretrained", "easy", 0.759},
		{catalog.Spec{Env: "packing"}, "pretrained", "entropy", 0.854},
		{catalog.Spec{Env: "queues"}, "pretrained", "srjf", 0.994},
		{catalog.Spec{Env: "sharing", Interval: 45}, "pretrained", "ss-sjf", 0.930},
	}
	shipped := 0
	for _, entry := range catalog.Models() {
		shipped += len(models.Names(entry.Model.Name))
	}
	require.Len(t, cases, shipped)
	for _, c := range cases {
		t.Run(c.spec.Env+" "+c.policy, func(t *testing.T) {
			require.InDelta(t, c.ratio, totalJCT(t, c.spec, c.policy)/totalJCT(t, c.spec, c.baseline), 0.03)
		})
	}
}

// A column that was nearly constant in training can lead a network to hold for ever once it changes.
func TestNoModelRunsAwayUnderOtherEstimates(t *testing.T) {
	for _, entry := range catalog.Models() {
		for _, estimates := range []string{"exact", "noisy", "hidden", "history"} {
			spec := catalog.Spec{Env: entry.Model.Name, Jobs: 30, Set: map[string]string{"estimates": estimates}}
			careless := totalJCT(t, spec, "random")
			for _, name := range models.Names(spec.Env) {
				assert.Less(t, totalJCT(t, spec, name), 1.5*careless, "%s %s with estimates=%s", spec.Env, name, estimates)
			}
		}
	}
}
