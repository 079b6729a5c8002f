package sharingrules

import (
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/sharing"
	"github.com/dagym/dagym/env/simkit"
)

func thrifty() agent.Baseline {
	return agent.Baseline{
		Name: "ss-thrifty", About: "the smallest job, at a scale that is fast and takes little cache, or else it waits for one",
		Requires: map[string]string{"mode": "ss"},
		Params: []agent.Param{
			{Name: "tolerance", Default: 1.15, Min: 1, Max: 2, About: "a job waits if the best scale that fits costs more than this times its best"},
			{Name: "thrift", Default: 0.4, Max: 2, About: "how much the delay to other jobs counts in a scale's cost"},
			{Name: "ways", Default: 0.8, Max: 1, About: "how much cache ways count in a share, with the rest for cores"},
			{Name: "width", Default: 0, Max: 2, About: "a job's size is its run time times its share to this power"},
		},
		New: func(params []float64) agent.Policy {
			return agent.Rule(thriftyRule{tolerance: params[0], thrift: params[1], ways: params[2], width: params[3]}.act)
		},
	}
}

type thriftyRule struct{ tolerance, thrift, ways, width float64 }

func (t thriftyRule) act(view *env.View) env.Action {
	cluster := view.Own().(*sharing.View)
	action, least := env.Action{Hold: true}, math.Inf(1)
	// The jobs that a start may delay are those that could run beside it, about two to a node.
	thrift := t.thrift * float64(min(len(view.Jobs()), 2*view.Size()))
	for job := range cluster.Shortest {
		spread, excess := t.cheapest(cluster, job, thrift)
		if excess > t.tolerance {
			continue
		}
		size := float64(job.Work()) * spread.Slowness * simkit.Pow(t.share(spread), t.width)
		if size < least || size == least && job.ID() < action.Job {
			action, least = env.Action{Job: job.ID(), Option: spread.Scale}, size
		}
	}
	return action
}

// cheapest finds the scale that fits at the least cost, and that cost over the least of any
// scale. On an idle cluster every scale fits, so the rule never holds there.
func (t thriftyRule) cheapest(cluster *sharing.View, job *env.Job, thrift float64) (best sharing.Spread, excess float64) {
	fitting, possible := math.Inf(1), math.Inf(1)
	for _, spread := range cluster.Spreads(job) {
		if spread.Scale == 0 {
			continue
		}
		cost := spread.Slowness * (1 + float64(thrift*t.share(spread)))
		possible = min(possible, cost)
		if cost < fitting && cluster.Fits(job, spread.Scale) {
			best, fitting = spread, cost
		}
	}
	return best, fitting / possible
}

func (t thriftyRule) share(of sharing.Spread) float64 {
	return float64(t.ways*of.Ways) + float64((1-t.ways)*of.Cores)
}
