package packingrules

import (
	"cmp"
	"math"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/packing"
)

func capacity() agent.Baseline {
	return agent.Baseline{
		Name: "capacity", About: "YARN's Capacity Scheduler: the queue that is furthest below its guarantee, then its oldest job",
		Params: append(delayParams(), agent.Param{
			Name: "calculator", Choices: []string{"memory", "dominant"}, Max: 1,
			About: "what a queue's share is of: memory, or the greater of memory and cpu",
		}),
		New: func(params []float64) agent.Policy {
			return agent.Rule((&capacityRule{delays: newDelays(params), countsCPU: params[2] >= 0.5}).act)
		},
	}
}

type capacityRule struct {
	delays
	countsCPU bool

	stages    ready
	standings []standing
	jobs      []ready
}

// standing is a job's ready stages, and its queue's use over its guarantee.
type standing struct {
	stages ready
	queue  *packing.Queue
	used   float64
}

func (c *capacityRule) act(view *env.View) env.Action {
	v := own(view)
	c.stages, c.standings, c.jobs = c.stages[:0], c.standings[:0], c.jobs[:0]
	for _, r := range v.Ready() {
		if c.withinMaximum(v, r) {
			c.stages = append(c.stages, r)
		}
	}
	for rest := c.stages; len(rest) > 0; {
		job := firstJob(rest)
		queue, shares := v.Queue(job[0].Job())
		// Queues with no guarantee come last, and among themselves the one that holds least first.
		used := math.MaxFloat32 * (1 + c.share(shares))
		if queue.Guaranteed > 0 {
			used = c.share(shares) / queue.Guaranteed
		}
		c.standings, rest = append(c.standings, standing{job, queue, used}), rest[len(job):]
	}
	slices.SortStableFunc(c.standings, func(a, b standing) int {
		if a.queue == b.queue {
			return 0
		}
		return cmp.Or(cmp.Compare(a.used, b.used), cmp.Compare(b.queue.Guaranteed, a.queue.Guaranteed), cmp.Compare(a.queue.Name, b.queue.Name))
	})
	for _, s := range c.standings {
		c.jobs = append(c.jobs, s.stages)
	}
	return c.offer(view, c.jobs, false)
}

func (c *capacityRule) share(shares [allResources]float64) float64 {
	if c.countsCPU {
		return max(shares[0], shares[1])
	}
	return shares[0]
}

// withinMaximum lets a queue that holds nothing start any task, so that no job waits for ever.
func (c *capacityRule) withinMaximum(v *packing.View, r *packing.Ready) bool {
	const rounding = 1e-9
	queue, shares := v.Queue(r.Job())
	if shares[0] == 0 {
		return true
	}
	demand, total := r.Demand(), v.Total()
	for i := range shares {
		shares[i] += demand[i] / total[i]
	}
	return c.share(shares) <= queue.Maximum+rounding
}
