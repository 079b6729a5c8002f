// Package player joins features to the network: it is how a checkpoint decides, both when it
// is played and when it is trained.
package player

import (
	"fmt"
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/learner/checkpoint"
	"github.com/dagym/dagym/internal/learner/network"
	"github.com/dagym/dagym/internal/numeric/kernel"
	"github.com/dagym/dagym/internal/numeric/rng"
)

// Binding is a checkpoint whose inputs have been found among a model's columns.
type Binding struct {
	source *checkpoint.Checkpoint
	model  *env.Model
	inputs [checkpoint.Kinds]input
}

type input struct {
	checkpoint.Input
	// picks has the position of each input in a row of the given stride. It is nil if the
	// inputs are the whole row.
	picks  []int
	stride int
}

// Bind refuses a checkpoint that the model cannot feed.
func Bind(c *checkpoint.Checkpoint, model *env.Model) (*Binding, error) {
	if c.Model != model.Name {
		return nil, fmt.Errorf("the checkpoint was trained for env %s, not for %s", c.Model, model.Name)
	}
	b := &Binding{source: c, model: model}
	for kind, columns := range checkpoint.ByKind(features.Columns(model)) {
		in := input{Input: c.Inputs[kind], stride: len(columns), picks: []int{}}
		whole := len(in.Columns) == len(columns)
		for i, name := range in.Columns {
			at := slices.IndexFunc(columns, func(c env.Column) bool { return c.Name == name })
			if at < 0 {
				return nil, fmt.Errorf("the checkpoint reads the column %q, which env %s lacks in this release", name, model.Name)
			}
			in.picks, whole = append(in.picks, at), whole && at == i
		}
		if whole {
			in.picks = nil
		}
		b.inputs[kind] = in
	}
	return b, nil
}

// prepare picks and standardises the rows, reusing dst.
func (in *input) prepare(dst, rows []float32) []float32 {
	if in.picks == nil {
		dst = slices.Grow(dst[:0], len(rows))[:len(rows)]
	} else {
		dst = dst[:0]
		for ; len(rows) > 0; rows = rows[in.stride:] {
			for _, at := range in.picks {
				dst = append(dst, rows[at])
			}
		}
		rows = dst
	}
	if len(dst) > 0 {
		kernel.Standardize(dst, rows, in.Mean, in.Scale)
	}
	return dst
}

// Player plays a checkpoint, reading its weights afresh at each decision. After Act or Show,
// Graph and Choice describe that decision.
type Player struct {
	Graph  network.Graph
	Choice Choice

	binding  *Binding
	sample   bool
	draws    rng.Rand
	observer *features.Observer
	actor    *network.Actor
	obs      features.Observation
	ids      []int32
	options  []float32
	shares   []float32
}

// Choice is an action as positions among the network's logits.
type Choice struct {
	// Stage is a candidate, or their number for holding. Option counts the scored options.
	Stage, Option int
	// LogProbability is known only if the choice was drawn.
	LogProbability float32
}

// NewPlayer makes a player that draws its actions if sample is set, and else takes the likeliest.
func (b *Binding) NewPlayer(sample bool) *Player {
	return &Player{
		binding: b, sample: sample, actor: network.NewActor(b.source.Weights),
		observer: features.NewObserver(b.model, b.source.TimeScale),
	}
}

// Reset keys the draws of an episode.
func (p *Player) Reset(seed uint64) { p.draws = rng.New(rng.Key(seed, rng.Policy)) }

// Act chooses a stage, and then one of its options.
func (p *Player) Act(view *env.View) env.Action {
	p.observe(view)
	p.Choice = Choice{}
	p.Choice.Stage = p.choose(p.actor.ScoreStages(&p.Graph))
	if p.Choice.Stage == len(p.Graph.Candidates) {
		return env.Action{Hold: true}
	}
	c := p.observeOptions(view, p.Choice.Stage)
	if len(p.Graph.Options) > 0 {
		p.Choice.Option = p.choose(p.actor.ScoreOptions(p.Choice.Stage, p.Graph.Options))
	}
	return env.Action{Job: c.Job.ID(), Stage: c.Stage, Option: int(p.ids[p.Choice.Option])}
}

// Show observes a decision that someone else has made. An option that the network would not
// score counts as the nearest one that it would.
func (p *Player) Show(view *env.View, action env.Action) error {
	p.observe(view)
	p.Choice = Choice{Stage: len(p.Graph.Candidates)}
	if action.Hold {
		return nil
	}
	var err error
	if p.Choice.Stage, _, err = view.Locate(action); err != nil {
		return err
	}
	p.observeOptions(view, p.Choice.Stage)
	distance := func(i int) int { return max(int(p.ids[i])-action.Option, action.Option-int(p.ids[i])) }
	for i := range p.ids {
		if distance(i) <= distance(p.Choice.Option) {
			p.Choice.Option = i
		}
	}
	return nil
}

// Critic returns the critic's output for each job of the decision that Act made last.
func (p *Player) Critic() []float32 { return p.actor.ScoreJobs() }

func (p *Player) observe(view *env.View) {
	p.observer.Observe(view, &p.obs)
	g, obs, inputs := &p.Graph, &p.obs, &p.binding.inputs
	g.Stages = inputs[checkpoint.Stage].prepare(g.Stages, obs.Stages)
	g.Jobs = inputs[checkpoint.Job].prepare(g.Jobs, obs.Jobs)
	g.Global = inputs[checkpoint.Global].prepare(g.Global, obs.Global)
	g.StageJob, g.Levels, g.Parents, g.Children = obs.StageJob, obs.Levels, obs.Parents, obs.Children
	g.Candidates, g.CanHold, g.Options = obs.Candidates, obs.CanHold, g.Options[:0]
}

func (p *Player) observeOptions(view *env.View, candidate int) env.Candidate {
	c := view.Candidates()[candidate]
	p.ids = scoredOptions(p.ids[:0], view.OptionIDs(c), p.binding.model.Ordered)
	if len(p.ids) > 1 {
		p.options = p.observer.Options(view, c, p.ids, p.options)
		p.Graph.Chosen = candidate
		p.Graph.Options = p.binding.inputs[checkpoint.Option].prepare(p.Graph.Options, p.options)
	}
	return c
}

// scoredOptions thins ordered options to the 1st, 2nd, 3rd, 4th, 6th, 8th, 11th, 15th and so on,
// and the last, so that a decision's cost hardly grows with the cluster.
func scoredOptions(dst, ids []int32, ordered bool) []int32 {
	if !ordered {
		return append(dst, ids...)
	}
	for n := 1; n < len(ids); n = (n*13 + 9) / 10 {
		dst = append(dst, ids[n-1])
	}
	return append(dst, ids[len(ids)-1])
}

func (p *Player) choose(logits []float32) int {
	if !p.sample || len(logits) == 1 {
		return argMax(logits)
	}
	p.shares = slices.Grow(p.shares[:0], len(logits))[:len(logits)]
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
