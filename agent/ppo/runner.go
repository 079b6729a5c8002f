package ppo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dagym/dagym/agent/internal/checkpoint"
	"github.com/dagym/dagym/catalog"
)

const (
	saveEvery = 5 * time.Second
	// lastTurn is the share of the budget after which a change of method would come too late to pay.
	lastTurn = 0.9
)

// runner keeps a run's budget and files, and lets validation choose how the learner learns.
type runner struct {
	Config
	state
	clock
	problem   *problem
	validator *validator
	learner   *learner
	teacher   catalog.Contender
	// best has the validation episodes of the best policy so far.
	best  []tally
	notes []string
	saved time.Time
}

// Train trains until the budget is used. If ctx ends first it saves, so that the run can go
// on later, and returns ctx's error. After any other error the files are the last good ones.
func Train(ctx context.Context, config Config) (Result, error) {
	r := &runner{Config: config}
	if err := r.prepare(ctx); err != nil {
		return Result{}, err
	}
	// An interrupted iteration leaves no trace, or leaves only its validation due, so that a resumed
	// run equals an unbroken one.
	for r.done() < 1 || r.Unvalidated {
		var p Progress
		err := r.learn(ctx, &p)
		if err == nil {
			err = r.validate(ctx, &p)
		}
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return Result{}, errors.Join(r.saveLast(), err)
		}
		if err == nil {
			err = r.record(p)
		}
		if err != nil {
			return Result{}, err
		}
	}
	result := Result{Baselines: r.Baselines, QuickJobs: r.problem.quickJobs, Validated: r.hasBest()}
	if !result.Validated {
		if err := r.saveBest(nil); err != nil {
			return result, err
		}
	}
	return result, r.saveLast()
}

// learn makes one iteration of the present phase, unless a validation is due first.
func (r *runner) learn(ctx context.Context, p *Progress) (err error) {
	if r.Unvalidated {
		return nil
	}
	ctx, cancel := r.whileTraining(ctx)
	defer cancel()
	l, done, evolution := r.learner, r.done(), max(0, r.Options.Evolution)
	switch r.Phase {
	case Imitation:
		p.Teacher = r.teacher.Name
		err = l.imitate(ctx, r.teacher, r.imitationSteps(), r.imitated(), p)
	case Evolution:
		if evolution > 0 {
			done = max(0, 1-(1-done)/evolution)
		}
		err = l.evolve(ctx, done, p)
	default:
		err = l.improve(ctx, min(1, done/max(1e-9, 1-evolution)), r.budgetSteps(), p)
	}
	switch {
	case outOfTime(ctx, err):
		*p, r.Unvalidated = Progress{}, r.Decisions > r.ValidatedAt
		return nil
	case err != nil:
		return err
	case !checkpoint.Finite(l.trained.Weights.Data):
		return fmt.Errorf("the weights became NaN or infinite in iteration %d; the checkpoints are from before that. Try a lower --learning-rate", r.Iteration)
	}
	gap := r.Options.ValidationGap * float64(r.validator.decisions)
	routine := (r.Phase == PPO || r.Phase == Evolution) && float64(r.Decisions-r.ValidatedAt) >= gap
	p.Phase, r.Unvalidated = r.Phase, routine || r.done() >= 1 || r.phaseOver()
	return nil
}

// phaseOver reports whether a phase of a fixed length has reached its end.
func (r *runner) phaseOver() bool {
	switch r.Phase {
	case Trial:
		return r.done() >= r.Options.Trial
	case Imitation:
		return r.imitated() >= 1
	}
	return r.Phase == PPO && r.Options.Evolution > 0 && r.done() >= 1-r.Options.Evolution
}

// validate scores the policy if that is due and there is time.
func (r *runner) validate(ctx context.Context, p *Progress) error {
	if !r.Unvalidated {
		return nil
	}
	ctx, cancel := r.whileValidating(ctx)
	defer cancel()
	lap := stopwatch()
	episodes, err := r.validator.score(ctx, r.learner.played, r.Spec)
	if err != nil || episodes == nil {
		return err
	}
	p.Validation, p.Validate = r.validator.describe(episodes), lap()
	if p.Validation.Best = r.best == nil || r.validator.ahead(episodes, r.best, r.Options.WaitPenalty); p.Validation.Best {
		r.best, r.BestAt = episodes, r.Decisions
	}
	return nil
}

// record reports first and writes best before last, so that whenever the process is killed,
// last is never ahead of the rest.
func (r *runner) record(p Progress) error {
	p.Iteration, p.Steps, p.Done, p.Elapsed = r.Iteration, r.Decisions, r.done(), r.elapsed()
	if r.Report != nil && (p.Phase != "" || p.Validation != nil) {
		p.Notes, r.notes = r.notes, nil
		if err := r.Report(p); err != nil {
			return err
		}
	}
	if p.Validation != nil && p.Validation.Best {
		if err := r.saveBest(&p.Validation.Score); err != nil {
			return err
		}
	}
	if r.Unvalidated {
		if err := r.steer(p.Validation); err != nil {
			return err
		}
		r.ValidatedAt, r.Unvalidated = r.Decisions, false
	} else if time.Since(r.saved) < saveEvery {
		return nil
	}
	return r.saveLast()
}

// steer chooses the phase that follows a validation, which is nil if there was no time for it.
func (r *runner) steer(v *Validation) error {
	o := &r.Options
	stalled := o.Evolution == Steered && r.done() < lastTurn && r.shareSince(max(r.BestAt, r.PhaseAt)) >= o.Patience
	switch {
	case r.Phase == Trial && r.phaseOver():
		if r.done() >= lastTurn || v != nil && v.Score <= (1+o.Slack)*r.bestTeacher().Score {
			r.Phase = PPO
		} else {
			r.learner.startAfresh()
			r.begin(Imitation)
		}
	case r.Phase == Imitation && r.phaseOver():
		if o.Evolution == 1 {
			return r.turnTo(Evolution)
		}
		r.begin(PPO)
	case r.done() >= 1:
	case r.Phase == PPO && (r.phaseOver() || stalled):
		return r.turnTo(Evolution)
	case r.Phase == Evolution && stalled:
		return r.turnTo(PPO)
	}
	return nil
}

// turnTo begins a phase from the best weights so far.
func (r *runner) turnTo(phase Phase) error {
	played, trained := r.learner.played.Weights, r.learner.trained.Weights
	if r.hasBest() {
		best, err := checkpoint.Load(filepath.Join(r.Dir, BestFile))
		if err != nil {
			return err
		}
		copy(played.Data, best.Weights.Data)
	}
	copy(trained.Data, played.Data)
	if phase == PPO {
		*trained.HoldBias() += float32(r.Options.HoldMargin)
	}
	r.begin(phase)
	return nil
}

// begin forgets what the last phase knew of the size of its gradients.
func (r *runner) begin(phase Phase) {
	r.Phase, r.PhaseAt, r.Variance, r.Updates = phase, r.Decisions, 0, 0
	r.learner.optimiser = newAdam(len(r.learner.trained.Weights.Data))
}
