package ppo

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/learner/checkpoint"
	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

// Multiples of the best baseline's mean completion time, which make the defaults follow the
// workload whether its tasks last milliseconds or days.
const (
	horizonInCompletions   = 8
	lookaheadInCompletions = 1.5
	// A training stream lasts this long, so that most of it is spent with the cluster warm.
	episodeInCompletions = 12
)

const leastEpisodeJobs = 30

// plan has what the trainer works out from the workload.
type plan struct {
	setups             []*env.Setup
	horizon, lookahead float64
	// valueUnit is the cost that a critic's output of 0 stands for: half that of a mean job.
	valueUnit float64
}

func newPlan(c *Config, v *validator) (plan, error) {
	p := plan{
		horizon:   cmp.Or(c.Options.Horizon, horizonInCompletions*v.meanJCT),
		lookahead: cmp.Or(c.Options.Lookahead, lookaheadInCompletions*v.meanJCT),
		valueUnit: v.costPerJob / 2,
	}
	if p.horizon < v.meanJCT {
		return p, errors.New("the horizon is shorter than a job's mean completion time, which hides from the policy what its choices cost")
	}
	variants := c.Variants
	if len(variants) == 0 {
		variants = []*env.Setup{c.Setup}
	}
	for _, variant := range variants {
		setup, err := variant.WithScenario(trainingScenario(variant, c.Options.EpisodeJobs, v.meanJCT))
		if err != nil {
			return p, err
		}
		p.setups = append(p.setups, setup)
	}
	return p, nil
}

// trainingScenario shortens a stream. A trace would be one episode to learn by heart, so its
// jobs are drawn anew at the same load.
func trainingScenario(setup *env.Setup, jobs int, meanJCT float64) workload.Scenario {
	s := setup.Scenario()
	if load := setup.Load(); s.Kind == workload.Trace && load > 0 {
		s.Kind, s.Interval = workload.Stream, workload.Round(min(setup.Footprint()/load, workload.MaxTime.Seconds()))
	} else if s.Kind == workload.Trace {
		s.Kind, s.Jobs = workload.Batch, min(s.Jobs, 100)
	}
	if s.Kind == workload.Stream {
		enough := min(100, episodeInCompletions*meanJCT/s.Interval.Seconds())
		s.Jobs = min(s.Jobs, max(leastEpisodeJobs, int(enough)))
	}
	s.Jobs = cmp.Or(jobs, s.Jobs)
	return s
}

// moments sums the rows of one kind of input.
type moments struct {
	count        float64
	sum, squares []float64
}

func (m *moments) add(rows []float32) {
	for ; len(rows) > 0; rows = rows[len(m.sum):] {
		m.count++
		for c := range m.sum {
			x := float64(rows[c])
			m.sum[c] += x
			m.squares[c] += x * x
		}
	}
}

// input standardises each column. One that never varied is switched off: the network could
// learn nothing about it, and would be led astray where it does vary.
func (m *moments) input(columns []env.Column) (in checkpoint.Input) {
	for c, column := range columns {
		mean, scale := m.sum[c]/max(1, m.count), 0.0
		if variance := m.squares[c]/max(1, m.count) - mean*mean; variance > 1e-8 {
			scale = 1 / max(math.Sqrt(variance), 0.1)
		}
		if column.Unit == env.Flag {
			scale = min(scale, 3)
		}
		in.Columns, in.Mean, in.Scale = append(in.Columns, column.Name), append(in.Mean, float32(mean)), append(in.Scale, float32(scale))
	}
	return in
}

// survey watches the baselines and a random policy, to learn the spread of every column.
func (t *trainer) survey(ctx context.Context) (inputs [checkpoint.Kinds]checkpoint.Input, err error) {
	model := t.Setup.Model()
	columns := checkpoint.ByKind(features.Columns(model))
	var sums [checkpoint.Kinds]moments
	for kind := range sums {
		sums[kind] = moments{sum: make([]float64, len(columns[kind])), squares: make([]float64, len(columns[kind]))}
	}
	observer := features.NewObserver(model, t.Setup.TimeScale())
	var obs features.Observation
	var options []float32
	policies := []agent.Policy{agent.Random().New(nil)}
	for _, baseline := range t.Baselines {
		policies = append(policies, baseline.New())
	}
	for n := range max(16, len(t.plan.setups)) {
		e, policy := env.New(t.plan.setups[n%len(t.plan.setups)]), policies[n%len(policies)]
		agent.Begin(e, policy, rng.EpisodeSeed(0, rng.Survey, uint64(n)))
		for step := 0; !e.Over(); step++ {
			if view := e.View(); step%8 == 0 {
				observer.Observe(view, &obs)
				c := view.Candidates()[step/8%len(obs.Candidates)]
				options = observer.Options(view, c, view.OptionIDs(c), options)
				for kind, rows := range [][]float32{obs.Stages, obs.Jobs, obs.Global, options} {
					sums[kind].add(rows)
				}
			}
			if _, err := e.Step(policy.Act(e.View())); err != nil || ctx.Err() != nil {
				return inputs, cmp.Or(err, ctx.Err())
			}
		}
	}
	for kind := range inputs {
		inputs[kind] = sums[kind].input(columns[kind])
	}
	return inputs, nil
}
