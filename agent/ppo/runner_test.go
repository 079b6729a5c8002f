package ppo_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/internal/checkpoint"
	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

func small(t *testing.T, spec catalog.Spec, steps int64) ppo.Config {
	c, err := ppo.NewConfig(spec)
	require.NoError(t, err)
	c.Dir, c.Steps, c.Workers = t.TempDir(), steps, 2
	c.Options.Batch, c.Options.Minibatch, c.Options.Width = 1024, 256, 16
	return c
}

func tiny(t *testing.T) ppo.Config {
	return small(t, catalog.Spec{Workload: "layered:jobs=20", Jobs: 4, Set: map[string]string{"executors": "8"}}, 6000)
}

func train(ctx context.Context, c ppo.Config) error {
	_, err := ppo.Train(ctx, c)
	return err
}

// weights returns the weights of best, then those of last with the optimiser's moments.
func weights(t *testing.T, dir string) []float32 {
	best, err := checkpoint.Load(filepath.Join(dir, ppo.BestFile))
	require.NoError(t, err)
	last, err := checkpoint.Load(filepath.Join(dir, ppo.LastFile))
	require.NoError(t, err)
	return slices.Concat(best.Weights.Data, last.Weights.Data, last.TrainingTensors["weights"], last.TrainingTensors["adam_square"])
}

func TestNoHoldOutlastsTheBonusAndATeacherThatHolds(t *testing.T) {
	holds := func(noHold bool) (count int) {
		c := tiny(t)
		c.Teacher, c.Options.ImitateSteps = "fair", c.Steps/2
		c.Options.Hold, c.Options.Entropy = !noHold, 1
		require.NoError(t, train(t.Context(), c))
		trained, err := catalog.Spec{}.Policy(filepath.Join(c.Dir, ppo.LastFile) + ":sample=true:guard=false")
		require.NoError(t, err)
		setup, err := c.Spec.Open()
		require.NoError(t, err)
		e, policy := env.New(setup), trained.New()
		for seed := range uint64(5) {
			for agent.Begin(e, policy, seed); !e.Over(); {
				action := policy.Act(e.View())
				if action.Hold {
					count++
				}
				_, err = e.Step(action)
				require.NoError(t, err)
			}
		}
		return count
	}
	require.Positive(t, holds(false))
	require.Zero(t, holds(true))
}

func TestWeightsDependOnTheSeedAlone(t *testing.T) {
	unbroken := tiny(t)
	require.NoError(t, train(t.Context(), unbroken))
	want := weights(t, unbroken.Dir)

	for _, workers := range []int{1, 5} {
		c := tiny(t)
		c.Workers = workers
		require.NoError(t, train(t.Context(), c))
		require.True(t, slices.Equal(want, weights(t, c.Dir)), "%d workers", workers)
	}

	t.Run("interrupted after every iteration", func(t *testing.T) {
		c := tiny(t)
		for err := context.Canceled; err != nil; {
			require.ErrorIs(t, err, context.Canceled)
			ctx, cancel := context.WithCancel(t.Context())
			c.Report = func(ppo.Progress) error { cancel(); return nil }
			err = train(ctx, c)
			cancel()
		}
		require.True(t, slices.Equal(want, weights(t, c.Dir)))
	})

	t.Run("dead before it could save", func(t *testing.T) {
		c, dead := tiny(t), errors.New("dead")
		c.Report = func(p ppo.Progress) error {
			if p.Done > 0.7 {
				return dead
			}
			return nil
		}
		require.ErrorIs(t, train(t.Context(), c), dead)
		c.Report = nil
		require.NoError(t, train(t.Context(), c))
		require.True(t, slices.Equal(want, weights(t, c.Dir)))
	})

	other := tiny(t)
	other.Options.Seed = 1
	require.NoError(t, train(t.Context(), other))
	require.NotEqual(t, want, weights(t, other.Dir))
}

