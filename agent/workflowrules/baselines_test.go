package workflowrules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
)

func costs(t *testing.T, spec catalog.Spec, name string, episodes uint64) (list []float64) {
	setup, err := spec.Open()
	require.NoError(t, err)
	contender, err := spec.Policy(name)
	require.NoError(t, err)
	e, policy := env.New(setup), contender.New()
	for seed := range episodes {
		result, err := agent.Play(e, policy, seed)
		require.NoError(t, err)
		list = append(list, result.Cost)
	}
	return list
}

func TestThePortfolioIsNeverBehindAMember(t *testing.T) {
	spec := catalog.Spec{Workload: "workflows:jobs=40:tasks=10-40:ccr=1-20"}
	portfolio, least := costs(t, spec, "portfolio", 60), costs(t, spec, "heft", 60)
	for _, name := range []string{"cpop", "peft", "min-min"} {
		for i, cost := range costs(t, spec, name, 60) {
			least[i] = min(least[i], cost)
		}
	}
	oneMachineWins := 0
	for i := range least {
		require.LessOrEqual(t, portfolio[i], least[i])
		if portfolio[i] < least[i] {
			oneMachineWins++
		}
	}
	assert.Positive(t, oneMachineWins)
}

func TestDynamicBeatsTheListRulesOnASharedNetwork(t *testing.T) {
	spec := catalog.Spec{Workload: "workflows:jobs=40:tasks=10-40", Jobs: 20, Load: 0.5, Set: map[string]string{"network": "shared", "offer": "ready"}}
	for i, dynamic := range costs(t, spec, "dynamic", 3) {
		assert.Less(t, dynamic, 0.7*min(costs(t, spec, "heft", 3)[i], costs(t, spec, "wsw", 3)[i]))
	}
}

// A guard asks its rule at only some decisions, and act asks a rule that has seen none.
func TestARuleNeedsNoMemory(t *testing.T) {
	spec := catalog.Spec{Workload: "workflows:jobs=9:tasks=10-30", Jobs: 5, Load: 2, Set: map[string]string{"estimates": "history"}}
	setup, err := spec.Open()
	require.NoError(t, err)
	for _, name := range []string{"heft", "cpop", "peft"} {
		contender, err := spec.Policy(name)
		require.NoError(t, err)
		e, kept, other := env.New(setup), contender.New(), agent.Random().New(nil)
		e.Reset(1)
		for step := 0; !e.Over(); step++ {
			action := other.Act(e.View())
			if step%3 == 0 {
				action = kept.Act(e.View())
				require.Equal(t, contender.New().Act(e.View()), action)
			} else if step%7 == 0 && e.View().CanHold() {
				action = env.Action{Hold: true}
			}
			_, err := e.Step(action)
			require.NoError(t, err)
		}
	}
}

func TestTheGuardsRuleSuitsAStreamOnEitherNetwork(t *testing.T) {
	for _, network := range []string{"dedicated", "shared"} {
		spec := catalog.Spec{Workload: "workflows:jobs=30:tasks=20-60", Load: 0.5, Jobs: 10, Set: map[string]string{"network": network, "machines": "16"}}
		var ratio float64
		heft := costs(t, spec, "heft", 8)
		for i, cost := range costs(t, spec, "either", 8) {
			ratio += cost / heft[i] / 8
		}
		assert.Less(t, ratio, 1.0, network)
	}
}
