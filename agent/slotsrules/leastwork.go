package slotsrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
)

func aging() agent.Param {
	return agent.Param{
		Name: "aging", About: "each second of a job's age takes this many seconds of the whole cluster off its work", Max: 1,
	}
}

func leastWork() agent.Baseline {
	return agent.Baseline{
		Name:   "least-work",
		About:  "the job with the least unstarted work gets all that it can use, by critical path",
		Params: []agent.Param{aging()},
		New: func(params []float64) agent.Policy {
			order := byUnstartedWork(params[0])
			return rule(func(_ *env.View, cluster *slots.View) env.Action {
				cluster.Rank(order)
				job := cluster.Ranked(0)
				return cluster.Grant(job, cluster.LongestPath(job), cluster.Slots())
			})
		},
	}
}

// byUnstartedWork lets age count by the time of arrival, so that the order stays as time passes.
func byUnstartedWork(aging float64) *slots.Order {
	return &slots.Order{Key: func(cluster *slots.View, job *env.Job) float64 {
		return unstartedTime(cluster, job) + float64(aging*float64(job.Arrival()))
	}}
}

// unstartedTime is how many microseconds a job's unstarted work would fill the cluster for.
func unstartedTime(cluster *slots.View, job *env.Job) float64 {
	var work env.Time
	for i := range job.StageCount() {
		work += env.Time(job.Stage(i).Unstarted()) * job.Stage(i).Estimate()
	}
	return float64(work) / float64(cluster.Slots())
}
