package slotsrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
)

func fair() agent.Baseline {
	return agent.Baseline{
		Name:  "fair",
		About: "Spark's FAIR with a pool for each query: the job that runs the fewest tasks gets one more",
		New: func([]float64) agent.Policy {
			order := &slots.Order{Key: func(_ *slots.View, job *env.Job) float64 { return float64(job.Running()) }}
			return rule(func(_ *env.View, cluster *slots.View) env.Action {
				more := 1
				if cluster.Rank(order) == 1 {
					// No rival can appear before the grant lapses.
					more = cluster.Slots()
				}
				job, _ := cluster.Ranked(0)
				return cluster.Grant(job, firstSubmitted(cluster, job), more)
			})
		},
	}
}
