package slotsrules

import (
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/env/slots"
)

const (
	// mostSpare bounds the share of the slots that are kept from a large job.
	mostSpare = 0.125
	// crowdPower is how fast the spare slots shrink with the jobs that wait for them.
	crowdPower = 0.75
)

func reserve() agent.Baseline {
	return agent.Baseline{
		Name:   "reserve",
		About:  "least-work, but a large job with long tasks leaves a few slots for small jobs",
		Params: append(spareParams(0.5, 6, 40), agingParam()),
		New: func(params []float64) agent.Policy {
			return rule(reserver{params[0], params[1], params[2], crowdPower, newWorkOrder(params[3])}.act)
		},
	}
}

func spareParams(spare, longTask, largeJob float64) []agent.Param {
	return []agent.Param{
		{Name: "spare", About: "the most slots to leave, over the square root of the cluster's size", Default: spare, Min: 0, Max: 3},
		{Name: "long_task", About: "the length, in typical tasks, of a task that leaves half of them", Default: longTask, Min: 0.1, Max: 1e4, Log: true},
		{Name: "large_job", About: "the same for the time in which a job's work would fill the cluster", Default: largeJob, Min: 0.1, Max: 1e5, Log: true},
	}
}

type reserver struct {
	spare, longTask, largeJob, crowdPower float64
	jobs                                  *workOrder
}

func (r reserver) act(view *env.View, cluster *slots.View) env.Action {
	var action env.Action
	admitted := r.jobs.first(view, cluster, func(job *env.Job, waiting int) bool {
		stage := cluster.LongestPath(job)
		room := r.room(view, cluster, job, job.Stage(stage), waiting)
		if room > 0 {
			action = cluster.Grant(job, stage, room)
		}
		return room > 0
	})
	switch {
	case admitted != nil:
		return action
	case view.CanHold():
		return env.Action{Hold: true}
	}
	// Only a described state can forbid holding while so few slots are free.
	job := r.jobs.first(view, cluster, anyJob)
	return cluster.Grant(job, cluster.LongestPath(job), cluster.Free())
}

// room is how many more tasks a stage may run.
func (r reserver) room(view *env.View, cluster *slots.View, job *env.Job, stage *env.Stage, waiting int) int {
	size, typical := float64(cluster.Slots()), float64(view.TimeScale())
	length, work := taskLength(stage, view.Now()), unstartedTime(cluster, job, view.Now())
	spare := r.spare * math.Sqrt(size) * length / (length + float64(r.longTask*typical)) * work / (work + float64(r.largeJob*typical))
	if spare < 0.5 {
		return cluster.Slots()
	}
	if left := int(min(spare/simkit.Pow(float64(waiting), r.crowdPower)+0.5, mostSpare*size)); left > 0 {
		return cluster.Free() - left
	}
	return cluster.Slots()
}
