package queuesrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/queues"
	"github.com/dagym/dagym/env/simkit"
)

func fifo(view *env.View) env.Action {
	workers := view.Own().(*queues.View)
	return env.Action{Job: workers.Job(workers.Queue(workers.Offered())[0]).ID()}
}

func shortestTask(_ *queues.View, job *env.Job) float64 { return float64(job.Stage(0).Estimate()) }

func unstartedWork(_ *queues.View, job *env.Job) float64 {
	return float64(env.Time(job.Unstarted()) * job.Stage(0).Estimate())
}

// bottleneck also counts a job's largest entry, since no job ends before that has been served.
func bottleneck() agent.Baseline {
	return agent.Baseline{
		Name: "bottleneck", About: "the job with the least unstarted work times a power of its largest entry",
		Params: []agent.Param{{Name: "power", About: "the power of the largest entry", Default: 0.5, Min: 0, Max: 8}},
		New: func(params []float64) agent.Policy {
			return serveLeast(func(workers *queues.View, job *env.Job) float64 {
				return unstartedWork(workers, job) * simkit.Pow(float64(workers.LargestEntry(job)), params[0])
			})
		},
	}
}

// serveLeast is the rule that serves the job with the least key.
func serveLeast(key func(*queues.View, *env.Job) float64) agent.Rule {
	order := &queues.Order{Key: key}
	return func(view *env.View) env.Action {
		return env.Action{Job: view.Own().(*queues.View).First(order).ID()}
	}
}