func TestALargerBudgetScoresTheOldBestAnew(t *testing.T) {
	c := tiny(t)
	c.Steps = 1000
	require.NoError(t, train(t.Context(), c))

	// A short run validates on few episodes, which may have been easy ones.
	path := filepath.Join(c.Dir, ppo.BestFile)
	best, err := checkpoint.Load(path)
	require.NoError(t, err)
	best.Training = []byte(`{"steps": 1000, "validation_score": 0.001}`)
	require.NoError(t, best.Save(path))

	c.Steps = 12_000
	require.Positive(t, bestRatio(t, c), "no later policy became the best")
}

// bestRatio trains, and returns the best validation score over the baseline's.
func bestRatio(t *testing.T, c ppo.Config) (ratio float64) {
	if testing.Short() {
		t.Skip("trains until it has learned, which is slow without the vector kernels")
	}
	c.Report = func(p ppo.Progress) error {
		if v := p.Validation; v != nil && v.Best {
			ratio = v.Score / v.Baselines[0].Score
		}
		return nil
	}
	require.NoError(t, train(t.Context(), c))
	return ratio
}

// Validation plays the variety, and a policy is no good there unless it has trained on it.
func TestTrainingVariesTheSizeByDefault(t *testing.T) {
	for varied, varies := range map[float64]bool{0.5: true, 0: false} {
		c := tiny(t)
		c.Steps, c.Options.Varied = 2000, varied
		require.NoError(t, train(t.Context(), c))
		best, err := checkpoint.Load(filepath.Join(c.Dir, ppo.BestFile))
		require.NoError(t, err)
		at, seen := slices.Index(best.Inputs[checkpoint.Global].Columns, "cluster_size"), best.Ranges[checkpoint.Global]
		require.Equal(t, varies, seen.Low[at] < seen.High[at])
	}
}

