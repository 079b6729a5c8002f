package sparkrules

import (
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/rules"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/spark"
)

// Baselines lists the model's heuristics, with the yardstick first.
func Baselines() []agent.Baseline {
	return slices.Concat(
		[]agent.Baseline{fair(), fifo(), shortestJob(), weightedFair(), srpt(), srptCurve(), srptWary()},
		rules.ForObjectives(serveFirst), rules.ForPrices(throttle), []agent.Baseline{random()},
	)
}

// serveFirst serves jobs in an order, each up to the width that srpt-curve would give it. A job
// that got all that it could use would lose more by its width than it gained by its place.
func serveFirst(view *env.View, rank rules.Rank) env.Action {
	cluster := view.Own().(*spark.View)
	price, room := usualCurves.priceAt(view, cluster), 0
	var first least
	for _, job := range view.Jobs() {
		if !cluster.Eligible(job) {
			continue
		}
		if value := rank(view, job); first.yieldsTo(job, value) {
			if lacks := int(usualCurves.bestWidth(cluster, job, price)) - cluster.Held(job); lacks > 0 {
				first, room = least{job, value}, lacks
			}
		}
	}
	if first.job == nil {
		first.job, room = rules.First(view, rank).Job, cluster.Offered()
		if source := cluster.Source(); source != nil && cluster.Eligible(source) {
			first.job = source
		}
	}
	return cluster.Give(first.job, cluster.First(first.job, &deepestFirst), room)
}

// throttle serves as srpt-curve does.
func throttle() rules.Throttle {
	return rules.Throttle{
		Serve: usualCurves.serve,
		Busy:  func(view *env.View) int { return view.Own().(*spark.View).Committed() },
	}
}

// rule chooses an action from the jobs in the system, of which at least one has an eligible stage.
type rule func(view *env.View, cluster *spark.View) env.Action

func (rule) Reset(uint64) {}

func (r rule) Act(view *env.View) env.Action { return r(view, view.Own().(*spark.View)) }

// oldestEligible returns the first job that has an eligible stage.
func oldestEligible(view *env.View, cluster *spark.View) *env.Job {
	for _, job := range view.Jobs() {
		if cluster.Eligible(job) {
			return job
		}
	}
	return nil
}
