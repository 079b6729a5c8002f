package ppo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/internal/checkpoint"
	"github.com/dagym/dagym/agent/internal/network"
	"github.com/dagym/dagym/agent/internal/player"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/numeric/rng"
)

const (
	surveys = 48
	// surveyDecisions bounds an episode of the survey, of which every surveyStride-th decision is read.
	surveyDecisions, surveyStride = 2000, 7
	// leastVariation is the deviation, over the mean, below which a column counts as constant.
	leastVariation = 0.025
	// watchedScale hides a column from the network, and not from the guard, which needs no scale.
	watchedScale = 1e-4
)

// survey watches the best rule and a random policy, to learn the spread of every column, and whether
// holding is ever a choice.
func (r *runner) survey(ctx context.Context) (inputs [checkpoint.Kinds]checkpoint.Input, canHold bool, err error) {
	p, watcher := r.problem, checkpoint.New(r.problem.home.Model())
	if watcher.Inputs, err = r.offeredInputs(); err != nil {
		return inputs, false, err
	}
	watcher.Candidates, watcher.Weights = cmp.Or(r.Options.Candidates, UsualCandidates), network.NewWeights(watcher.ShapeOf(r.Options.architecture()), 0)
	binding, err := player.Bind(watcher, p.home.Model())
	if err != nil {
		return inputs, false, err
	}
	rule, err := r.Spec.Policy(cmp.Or(r.bestTeacher().Name, r.Baselines[0]))
	if err != nil {
		return inputs, false, err
	}
	s := &surveyor{player: binding.NewPlayer(false)}
	for kind, input := range watcher.Inputs {
		s.sums[kind].columns = make([]moments, len(input.Columns))
	}
	timed, cancel := r.whilePreparing(ctx, 1)
	defer cancel()
	for n := 0; n < surveys && err == nil; n++ {
		if s.Policy = rule.New(); n%4 == 3 {
			s.Policy = agent.Random().New(nil)
		}
		var drawn sequence
		if drawn, err = p.forTraining(rng.EpisodeSeed(0, rng.Survey, uint64(n))); err == nil {
			// The first episode is needed however late it is.
			_, err = measure([]context.Context{ctx, timed}[min(n, 1)], env.New(drawn.setup), s, drawn.seed, limits{decisions: surveyDecisions})
		}
	}
	for kind := range inputs {
		inputs[kind] = s.sums[kind].input(watcher.Inputs[kind].Columns, kind == checkpoint.Global)
	}
	return inputs, s.canHold, unlessLate(timed, err)
}

// offeredInputs lists the columns that the network may read, unscaled.
func (r *runner) offeredInputs() (inputs [checkpoint.Kinds]checkpoint.Input, err error) {
	home := r.problem.home
	columns := features.Columns(home.Model())
	for _, name := range r.Options.Without {
		if _, err := features.Select(home.Model(), []string{name}); err != nil {
			return inputs, settingError{fmt.Errorf("cannot leave out a column: %w", err)}
		}
	}
	if choose := r.problem.entry.Inputs; choose != nil {
		columns = choose(home)
	}
	if !r.Options.architecture().ReadsEdges() {
		columns.Edge = nil
	}
	for kind, list := range checkpoint.ByKind(columns) {
		for _, column := range list {
			// A column that takes a pass over all jobs would make a decision slow in a backlog, unless
			// embeddings cost more anyway.
			affordable := !column.Backlog || column.Hint || r.Options.Depth > 0
			if in := &inputs[kind]; affordable && !slices.Contains(r.Options.Without, checkpoint.KindNames[kind]+"."+column.Name) {
				in.Columns, in.Mean, in.Scale = append(in.Columns, column.Name), append(in.Mean, 0), append(in.Scale, 1)
			}
		}
	}
	return inputs, nil
}

// surveyor plays as another policy, and sums the columns of some of its decisions.
type surveyor struct {
	agent.Policy
	player    *player.Player
	sums      [checkpoint.Kinds]columnSums
	decisions int
	canHold   bool
}

func (s *surveyor) Act(view *env.View) env.Action {
	action := s.Policy.Act(view)
	if s.decisions++; s.decisions%surveyStride == 1 {
		if s.player.Show(view, action); s.player.Choice.Scored {
			g, _ := s.player.Decision()
			s.canHold = s.canHold || g.CanHold
			for kind, rows := range [checkpoint.Kinds][]float32{g.Stages, g.Jobs, g.Global, g.Options, g.Edges} {
				s.sums[kind].add(rows)
			}
		}
	}
	return action
}

type columnSums struct {
	count   float64
	columns []moments
}

type moments struct{ sum, squares float64 }

func (s *columnSums) add(rows []float32) {
	for ; len(rows) > 0; rows = rows[len(s.columns):] {
		s.count++
		for c := range s.columns {
			s.columns[c].sum += float64(rows[c])
			s.columns[c].squares += square(float64(rows[c]))
		}
	}
}

// input standardises each column. One that repeated another is left out. So is one that hardly
// varied: the network could learn nothing about it, and would be led astray where it does vary.
// But those of the cluster cost little, and stay for the guard to watch.
func (s *columnSums) input(names []string, watchAll bool) (in checkpoint.Input) {
	for c, column := range s.columns {
		mean := column.sum / max(1, s.count)
		variance := column.squares/max(1, s.count) - mean*mean
		scale := 1 / max(math.Sqrt(variance), 0.2)
		if variance <= 1e-8+square(leastVariation*mean) || slices.Contains(s.columns[:c], column) {
			if scale = watchedScale; !watchAll {
				continue
			}
		}
		in.Columns, in.Mean, in.Scale = append(in.Columns, names[c]), append(in.Mean, float32(mean)), append(in.Scale, float32(scale))
	}
	return in
}
