package slotsrules

import (
	"math"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/rules"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
)

// atcCrowdPower is steep because slots kept from a backlog make its large jobs late.
const atcCrowdPower = 2

func reserveATC() agent.Baseline {
	atc, rankBy := rules.ApparentTardinessCost()
	return agent.Baseline{
		Name: "reserve-atc", About: "atc, but a job with few rivals leaves some slots for urgent small jobs", Suits: atc.Suits,
		Params: slices.Concat(spareParams(0.8, 2, 10), atc.Params),
		New: func(params []float64) agent.Policy {
			r, rank := reserver{spare: params[0], longTask: params[1], largeJob: params[2], crowdPower: atcCrowdPower}, rankBy(params[3:])
			return rule(func(view *env.View, cluster *slots.View) env.Action { return r.actBy(view, cluster, rank) })
		},
	}
}

// actBy serves the lowest-ranked job that may take a slot.
func (r reserver) actBy(view *env.View, cluster *slots.View, rank rules.Rank) env.Action {
	waiting := 0
	for _, job := range view.Jobs() {
		waiting += min(1, len(cluster.Ready(job)))
	}
	room := func(job *env.Job) int {
		return r.room(view, cluster, job, job.Stage(cluster.LongestPath(job)), waiting)
	}
	job := rules.First(view, func(view *env.View, job *env.Job) float64 {
		if room(job) <= 0 {
			return math.Inf(1)
		}
		return rank(view, job)
	}).Job
	more := room(job)
	switch {
	case more <= 0 && view.CanHold():
		return env.Action{Hold: true}
	case more <= 0:
		more = cluster.Free()
	}
	return cluster.Grant(job, cluster.LongestPath(job), more)
}
