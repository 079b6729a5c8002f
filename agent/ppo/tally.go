package ppo

import (
	"cmp"
	"context"
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
)

// tally sums episodes that were played to measure a policy, and not to learn from.
type tally struct {
	cost float64
	// completion sums the jobs' completion times, and squares their squares.
	completion, squares float64
	// longestWait is that of one episode, and is not summed.
	longestWait     float64
	jobs, decisions int
	rows            int64
	// cut counts the episodes that were stopped before their end.
	cut int
}

// limits stop an episode that has become too costly or too slow to play. 0 is no limit.
type limits struct {
	cost float64
	rows int64
}

// measure plays one episode. If ctx ends, it returns what was played so far with the error.
func measure(ctx context.Context, e *env.Env, policy agent.Policy, seed uint64, most limits) (played tally, err error) {
	mostCost, mostRows := cmp.Or(most.cost, math.Inf(1)), cmp.Or(most.rows, math.MaxInt64)
	for agent.Begin(e, policy, seed); !e.Over() && err == nil && played.cost <= mostCost && played.rows <= mostRows; {
		played.rows += rowsOf(e.View())
		step, illegal := e.Step(policy.Act(e.View()))
		played.cost, err = played.cost-step.Reward, cmp.Or(illegal, ctx.Err())
	}
	result := e.Result()
	played.cost, played.jobs, played.decisions = result.Cost, len(result.Jobs), result.Decisions
	for id := range result.Jobs {
		seconds := result.Completion(id).Seconds()
		played.completion, played.squares = played.completion+seconds, played.squares+seconds*seconds
		played.longestWait = max(played.longestWait, result.Wait(id).Seconds())
	}
	if !e.Over() {
		played.cut = 1
	}
	return played, err
}

func sum(tallies ...tally) (total tally) {
	for _, t := range tallies {
		total.cost, total.completion, total.squares = total.cost+t.cost, total.completion+t.completion, total.squares+t.squares
		total.jobs, total.decisions = total.jobs+t.jobs, total.decisions+t.decisions
		total.rows, total.cut = total.rows+t.rows, total.cut+t.cut
	}
	return total
}

// weighed returns the costs of two plays of one episode, each multiplied by its longest wait, over
// the mean of the two, to the given power.
func weighed(a, b tally, waitPower float64) (first, second float64) {
	mean := (a.longestWait + b.longestWait) / 2
	if mean == 0 {
		return a.cost, b.cost
	}
	// The first term keeps a wait of 0 from cancelling a cost.
	factor := func(t tally) float64 { return math.Pow(0.1+0.9*t.longestWait/mean, waitPower) }
	return a.cost * factor(a), b.cost * factor(b)
}

// perJob divides one of the tally's sums by its jobs.
func (t tally) perJob(total float64) float64 { return total / float64(max(1, t.jobs)) }
