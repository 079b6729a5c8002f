package ppo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dagym/dagym/agent/internal/checkpoint"
	"github.com/dagym/dagym/agent/internal/network"
	"github.com/dagym/dagym/agent/tune"
)

const (
	// mostBaselines is how many of the stored rules a run is held against.
	mostBaselines = 3
	// Tuning the rules takes this many decisions for each of the budget, within a limit. A rule
	// decides far faster than the network trains, so that is a few percent of the time.
	tuningShare, mostTuningDecisions = 0.15, 6_000_000
	// A run has at least so many iterations, if its episodes are short enough.
	leastIterations = 100
)

// prepare sizes the run to the workload, and makes or restores the network.
func (r *runner) prepare(ctx context.Context) (err error) {
	if err := r.Check(); err != nil {
		return err
	}
	// A benchmark's tuned rules suit the jobs that stand in for its own too.
	stored := r.Spec.Tuned()
	if r.Spec, err = r.Spec.ForTraining(); err != nil {
		return err
	}
	if r.problem, err = openProblem(&r.Config, r.Options.Depth); err != nil {
		return err
	}
	r.started, r.Spec.Env = time.Now(), r.problem.home.Model().Name
	r.learner = &learner{
		Options: &r.Options, counts: &r.counts, problem: r.problem, workers: make([]*worker, r.Workers), store: newStore(),
		mostBatch: math.Inf(1),
	}
	resumed, err := r.restore()
	if err == nil {
		err = r.findBaselines(ctx, stored)
	}
	if err == nil && !resumed {
		err = r.create(ctx)
	}
	if err == nil {
		err = r.equip(ctx)
	}
	if err == nil && resumed {
		err = r.rescoreBest(ctx)
	}
	if err != nil {
		return err
	}
	if r.learner.mostBatch = max(1024, r.budgetSteps()/leastIterations); r.Decisions == 0 {
		r.Preparation = r.elapsed()
	}
	return errors.Join(os.MkdirAll(r.Dir, 0o755), r.saveLast())
}

// findBaselines finds the strongest rules, measures the problem by them, and makes the validator.
func (r *runner) findBaselines(ctx context.Context, stored []string) (err error) {
	p := r.problem
	if len(r.Baselines) == 0 {
		if r.Baselines, err = r.strongestRules(ctx, stored); err != nil {
			return err
		}
	}
	steps := min(max(r.Options.Validation*r.budgetSteps(), leastValidationSteps), mostValidationSteps)
	jobs, reference, err := r.measureBy(ctx, r.Baselines[0], steps, 0.7)
	if err != nil {
		return err
	}
	if whole := p.home.Scenario().Jobs; jobs < whole {
		r.notes = append(r.notes, fmt.Sprintf("validation plays only the first %d of the %d jobs, to leave time for training", jobs, whole))
	}
	// decisionsOf guesses at those of an episode that is cut to so many jobs.
	decisionsOf := func(jobs int) float64 {
		usual := p.home.Scenario().Jobs
		if instances := p.home.Instances(); instances != nil {
			usual = len(p.home.Workload().Jobs) / len(instances)
		}
		return max(1, reference.perJob(float64(reference.decisions))*float64(min(jobs, usual)))
	}
	r.EpisodeDecisions = cmp.Or(r.EpisodeDecisions, decisionsOf(p.episodeJobs))
	if r.validator, err = newValidator(p, &r.Config, min(max(leastValidations, int(steps/decisionsOf(jobs))), mostValidations), jobs); err != nil {
		return err
	}
	scoring, cancel := r.whilePreparing(ctx, 0.9)
	defer cancel()
	if err := r.validator.scoreBaselines(scoring, r.Spec, r.Baselines); err != nil {
		return err
	}
	// Under a weak rule jobs stay far longer than they will under the network.
	if best := r.bestTeacher().Name; best != "" && best != r.Baselines[0] && len(r.validator.baselines) == len(r.Baselines) {
		_, _, err = r.measureBy(ctx, best, steps, 1)
	}
	return err
}

// measureBy sets the problem's lengths and scales by how a rule does, within a part of the time for
// preparing. It returns the jobs of an episode in a validation of so many steps, and the sum of a few.
func (r *runner) measureBy(ctx context.Context, name string, steps, part float64) (jobs int, reference tally, err error) {
	rule, err := r.Spec.Policy(name)
	if err != nil {
		return 0, reference, err
	}
	ctx, cancel := r.whilePreparing(ctx, part)
	defer cancel()
	if jobs, reference, err = pilot(ctx, r.problem.home, rule.New(), steps/leastValidations); err == nil {
		err = r.problem.measure(ctx, &r.Config, rule, reference, jobs)
	}
	return jobs, reference, err
}

