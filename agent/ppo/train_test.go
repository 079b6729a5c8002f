package ppo_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/learner/checkpoint"
)

func small(t *testing.T, spec catalog.Spec, baseline string, steps int64) ppo.Config {
	setup, err := spec.Open()
	require.NoError(t, err)
	rival, err := spec.Policy(baseline)
	require.NoError(t, err)
	options := ppo.DefaultOptions()
	options.Batch, options.Minibatch, options.Width = 1024, 256, 16
	return ppo.Config{
		Setup: setup, Baselines: []ppo.Baseline{{Name: baseline, New: rival.New}},
		Dir: t.TempDir(), Steps: steps, Workers: 2, Options: options,
	}
}

func tiny(t *testing.T) ppo.Config {
	return small(t, catalog.Spec{Workload: "layered:jobs=20", Jobs: 4, Set: map[string]string{"executors": "8"}}, "fair", 6000)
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
		c.Teacher, c.Options.ImitateSteps = c.Baselines[0].New, c.Steps/2
		c.Options.NoHold, c.Options.Entropy = noHold, 1
		require.NoError(t, ppo.Train(t.Context(), c))
		trained, err := catalog.Spec{}.Policy(filepath.Join(c.Dir, ppo.LastFile) + ":sample=true")
		require.NoError(t, err)
		e, policy := env.New(c.Setup), trained.New()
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
	require.NoError(t, ppo.Train(t.Context(), unbroken))
	want := weights(t, unbroken.Dir)

	for _, workers := range []int{1, 5} {
		c := tiny(t)
		c.Workers = workers
		require.NoError(t, ppo.Train(t.Context(), c))
		require.Equal(t, want, weights(t, c.Dir), "%d workers", workers)
	}

	t.Run("interrupted after every iteration", func(t *testing.T) {
		c := tiny(t)
		for err := context.Canceled; err != nil; {
			require.ErrorIs(t, err, context.Canceled)
			ctx, cancel := context.WithCancel(t.Context())
			c.Report = func(ppo.Progress) error { cancel(); return nil }
			err = ppo.Train(ctx, c)
			cancel()
		}
		require.Equal(t, want, weights(t, c.Dir))
	})

	t.Run("dead before it could save", func(t *testing.T) {
		c, dead := tiny(t), errors.New("dead")
		c.Report = func(p ppo.Progress) error {
			if p.Done > 0.7 {
				return dead
			}
			return nil
		}
		require.ErrorIs(t, ppo.Train(t.Context(), c), dead)
		c.Report = nil
		require.NoError(t, ppo.Train(t.Context(), c))
		require.Equal(t, want, weights(t, c.Dir))
	})

	other := tiny(t)
	other.Options.Seed = 1
	require.NoError(t, ppo.Train(t.Context(), other))
	require.NotEqual(t, want, weights(t, other.Dir))
}

func TestALargerBudgetScoresTheOldBestAnew(t *testing.T) {
	c := tiny(t)
	c.Steps = 1000
	require.NoError(t, ppo.Train(t.Context(), c))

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
			ratio = v.Score / v.Baselines[0]
		}
		return nil
	}
	require.NoError(t, ppo.Train(t.Context(), c))
	return ratio
}

func TestEveryModelLearnsToBeatRandom(t *testing.T) {
	for _, entry := range catalog.Models() {
		t.Run(entry.Model.Name, func(t *testing.T) {
			spec := catalog.Spec{Env: entry.Model.Name, Scenario: "batch", Jobs: 10, Set: map[string]string{entry.Model.SizeSetting: "6"}}
			require.Less(t, bestRatio(t, small(t, spec, "random", 20_000)), 0.95)
		})
	}
}

func TestImitationNearsTheTeacher(t *testing.T) {
	spec := catalog.Spec{Workload: "layered", Scenario: "batch", Jobs: 8, Set: map[string]string{"executors": "8"}}
	c := small(t, spec, "sjf-cp", 20_000)
	c.Teacher = c.Baselines[0].New
	require.InDelta(t, 1, bestRatio(t, c), 0.1)
}

func TestDivergenceKeepsTheLastGoodFile(t *testing.T) {
	c := tiny(t)
	c.Options.LearningRate = 1e30
	require.ErrorContains(t, ppo.Train(t.Context(), c), "NaN")
	_, err := checkpoint.Load(filepath.Join(c.Dir, ppo.LastFile))
	require.NoError(t, err)
}

func TestRefusesSettingsThatCancelTheSignal(t *testing.T) {
	for want, set := range map[string]map[string]string{
		"makespan with max_time": {"objective": "makespan", "max_time": "100"},
		"max_steps":              {"max_steps": "50"},
	} {
		require.ErrorContains(t, ppo.Train(t.Context(), small(t, catalog.Spec{Set: set}, "fair", 1)), want)
	}
	c := tiny(t)
	c.Options.Horizon = 1e-3
	require.ErrorContains(t, ppo.Train(t.Context(), c), "horizon")
}

func TestEpisodesWithNoChoiceEndTheRun(t *testing.T) {
	c := small(t, catalog.Spec{Env: "queues", Workload: "fanout:jobs=50", Jobs: 5}, "srjf", 1000)
	c.Options.EpisodeJobs = 1
	require.ErrorContains(t, ppo.Train(t.Context(), c), "training episodes offer no choice")
}

func ExampleTrain() {
	spec := catalog.Spec{Workload: "fork-join", Jobs: 5}
	setup, _ := spec.Open()
	fair, _ := spec.Policy("fair")
	dir, _ := os.MkdirTemp("", "run")
	defer func() { _ = os.RemoveAll(dir) }()

	err := ppo.Train(context.Background(), ppo.Config{
		Setup: setup, Baselines: []ppo.Baseline{{Name: fair.Name, New: fair.New}},
		Dir: dir, Steps: 2000, Workers: 2, Options: ppo.DefaultOptions(),
	})
	_, loadErr := spec.Policy(filepath.Join(dir, ppo.BestFile))
	fmt.Println(err, loadErr)
	// Output: <nil> <nil>
}
