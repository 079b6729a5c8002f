// Package player joins features to the network: it is how a checkpoint decides, both when it
// is played and when it is trained.
package player

import (
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/internal/checkpoint"
	"github.com/dagym/dagym/agent/internal/network"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/numeric/rng"
)

// Player plays a checkpoint. It keeps nothing from one decision to the next.
type Player struct {
	// Values makes it observe the jobs that have no candidate too, for the critic.
	Values bool
	// Seen, if not nil, is widened to hold every input.
	Seen *checkpoint.Ranges
	// Choice is that of the last Act or Show.
	Choice Choice

	*Binding
	sample    bool
	draws     rng.Rand
	actor     *network.Actor
	rule      agent.Policy
	ruleCount int

	view      *env.View
	observer  *features.Observer
	shortlist features.Shortlist
	obs       features.Observation
	graph     network.Graph
	ids       []int32

	stageLogits, optionLogits, shares []float32
}

// Choice is an action as positions among the network's logits.
type Choice struct {
	// Scored is false if the network had no part in it: the shortlist left no choice, or the guard's
	// rule decided, or a teacher chose what the network cannot.
	Scored bool
	// Stage is a place in the shortlist, or its length for holding. Option counts the scored options.
	Stage, Option int
	// LogProbability is known only if the choice was drawn.
	LogProbability float32
}

// NewPlayer makes a player that draws its actions if sample is set, and else takes the likeliest.
func (b *Binding) NewPlayer(sample bool) *Player {
	p := &Player{Binding: b, sample: sample, actor: network.NewActor(b.source.Weights), observer: b.selection.NewObserver(0)}
	if b.newRule != nil {
		p.rule = b.newRule()
	}
	return p
}

// Reset keys the draws of an episode.
func (p *Player) Reset(seed uint64) {
	p.draws, p.ruleCount = rng.New(rng.Key(seed, rng.Policy)), 0
	if p.rule != nil {
		p.rule.Reset(seed)
	}
}

// Guard implements agent.Guarded.
func (p *Player) Guard() (rule string, decisions int) {
	if p.rule == nil {
		return "", 0
	}
	return p.source.Guard, p.ruleCount
}

// Act chooses a stage, and then one of its options.
func (p *Player) Act(view *env.View) env.Action {
	if !p.list(view) {
		c := p.shortlist.Candidates[0]
		return env.Action{Job: c.Job.ID(), Stage: c.Stage, Option: int(view.OptionIDs(c)[0])}
	}
	if !p.observeStages() {
		return p.askRule()
	}
	p.stageLogits = p.actor.ScoreStages(&p.graph)
	p.Choice.Scored, p.Choice.Stage = true, p.choose(p.stageLogits)
	if p.Choice.Stage == len(p.shortlist.Candidates) {
		return p.hold()
	}
	c := p.shortlist.Candidates[p.Choice.Stage]
	p.listOptions(c)
	if !p.observeOptions(c) {
		return p.askRule()
	}
	if len(p.graph.Options) > 0 {
		p.optionLogits = p.actor.ScoreOptions(p.Choice.Stage, p.graph.Options)
		p.Choice.Option = p.choose(p.optionLogits)
	}
	return env.Action{Job: c.Job.ID(), Stage: c.Stage, Option: int(p.ids[p.Choice.Option])}
}

// roomy is the typed view of a model that can tell when so much of the cluster is free that a hold is seldom right.
type roomy interface{ Roomy() bool }

// hold lets the guard's rule overrule such a hold. Inputs that are familiar one by one can make a
// network hold again and again, which is its costliest mistake.
func (p *Player) hold() env.Action {
	if own, ok := p.view.Own().(roomy); ok && p.rule != nil && own.Roomy() && !p.view.CanWait() && !p.rule.Act(p.view).Hold {
		return p.askRule()
	}
	return env.Action{Hold: true}
}

func (p *Player) askRule() env.Action {
	p.Choice = Choice{}
	p.ruleCount++
	return p.rule.Act(p.view)
}

// Show observes a decision that a teacher has made. An ordered option that the network would not
// score counts as the nearest one that it would, and an unordered one joins the shortlist.
func (p *Player) Show(view *env.View, action env.Action) {
	if !p.list(view) {
		return
	}
	candidates := p.shortlist.Candidates
	at := slices.IndexFunc(candidates, func(c env.Candidate) bool { return c.Job.ID() == action.Job && c.Stage == action.Stage })
	if action.Hold && !p.graph.CanHold || !action.Hold && at < 0 {
		return
	}
	p.observeStages()
	if action.Hold {
		p.Choice = Choice{Scored: true, Stage: len(candidates)}
		return
	}
	p.listOptions(candidates[at])
	if !view.Model().Ordered && !slices.Contains(p.ids, int32(action.Option)) {
		place, _ := slices.BinarySearch(p.ids, int32(action.Option))
		p.ids = slices.Insert(p.ids, place, int32(action.Option))
	}
	p.Choice = Choice{Scored: true, Stage: at, Option: nearest(p.ids, action.Option)}
	p.observeOptions(candidates[at])
}

// Decision returns the inputs behind a Choice that was Scored, and the id of each of their jobs.
// Both are valid until the next decision.
func (p *Player) Decision() (graph *network.Graph, jobIDs []int32) {
	p.graph.Chosen, p.graph.SkipCritic = p.Choice.Stage, !p.Values
	return &p.graph, p.obs.JobIDs
}

// Critic returns the critic's output for each of those jobs, after an Act.
func (p *Player) Critic() []float32 { return p.actor.ScoreJobs() }

func (p *Player) choose(logits []float32) int {
	if !p.sample || len(logits) == 1 {
		return argMax(logits)
	}
	p.shares = simkit.Sized(p.shares, len(logits))
	logTotal := Softmax(p.shares, logits)
	chosen, left := 0, float32(p.draws.Float64())
	for ; chosen < len(logits)-1; chosen++ {
		if left -= p.shares[chosen]; left < 0 {
			break
		}
	}
	p.Choice.LogProbability += logits[chosen] - logTotal
	return chosen
}

// nearest returns the position of the id that is closest to the given one.
func nearest(ids []int32, id int) (best int) {
	distance := func(i int) int { return max(int(ids[i])-id, id-int(ids[i])) }
	for i := range ids {
		if distance(i) <= distance(best) {
			best = i
		}
	}
	return best
}
