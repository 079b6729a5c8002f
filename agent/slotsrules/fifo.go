package slotsrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
)

func fifo() agent.Baseline {
	return agent.Baseline{
		Name:  "fifo",
		About: "Spark's default: the Spark job that was submitted first gets all that it can use",
		New: func([]float64) agent.Policy {
			order := &slots.Order{Key: func(cluster *slots.View, job *env.Job) float64 {
				return float64(cluster.Submitted(job, firstSubmitted(cluster, job)))
			}}
			return rule(func(_ *env.View, cluster *slots.View) env.Action {
				cluster.Rank(order)
				job, _ := cluster.Ranked(0)
				return cluster.Grant(job, firstSubmitted(cluster, job), cluster.Slots())
			})
		},
	}
}

// firstSubmitted is the ready stage that Spark serves first within a job.
func firstSubmitted(cluster *slots.View, job *env.Job) int {
	ready := cluster.Ready(job)
	first := int(ready[0])
	for _, stage := range ready[1:] {
		if cluster.Submitted(job, int(stage)) < cluster.Submitted(job, first) {
			first = int(stage)
		}
	}
	return first
}
