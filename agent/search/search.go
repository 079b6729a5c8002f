// Package search improves a policy by rollouts. It simulates only futures that are drawn from
// what a scheduler knows, so it shows how much room a policy leaves, and not what foresight would gain.
package search

import (
	"context"
	"math"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

// Options says how hard to search.
type Options struct {
	// Actions is how many are tried at a decision, the base policy's own among them.
	Actions int
	// Rollouts is how many futures each is tried in.
	Rollouts int
	// Horizon is the length of a rollout, as a multiple of the time that the present jobs need.
	Horizon float64
}

// Policy takes the base policy's action unless another is clearly better.
type Policy struct {
	options       Options
	base, rollout agent.Policy
	ctx           context.Context
	random        rng.Rand
	futures       Rollout

	actions   []env.Action
	rivals    []env.Candidate
	baseCosts []float64
}

// New makes a search over a policy with no memory, of which it makes two instances.
func New(base func() agent.Policy, options Options) *Policy {
	return &Policy{options: options, base: base(), rollout: base(), ctx: context.Background()}
}

// StopWith makes the policy give up searching when a context ends, since one decision can be long.
func (p *Policy) StopWith(ctx context.Context) { p.ctx = ctx }

// Reset begins an episode.
func (p *Policy) Reset(seed uint64) {
	p.base.Reset(seed)
	p.random = rng.New(rng.Key(seed, rng.Search))
}

// Act tries a few actions, each in the same futures. Where it cannot simulate, as in a described
// state, it takes the base policy's.
func (p *Policy) Act(view *env.View) env.Action {
	p.propose(view)
	best, bestGain := p.actions[0], 0.0
	if len(p.actions) == 1 {
		return best
	}
	key, horizon := p.random.Uint64(), p.horizon(view)
	p.baseCosts = simkit.Sized(p.baseCosts, p.options.Rollouts)
	for i, action := range p.actions {
		var sum, squares float64
		for k := range p.baseCosts {
			cost, err := p.futures.Cost(p.ctx, view, p.actions[i:i+1], p.rollout, rng.Mix(key, uint64(k)), horizon)
			if err != nil {
				return best
			}
			if i == 0 {
				p.baseCosts[k] = cost
			}
			gain := p.baseCosts[k] - cost
			sum, squares = sum+gain, squares+float64(gain*gain)
			// Half of the rollouts are spared for an action that is behind.
			if i > 0 && 2*(k+1) >= len(p.baseCosts) && sum < 0 {
				break
			}
		}
		// The best of several noisy means flatters itself, so a gain counts less its standard error.
		n := float64(len(p.baseCosts))
		gain := sum/n - math.Sqrt(max(0, squares-sum*sum/n)/float64(n*max(1, n-1)))
		if gain > bestGain {
			best, bestGain = action, gain
		}
	}
	return best
}

func (p *Policy) horizon(view *env.View) env.Time {
	var backlog, longest float64
	for _, job := range view.Jobs() {
		backlog += view.Footprint(job.WorkLeft())
		longest = max(longest, job.CriticalTime().Seconds())
	}
	return max(1, workload.Round(min(p.options.Horizon*(backlog+longest), workload.MaxTime.Seconds())))
}

// propose lists the base policy's action, holding, and then by turns a rival stage and another
// option of the base policy's stage.
func (p *Policy) propose(view *env.View) {
	own := p.base.Act(view)
	p.actions = append(p.actions[:0], own)
	if view.CanHold() {
		p.add(env.Action{Hold: true})
	}
	p.rivals = append(p.rivals[:0], view.Candidates()...)
	chosen := slices.IndexFunc(p.rivals, func(c env.Candidate) bool { return !own.Hold && c.Job.ID() == own.Job && c.Stage == own.Stage })
	var stage env.Candidate
	if chosen >= 0 {
		stage, p.rivals = p.rivals[chosen], slices.Delete(p.rivals, chosen, chosen+1)
	}
	for range p.options.Actions {
		if len(p.rivals) > 0 {
			rival := p.takeRival()
			p.add(withOption(view, rival, rival.Default))
		}
		if stage.Options > 1 {
			p.add(withOption(view, stage, p.random.IntN(stage.Options)))
		}
	}
}

// takeRival removes the smaller of two random candidates, since small jobs are the likelier choice.
func (p *Policy) takeRival() env.Candidate {
	at, other := p.random.IntN(len(p.rivals)), p.random.IntN(len(p.rivals))
	if p.rivals[other].Job.WorkLeft() < p.rivals[at].Job.WorkLeft() {
		at = other
	}
	rival := p.rivals[at]
	p.rivals = slices.Delete(p.rivals, at, at+1)
	return rival
}

func (p *Policy) add(action env.Action) {
	if len(p.actions) < p.options.Actions && !slices.Contains(p.actions, action) {
		p.actions = append(p.actions, action)
	}
}

func withOption(view *env.View, c env.Candidate, option int) env.Action {
	return env.Action{Job: c.Job.ID(), Stage: c.Stage, Option: int(view.OptionIDs(c)[option])}
}
