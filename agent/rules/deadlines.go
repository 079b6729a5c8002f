package rules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
)

func earliestDeadline() rule {
	return rule{
		Baseline: agent.Baseline{
			Name: "edf", About: "earliest deadline first", Suits: (*env.Setup).HasDeadlines,
			Params: []agent.Param{{
				Name: "postpone", Default: 0, Min: 0, Max: 8,
				About: "move a deadline to no sooner than this many times the job's time left from now; 1 is the modified due date rule",
			}},
		},
		rank: func(params []float64) Rank {
			return func(view *env.View, job *env.Job) float64 {
				if rank, is := undated(view, job); is {
					return rank
				}
				due := (job.Deadline() - view.Now()).Seconds()
				if params[0] > 0 {
					due = max(due, float64(params[0]*timeLeft(view, job)))
				}
				return due
			}
		},
	}
}

var leadParam = agent.Param{Name: "lead", About: "how many times its time left a job is expected to need", Default: 1, Min: 0, Max: 8}

func slack(view *env.View, job *env.Job, lead float64) float64 {
	return (job.Deadline() - view.Now()).Seconds() - float64(lead*timeLeft(view, job))
}

func leastSlack() rule {
	return rule{
		Baseline: agent.Baseline{
			Name: "least-slack", About: "the least time to spare before the deadline", Suits: (*env.Setup).HasDeadlines,
			Params: []agent.Param{leadParam},
		},
		rank: func(params []float64) Rank {
			return func(view *env.View, job *env.Job) float64 {
				if rank, is := undated(view, job); is {
					return rank
				}
				return slack(view, job, params[0])
			}
		},
	}
}

// apparentTardinessCost is the rule of Vepsalainen and Morton. Its index is weight / work times
// exp(-slack / (lookahead × a typical job)); the rank is minus the logarithm of that.
func apparentTardinessCost() rule {
	return rule{
		Baseline: agent.Baseline{
			Name: "atc", About: "apparent tardiness cost: weighted shortest work, discounted by the slack", Suits: (*env.Setup).HasDeadlines,
			Params: []agent.Param{
				{Name: "lookahead", About: "the slack, in typical tasks, over which urgency falls by a factor of e", Default: 20, Min: 0.1, Max: 1000, Log: true},
				leadParam,
			},
		},
		rank: func(params []float64) Rank {
			return func(view *env.View, job *env.Job) float64 {
				if rank, is := undated(view, job); is {
					return rank
				}
				discount := max(0, slack(view, job, params[1])) / float64(params[0]*view.TimeScale().Seconds())
				return simkit.Log(share(view, job)/job.Weight()) + discount
			}
		},
	}
}
