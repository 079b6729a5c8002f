package sparkrules

import (
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/env/spark"
)

func weightedFair() agent.Baseline {
	return agent.Baseline{
		Name:  "weighted-fair",
		About: "shares in proportion to a power of each job's work, by critical path",
		Params: []agent.Param{
			{Name: "alpha", About: "the power of a job's total work; below 0 favours small jobs", Default: 0, Min: -3, Max: 3},
		},
		New: func(params []float64) agent.Policy { return rule((&weighted{alpha: params[0]}).act) },
	}
}

type weighted struct {
	alpha   float64
	weights []float64 // of the jobs that have an eligible stage
}

func (w *weighted) act(view *env.View, cluster *spark.View) env.Action {
	total := 0.0
	w.weights = w.weights[:0]
	for _, job := range view.Jobs() {
		if cluster.Eligible(job) {
			weight := simkit.Pow(max(1, job.Work()).Seconds(), w.alpha)
			w.weights, total = append(w.weights, weight), total+weight
		}
	}
	var best *env.Job
	owed, weights := math.MinInt, w.weights
	for _, job := range view.Jobs() {
		if !cluster.Eligible(job) {
			continue
		}
		// Equal weights must not round up to one executor more than an equal share.
		share := max(1, int(math.Ceil(float64(cluster.Executors())*weights[0]/total-1e-9)))
		if gap := share - cluster.Held(job); gap > owed {
			best, owed = job, gap
		}
		weights = weights[1:]
	}
	if owed <= 0 {
		owed = cluster.Offered()
	}
	return cluster.Give(best, cluster.MostCritical(best), owed)
}
