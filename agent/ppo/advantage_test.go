package ppo

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// With these, a step of 2 s has √γ = 1/2, γ = 1/4 and λ = 1/2.
var halving = estimator{horizon: 1 / math.Ln2, lookahead: 2 / math.Ln2}

func withSamples(moments ...moment) episode {
	ep := episode{moments: moments}
	for i := range len(moments) - 1 {
		ep.samples = append(ep.samples, sample{moment: i, weight: 1})
	}
	return ep
}

func advantagesOf(replicas []episode) (advantages []float32) {
	for _, replica := range replicas {
		for _, s := range replica.samples {
			advantages = append(advantages, s.advantage)
		}
	}
	return advantages
}

// Two replicas decide at 0 s and 2 s, and end at 4 s. By δ = c/2 + V'/4 − V and G = δ + G'/8:
//
//	first:   δ = 8/2 + 4/4 − 3 = 2     δ = 16/2 − 4 = 4     G = 2 + 4/8 = 2.5, and 4
//	second:  δ = 4/2 + 8/4 − 3 = 1     δ =  8/2 − 8 = −4    G = 1 − 4/8 = 0.5, and −4
//
// Each one's advantage is the other's G less its own, over the root of 1 + 3 jobs.
func TestAdvantagesOfACaseWorkedByHand(t *testing.T) {
	replicas := []episode{
		withSamples(moment{time: 0, value: 3, cost: 8, jobs: 3}, moment{time: 2, value: 4, cost: 16, jobs: 3}, moment{time: 4}),
		withSamples(moment{time: 0, value: 3, cost: 4, jobs: 3}, moment{time: 2, value: 8, cost: 8, jobs: 3}, moment{time: 4}),
	}
	replicas[0].presences, replicas[1].presences = make([]presence, 3), make([]presence, 3)
	halving.compareReplicas(replicas)
	first, second := replicas[0].moments, replicas[1].moments
	require.InDeltaSlice(t, []float64{2.5, 4, 0.5, -4}, []float64{first[0].gae, first[1].gae, second[0].gae, second[1].gae}, 1e-9)
	require.InDeltaSlice(t, []float32{-1, -4, 1, 4}, advantagesOf(replicas), 1e-6)
}

// One job is there from 0 until it is done; another arrives at 4 and is done at 20. The critic is
// exact. The replicas decide at other times, and in the second the first job takes 2 s longer.
func TestArrivalsCancelBetweenReplicas(t *testing.T) {
	replicas := []episode{
		withSamples(moment{time: 0, value: 10, cost: 3}, moment{time: 3, value: 7, cost: 1}, moment{time: 4, value: 22, cost: 22}, moment{time: 20}),
		withSamples(moment{time: 0, value: 10, cost: 0}, moment{time: 0, value: 12, cost: 4}, moment{time: 4, value: 24, cost: 24}, moment{time: 20}),
	}
	for i := range replicas {
		replicas[i].arrivals = []arrival{{time: 0, value: 10}, {time: 4, value: 16, moment: 2}}
	}
	e := estimator{horizon: math.Inf(1), lookahead: math.Inf(1)}
	e.compareReplicas(replicas)
	// Only the decision that lost the 2 s is blamed, and nobody for the arrival's 16. The last
	// step of the first replica gains nothing either, since both critics foresaw the rest.
	require.InDeltaSlice(t, []float32{0, 0, 0, -2, 0, 0}, advantagesOf(replicas), 1e-6)
}

// Job 0 ends at 1 s, within the first step, so its return is 1/2. Job 1 ends at 4 s. Its return
// is 2/2 = 1 at 2 s, where its value is 3, and so 2/2 + (3/2 + 1/2)/4 = 1.5 at the start.
func TestEachJobsTargetIsItsOwnReturn(t *testing.T) {
	setup, err := catalog.Spec{Workload: "chain:jobs=2"}.Open()
	require.NoError(t, err)
	ep := withSamples(moment{time: 0, jobs: 2}, moment{time: 2, first: 2, jobs: 1}, moment{time: 4, first: 3})
	ep.setup, ep.scales.cost = setup, 1
	ep.presences = []presence{{id: 0, value: 9}, {id: 1, value: 9}, {id: 1, value: 3}}
	ep.outcomes = []env.Outcome{{Finish: workload.Second}, {Finish: 4 * workload.Second}}
	halving.setOwnReturns(&ep)
	require.InDeltaSlice(t, []float32{0.5, 1.5, 1}, []float32{ep.presences[0].target, ep.presences[1].target, ep.presences[2].target}, 1e-6)
}
