// Package search improves a policy by rollouts. It simulates only futures that are drawn from
// what a scheduler knows, so it shows how much room a policy leaves, and not what foresight would gain.
package search

import (
	"context"
	"math"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

// Options says how hard to search.
type Options struct {
	// Actions is how many are tried at a decision, the base policy's own among them.
	Actions int
	// Rollouts is how many futures each is first tried in.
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

	actions []env.Action
	rivals  []env.Candidate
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

// Act tries a few actions in the same futures. The best of several noisy means flatters itself,
// so it must then beat the base policy's action again, in new futures. Where it cannot simulate,
// as in a described state, it takes the base policy's action.
func (p *Policy) Act(view *env.View) env.Action {
	p.propose(view)
	if len(p.actions) == 1 {
		return p.actions[0]
	}
	horizon := p.horizon(view)
	if best := p.screen(view, horizon); best > 0 && p.confirm(view, best, horizon) {
		return p.actions[best]
	}
	return p.actions[0]
}

// cost is infinite if the rollout fails, so that its action never wins.
func (p *Policy) cost(view *env.View, action int, seed uint64, horizon env.Time) float64 {
	cost, err := p.futures.Cost(p.ctx, view, p.actions[action:action+1], p.rollout, seed, horizon)
	if err != nil {
		return math.Inf(1)
	}
	return cost
}

// screen returns the action with the least cost, and the first of equals.
func (p *Policy) screen(view *env.View, horizon env.Time) (best int) {
	key, least := p.random.Uint64(), math.Inf(1)
	for action := range p.actions {
		total := 0.0
		for k := range p.options.Rollouts {
			total += p.cost(view, action, rng.Mix(key, uint64(k)), horizon)
		}
		if total < least {
			best, least = action, total
		}
	}
	return best
}

// confirmations is how many times as many futures the best action is tried in again.
const confirmations = 4

// leastGain is the share of a cost below which a gain is taken for rounding. Where no job can end
// within the horizon, all actions cost the same, and a ruinous one must not win by the last digit.
const leastGain = 1e-9

// confirm reports whether an action gains more than twice its standard error on the base policy's.
// An episode has thousands of decisions, and a laxer test lets the noise steer many of them.
func (p *Policy) confirm(view *env.View, action int, horizon env.Time) bool {
	var sum, squares float64
	futures := confirmations * p.options.Rollouts
	for k := range futures {
		seed := p.random.Uint64()
		gain := float64((1-leastGain)*p.cost(view, 0, seed, horizon)) - p.cost(view, action, seed, horizon)
		sum, squares = sum+gain, squares+float64(gain*gain)
		if k > 0 && !(sum > 0) {
			return false
		}
	}
	n := float64(futures)
	return sum/n > 2*math.Sqrt(max(0, squares-sum*sum/n)/float64(n*(n-1)))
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
