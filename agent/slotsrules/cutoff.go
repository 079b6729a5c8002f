package slotsrules

import (
	"cmp"
	"math"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
)

// A job is expected to end after these multiples of its own time and of that of the smaller jobs.
// Later arrivals stretch its own, and some of the smaller ones will be passed over.
const ownFactor, aheadFactor = 1.5, 0.8

func cutoff() agent.Baseline {
	return agent.Baseline{
		Name: "cutoff", About: "least-work, but it hurries the jobs that can just end within a target, and puts off those that cannot",
		// No objective scores a percentile, and only the user knows the target.
		Suits: func(*env.Setup) bool { return false },
		Params: []agent.Param{
			{Name: "target", About: "the completion time to keep jobs within, in seconds", Default: 120, Min: 1e-3, Max: 1e7, Log: true},
			{Name: "hurry", About: "a job that would end at the target counts as smaller by 1 + this", Default: 4, Max: 20},
			{Name: "put_off", About: "one that would end later counts as this many times larger", Default: 3, Min: 1, Max: 100, Log: true},
		},
		New: func(params []float64) agent.Policy {
			return rule((&cutter{target: params[0] * 1e6, hurry: params[1], putOff: params[2]}).act)
		},
	}
}

type cutter struct {
	// target is in microseconds.
	target, hurry, putOff float64
	byWork                []*env.Job
}

func (c *cutter) act(view *env.View, cluster *slots.View) env.Action {
	c.byWork = append(c.byWork[:0], view.Jobs()...)
	slices.SortStableFunc(c.byWork, func(a, b *env.Job) int { return cmp.Compare(a.WorkLeft(), b.WorkLeft()) })
	var best *env.Job
	least, ahead := math.Inf(1), 0.0
	for _, job := range c.byWork {
		if len(cluster.Ready(job)) > 0 {
			if size := c.size(job, view.Now(), cluster.ExpectedTime(job, view.Now()), ahead); size < least {
				best, least = job, size
			}
		}
		ahead += float64(job.WorkLeft()) / float64(cluster.Slots())
	}
	return cluster.Grant(best, cluster.LongestPath(best), cluster.Slots())
}

// size is what a job is ranked by. own and ahead are the times for which it, and the jobs with less
// work left, would fill the cluster.
func (c *cutter) size(job *env.Job, now env.Time, own, ahead float64) float64 {
	completion := float64(now-job.Arrival()) + max(ownFactor*own, float64(job.CriticalTime())) + float64(aheadFactor*ahead)
	if completion > c.target {
		return own * c.putOff
	}
	return own / (1 + c.hurry*completion/c.target)
}