func TestEveryModelTrainsAGuardedPolicy(t *testing.T) {
	for _, entry := range catalog.Models() {
		t.Run(entry.Model.Name, func(t *testing.T) {
			c := small(t, catalog.Spec{Env: entry.Model.Name, Scenario: "batch", Jobs: 3}, 1500)
			c.Options.Varied = 0
			require.NoError(t, train(t.Context(), c))
			for suffix, guarded := range map[string]bool{"": true, ":guard=false": false} {
				policy, err := c.Spec.Policy(filepath.Join(c.Dir, ppo.BestFile) + suffix)
				require.NoError(t, err)
				rule, _ := policy.New().(agent.Guarded).Guard()
				require.Equal(t, guarded, rule != "")
				if guarded && entry.Model.Name == "spark" {
					require.Equal(t, entry.Safe, rule)
				}
			}
		})
	}
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func cost(t *testing.T, spec catalog.Spec, name string) (total float64) {
	setup, err := spec.Open()
	require.NoError(t, err)
	policy, err := spec.Policy(name)
	require.NoError(t, err)
	for seed := range uint64(40) {
		result, err := agent.Play(env.New(setup), policy.New(), seed)
		require.NoError(t, err)
		total += result.Cost
	}
	return total
}

func TestWindowsOfATraceTrainAtDrawnLoads(t *testing.T) {
	var jobs []*workload.Job
	for i := range 60 {
		stage := workload.Stage{Tasks: 1 + i%7, Duration: workload.Time(1+i%5) * workload.Second}
		jobs = append(jobs, &workload.Job{Arrival: workload.Time(i) * 3 * workload.Second, Stages: []workload.Stage{stage}})
	}
	trace, err := workload.New(jobs)
	require.NoError(t, err)
	set := map[string]string{"slots": "4", "objective": "bounded_slowdown"}
	c := small(t, catalog.Spec{Env: "slots", Inline: trace, Scenario: "window", Jobs: 20, Holdout: 0.25, Set: set}, 3000)
	c.Variety.LoadRange = []float64{0.7, 1}
	require.NoError(t, train(t.Context(), c))

	best, err := checkpoint.Load(filepath.Join(c.Dir, ppo.BestFile))
	require.NoError(t, err)
	require.Equal(t, 45, best.Trained.Jobs)
	require.Equal(t, 44*3.0, best.Trained.Until)
}

func TestABadTeacherCannotRuinTheFirstWeights(t *testing.T) {
	first := tiny(t)
	require.NoError(t, train(t.Context(), first))
	c := tiny(t)
	c.Init, c.Teacher, c.Options.ImitateSteps = filepath.Join(first.Dir, ppo.BestFile), "fifo", c.Steps
	var scores []*ppo.Validation
	c.Report = func(p ppo.Progress) error {
		if p.Validation != nil {
			require.Equal(t, len(scores) == 0, p.Steps == 0)
			scores = append(scores, p.Validation)
		}
		return nil
	}
	require.NoError(t, train(t.Context(), c))
	require.Len(t, scores, 2)
	require.False(t, scores[1].Best)
	require.Equal(t, cost(t, c.Spec, c.Init), cost(t, c.Spec, filepath.Join(c.Dir, ppo.BestFile)))
}

func TestAChangedScenarioIsNotResumed(t *testing.T) {
	c := tiny(t)
	c.Steps = 500
	require.NoError(t, train(t.Context(), c))
	otherJobs, otherSetting := c, c
	otherJobs.Spec.Workload = "layered:jobs=21"
	otherSetting.Spec.Set = map[string]string{"executors": "8", "move_delay": "3"}
	require.ErrorContains(t, train(t.Context(), otherJobs), "jobs of its workload have changed")
	require.ErrorContains(t, train(t.Context(), otherSetting), "move_delay has changed from 2 to 3")
}

// Each of these would take minutes to validate whole.
func TestAnyTimeLeavesWeightsThatPlay(t *testing.T) {
	for _, spec := range []catalog.Spec{{Workload: "chain:stages=1000:jobs=5"}, {Workload: "chain", Scenario: "batch", Jobs: 20_000}} {
		c := small(t, spec, 0)
		c.Time = time.Millisecond
		require.NoError(t, train(t.Context(), c))
		policy, err := spec.Policy(filepath.Join(c.Dir, ppo.BestFile))
		require.NoError(t, err)
		rule, _ := policy.New().(agent.Guarded).Guard()
		require.NotEmpty(t, rule)
	}
}

func TestFaintDecisionsChangeTheDefaults(t *testing.T) {
	usual, faint := small(t, catalog.Spec{}, 1).Options, small(t, catalog.Spec{Env: "queues"}, 1).Options
	require.True(t, usual.Hold && usual.Entropy > 0)
	require.True(t, !faint.Hold && faint.Entropy == 0)
}

func TestDivergenceKeepsTheLastGoodFile(t *testing.T) {
	c := tiny(t)
	c.Options.LearningRate = 1e30
	require.ErrorContains(t, train(t.Context(), c), "NaN")
	_, err := checkpoint.Load(filepath.Join(c.Dir, ppo.LastFile))
	require.NoError(t, err)
}

func TestRefusesSettingsThatCancelTheSignal(t *testing.T) {
	for want, set := range map[string]map[string]string{
		"makespan with max_time": {"objective": "makespan", "max_time": "100"},
		"max_steps":              {"max_steps": "50"},
	} {
		require.ErrorContains(t, train(t.Context(), small(t, catalog.Spec{Set: set}, 1)), want)
	}
	c := tiny(t)
	c.Options.Horizon = 1e-3
	require.ErrorContains(t, train(t.Context(), c), "horizon")
}

func TestEpisodesWithNoChoiceEndTheRun(t *testing.T) {
	c := small(t, catalog.Spec{Env: "queues", Workload: "fanout:jobs=50", Jobs: 5}, 1000)
	c.Options.EpisodeJobs = 1
	require.ErrorContains(t, train(t.Context(), c), "training episodes offer no choice")
}

func TestAHugeBatchIsShortenedBeforeTraining(t *testing.T) {
	c := small(t, catalog.Spec{Workload: "chain", Scenario: "batch", Jobs: 20_000}, 0)
	c.Time = time.Second
	result, err := ppo.Train(t.Context(), c)
	require.NoError(t, err)
	require.Less(t, result.QuickJobs, 20_000)
}