// strongestRules names the rules to beat, with their settings: those that the catalog has stored
// for the scenario, or else the model's strong ones, tuned for as long as there is time.
func (r *runner) strongestRules(ctx context.Context, stored []string) ([]string, error) {
	home := r.problem.home
	var rules []tune.Rule
	for _, names := range [][]string{stored, r.problem.entry.StrongFor(home), r.problem.entry.Policies(home)} {
		for _, name := range names {
			if rule, err := r.Spec.Policy(name); err == nil && rule.Baseline != nil && rule.Baseline.Fits(home) {
				rules = append(rules, tune.Rule{Baseline: *rule.Baseline, Setup: home, Stored: stored})
			}
		}
		if len(rules) > 0 {
			break
		}
	}
	if len(rules) == 0 {
		return nil, errors.New("training needs a baseline, and none fits these settings")
	}
	if len(stored) > 0 {
		rules = rules[:min(len(rules), mostBaselines)]
	}
	ctx, cancel := r.whilePreparing(ctx, 0.5)
	defer cancel()
	names, err := tune.Quickly(ctx, rules, int(min(mostTuningDecisions, tuningShare*r.budgetSteps())), r.Workers)
	for i := range names {
		names[i] = cmp.Or(names[i], rules[i].Baseline.Name)
	}
	return names, unlessLate(ctx, err)
}

// create makes the network of a new run, and chooses its first phase.
func (r *runner) create(ctx context.Context) (err error) {
	l := r.learner
	if r.Init != "" {
		// Validating it first means that the run's best policy is never worse than its start.
		r.Unvalidated, err = true, r.loadInit()
	} else {
		l.played = checkpoint.New(r.problem.home.Model())
		var canHold bool
		l.played.Inputs, canHold, err = r.survey(ctx)
		l.played.Weights = network.NewWeights(l.played.ShapeOf(r.Options.architecture()), r.Options.Seed)
		// A network that never met the choice would hold at random where it does.
		if !r.Options.Hold || !canHold {
			l.played.Weights.ForbidHolding()
		}
	}
	if err != nil {
		return err
	}
	l.played.Candidates = cmp.Or(r.Options.Candidates, l.played.Candidates, UsualCandidates)
	l.trained = l.played.WithWeights(slices.Clone(l.played.Weights.Data))
	hasTeacher, needsNone := r.bestTeacher().Name != "", r.Teacher == IfNeeded && r.Options.ImitateSteps == 0
	switch {
	case r.Teacher == NoTeacher, needsNone && r.Init != "", !hasTeacher && (r.Teacher == IfNeeded || r.Teacher == BestRule):
		if r.begin(PPO); r.Options.Evolution == 1 {
			r.begin(Evolution)
		}
	case needsNone && r.Options.Trial > 0 && r.Options.Evolution < 1:
		r.begin(Trial)
	default:
		r.begin(Imitation)
	}
	return nil
}

func (r *runner) loadInit() error {
	l := r.learner
	data, err := r.Spec.Checkpoint(r.Init)
	if err == nil {
		l.played, err = checkpoint.Decode(data)
	}
	if err == nil {
		_, err = r.Spec.Policy(r.Init)
	}
	if err != nil {
		return fmt.Errorf("the checkpoint to start from, %s: %w", r.Init, err)
	}
	l.played.TimeScale, l.played.Shortlist = 0, true
	return nil
}

// equip finds the teacher, starts the workers, and gives the network its guard.
func (r *runner) equip(ctx context.Context) (err error) {
	l, best := r.learner, r.bestTeacher().Name
	if r.Phase == Trial || r.Phase == Imitation {
		if r.TeacherName = r.Teacher; r.Teacher == IfNeeded || r.Teacher == BestRule {
			r.TeacherName = cmp.Or(best, r.Baselines[0])
		}
		if r.teacher, err = r.Spec.Policy(r.TeacherName); err != nil {
			return fmt.Errorf("the policy to imitate: %w", err)
		}
		if rule := r.teacher.Baseline; rule != nil && !rule.Fits(r.problem.home) {
			return settingError{fmt.Errorf("%s, the policy to imitate, needs the settings %v", r.TeacherName, rule.Requires)}
		}
	}
	r.describe()
	if rule, err := r.Spec.Policy(r.Guard); r.Guard != "" && (err != nil || rule.Baseline == nil || rule.Formula || rule.Baseline.Remembers) {
		return settingError{fmt.Errorf("the guard is %.80q; it must be one of the model's baselines, and one that keeps no memory", r.Guard)}
	}
	// The rule's default settings are meant for any cluster, and its tuned ones only for this.
	untuned, _, _ := strings.Cut(best, ":")
	if entry := r.problem.entry; slices.Contains(entry.Strong, untuned) {
		untuned = cmp.Or(entry.Safe, untuned)
	}
	hadRanges := l.played.Guard != ""
	l.played.Guard = cmp.Or(r.Guard, l.played.Guard, untuned)
	if err := l.startWorkers(); err != nil || hadRanges {
		return err
	}
	l.played.Ranges = l.played.EmptyRanges()
	if r.Init == "" && r.Decisions == 0 {
		return nil
	}
	// A network from an earlier release has no ranges. It gets those of one whole batch.
	ctx, cancel := r.whileValidating(ctx)
	defer cancel()
	err = l.rollOut(float64(l.Batch), 2, 1, func(w *worker, ep *episode, index int) error { return l.record(ctx, w, ep, index, nil) })
	for _, w := range l.workers {
		l.played.Ranges.Merge(&w.seen)
	}
	return unlessLate(ctx, err)
}
