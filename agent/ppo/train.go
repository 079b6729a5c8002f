// Package ppo trains the graph network on any cluster model, by proximal policy optimisation
// against a baseline that knows the arrivals. This file is the algorithm, in running order;
// docs/training.md gives the reasons.
package ppo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dagym/dagym/internal/learner/checkpoint"
	"github.com/dagym/dagym/internal/learner/player"
)

const (
	clipRange = 0.2
	// The learning rate and the entropy bonus fall linearly to these shares of their start.
	// Without a floor under the bonus, runs get worse near their end.
	finalLearningRate = 0.05
	finalEntropy      = 0.2
	// Early on, leaning on the critic learns fast. Later, slower effects are worth their noise.
	firstLookahead               = 0.3
	firstContrast, finalContrast = 0.25, 0.55
	// The average of the weights reaches back over about this share of the iterations so far.
	averagedShare = 0.05
	saveEvery     = 5 * time.Second
)

type trainer struct {
	Config
	plan plan
	state
	// network has the weights being trained. average follows them, and is the policy that is
	// validated and saved, since it has less of the last updates' noise.
	network, average *checkpoint.Checkpoint
	averagePolicy    *player.Binding
	optimiser        *adam
	validator        *validator
	bestScore        float64

	workers       []*worker
	episodes      []episode
	emptyEpisodes int
	store         store
	samples       []*sample
	shards        []shard

	started, saved time.Time
}

// Train trains until the budget is used. If ctx ends first it saves, so that the run can go
// on later, and returns ctx's error. After any other error the files are the last good ones.
func Train(ctx context.Context, config Config) error {
	if err := config.Check(); err != nil {
		return err
	}
	t := &trainer{Config: config, started: time.Now()}
	if err := t.prepare(ctx); err != nil {
		return err
	}
	for t.done() < 1 || t.ValidatedRows < t.Rows || t.Iteration == 0 {
		progress, err := t.iterate(ctx)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return errors.Join(t.saveLast(), err)
		}
		if err == nil {
			err = t.record(progress)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// iterate plays a batch and learns from it. An interrupted iteration leaves no trace, or
// leaves only its validation due, so that a resumed run equals an unbroken one.
func (t *trainer) iterate(ctx context.Context) (Progress, error) {
	var p Progress
	lap := stopwatch()
	if t.Iteration == 0 || !t.validationDue() {
		done := t.done()
		imitating := t.Teacher != nil && t.Decisions < t.Options.ImitateSteps
		if err := t.rollOut(ctx, imitating); err != nil {
			return p, err
		}
		p.Rollout = lap()

		if !imitating {
			p.ExplainedVariance = t.estimateAdvantages(&estimator{
				horizon: t.plan.horizon, valueUnit: t.plan.valueUnit,
				lookahead: t.plan.lookahead * between(firstLookahead, 1, done),
				contrast:  between(firstContrast, finalContrast, done),
			})
		}
		p.Advantages = lap()

		stats := t.update(lossSettings{
			imitate:      imitating,
			learningRate: t.Options.LearningRate * between(1, finalLearningRate, done),
			entropy:      float32(t.Options.Entropy * between(1, finalEntropy, done)),
		})
		if !checkpoint.Finite(t.network.Weights.Data) {
			return p, fmt.Errorf("the weights became NaN or infinite in iteration %d; the checkpoints are from before that. Try a lower --learning-rate", t.Iteration+1)
		}
		p.Entropy, p.ApproxKL, p.ClipFraction = stats.means()
		p.Trained, p.MeanJCT = true, t.account()
		if t.emptyEpisodes > mostEmptyEpisodes {
			return p, errors.New("there is nothing to learn: the training episodes offer no choice; give them more jobs or load")
		}
		t.followAverage()
		p.Update = lap()
	}
	if t.validationDue() {
		score, err := t.validator.score(ctx, t.averagePolicy)
		if err != nil {
			return p, err
		}
		p.Validation = &Validation{Score: score, Baselines: t.validator.baselineScores, Best: score < t.bestScore}
		t.ValidatedRows, p.Validate = t.Rows, lap()
	}
	p.Iteration, p.Steps, p.Done, p.Elapsed = t.Iteration, t.Decisions, t.done(), t.elapsed()
	return p, nil
}

// record reports first and writes best before last, so that whenever the process is killed,
// last is never ahead of the rest.
func (t *trainer) record(p Progress) error {
	if t.Report != nil {
		if err := t.Report(p); err != nil {
			return err
		}
	}
	if p.Validation != nil && p.Validation.Best {
		if err := t.saveBest(p.Validation.Score); err != nil {
			return err
		}
	}
	if p.Validation != nil || time.Since(t.saved) > saveEvery {
		return t.saveLast()
	}
	return nil
}

// validationDue spaces validations by the work done since the last, and not by the clock, so
// that they repeat. They come often at first, and later take about a tenth of the time.
func (t *trainer) validationDue() bool {
	cost := t.validator.rows
	gap := min(5*cost, max(cost, t.ValidatedRows/2))
	return t.Rows > t.ValidatedRows && (t.Rows-t.ValidatedRows >= gap || t.done() >= 1)
}

func (t *trainer) followAverage() {
	rate := min(1, 1/(averagedShare*float32(t.Iteration)))
	average := t.average.Weights.Data
	for i, weight := range t.network.Weights.Data {
		average[i] += rate * (weight - average[i])
	}
}

func (t *trainer) elapsed() time.Duration { return t.ElapsedBefore + time.Since(t.started) }

// done is the share of the budget that has been used.
func (t *trainer) done() float64 {
	if t.Steps > 0 {
		return min(1, float64(t.Decisions)/float64(t.Steps))
	}
	return min(1, float64(t.elapsed())/float64(t.Time))
}

func between(first, final, done float64) float64 { return first + done*(final-first) }

func stopwatch() func() time.Duration {
	last := time.Now()
	return func() time.Duration {
		before := last
		last = time.Now()
		return last.Sub(before)
	}
}

// prepare sizes the run to the workload, and makes or restores the network.
func (t *trainer) prepare(ctx context.Context) (err error) {
	if t.validator, err = newValidator(ctx, &t.Config); err != nil {
		return err
	}
	if t.plan, err = newPlan(&t.Config, t.validator); err != nil {
		return err
	}
	if err := t.loadOrCreate(ctx); err != nil {
		return err
	}
	live, err := player.Bind(t.network, t.Setup.Model())
	if err != nil {
		return err
	}
	if t.averagePolicy, err = player.Bind(t.average, t.Setup.Model()); err != nil {
		return err
	}
	for range t.Workers {
		w, err := newWorker(t, live)
		if err != nil {
			return err
		}
		t.workers = append(t.workers, w)
	}
	return t.saveLast()
}
