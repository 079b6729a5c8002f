package ppo

import (
	"errors"
	"fmt"
	"time"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/learner/network"
)

// Config says what to train on, for how long, and where the files go.
type Config struct {
	// Setup is the scenario that the policy is for. Validation plays it.
	Setup *env.Setup
	// Variants are the setups that training draws its episodes from, if not Setup alone.
	Variants []*env.Setup
	// Baselines are compared on the validation episodes. The best of them sets the horizon.
	Baselines []Baseline
	// Teacher, if not nil, is imitated for the first Options.ImitateSteps decisions.
	Teacher func() agent.Policy
	// Init, if not empty, is a checkpoint to start from. It fixes the network's shape.
	Init []byte

	// Dir gets best.safetensors and last.safetensors. If it holds a last.safetensors,
	// training goes on from there.
	Dir string
	// Exactly one of Steps and Time is the budget of the whole run, earlier parts included.
	Steps int64
	Time  time.Duration
	// Workers has no effect on the weights.
	Workers int
	Options Options
	// Settings are recorded in the checkpoints, to say what they were trained on.
	Settings map[string]string

	// Report, if not nil, is called after each iteration, before any file is written for it.
	Report func(Progress) error
}

// Baseline is a named policy to compare with.
type Baseline struct {
	Name string
	New  func() agent.Policy
}

// Options are the settings of the algorithm. Start from DefaultOptions.
type Options struct {
	Seed uint64
	// Backend is "native", or "gorgonia" in a build with that tag.
	Backend  string
	Width    int
	Messages bool
	// NoHold makes a new network one that never holds.
	NoHold bool

	// Batch is about the number of decisions in an iteration, and Replicas the number of times
	// that each arrival sequence is played in it.
	Batch, Replicas int
	// EpisodeJobs is the length of a training stream. At 0 it follows the workload.
	EpisodeJobs int
	// Horizon, in seconds, discounts a cost at t from now by exp(-t/Horizon), and Lookahead is
	// how soon the critic's estimate replaces what was observed, by the run's end.
	// At 0 they follow the workload.
	Horizon, Lookahead float64

	Epochs, Minibatch     int
	LearningRate, Entropy float64
	ImitateSteps          int64
}

// DefaultOptions are the settings that docs/training.md describes.
func DefaultOptions() Options {
	return Options{
		Backend: "native", Width: network.DefaultWidth, Messages: true,
		Batch: 24576, Replicas: 4, Epochs: 1, Minibatch: 1536,
		LearningRate: 0.003, Entropy: 0.01, ImitateSteps: 500_000,
	}
}

// Check refuses settings that cannot train.
func (c *Config) Check() error {
	o := c.Options
	for _, rule := range []struct {
		name               string
		value, least, most float64
	}{
		{"workers", float64(c.Workers), 1, 4096},
		{"batch", float64(o.Batch), 1, 1 << 22},
		{"replicas", float64(o.Replicas), 2, 64},
		{"episode-jobs", float64(o.EpisodeJobs), 0, env.MaxJobs},
		{"horizon", o.Horizon, 0, 1e12},
		{"lookahead", o.Lookahead, 0, 1e12},
		{"epochs", float64(o.Epochs), 1, 100},
		{"minibatch", float64(o.Minibatch), 1, 1 << 22},
		{"learning-rate", o.LearningRate, 1e-9, 1e30},
		{"entropy", o.Entropy, 0, 10},
		{"imitate-steps", float64(o.ImitateSteps), 0, 1e15},
	} {
		if !(rule.value >= rule.least && rule.value <= rule.most) {
			return fmt.Errorf("%s is %g; it must be from %g to %g", rule.name, rule.value, rule.least, rule.most)
		}
	}
	switch {
	case c.Steps < 0 || c.Time < 0 || (c.Steps > 0) == (c.Time > 0):
		return errors.New("give either steps or time, above 0")
	case c.Setup == nil || len(c.Baselines) == 0 || c.Dir == "":
		return errors.New("training needs a setup, a baseline and a folder")
	}
	if _, err := newBackend(o.Backend); err != nil {
		return err
	}
	return errors.Join(o.architecture().Check(), checkSignal(c.Setup))
}

// checkSignal refuses limits under which the cost no longer tells good from bad.
func checkSignal(setup *env.Setup) error {
	maxTime, maxSteps := setup.Limits()
	switch {
	case maxTime > 0 && setup.Objective() == env.Makespan:
		return errors.New("objective=makespan with max_time cancels the signal: every episode that reaches the limit costs the same")
	case maxSteps > 0:
		return errors.New("max_steps spoils the signal: a policy would learn to use up its decisions before time passes; use max_time or fewer jobs")
	}
	return nil
}

// Progress describes one iteration.
type Progress struct {
	Iteration int
	// Steps counts the decisions played for training, and Done the share of the budget used.
	Steps   int64
	Done    float64
	Elapsed time.Duration
	// Trained is false if only a validation was left to do. The figures below are then 0.
	Trained bool
	// MeanJCT is that of the iteration's episodes, which are short and drawn with noise.
	MeanJCT                                            float64
	Entropy, ApproxKL, ClipFraction, ExplainedVariance float64
	// The time that each phase of this iteration took.
	Rollout, Advantages, Update, Validate time.Duration
	// Validation is nil in most iterations.
	Validation *Validation
}

// Validation compares the policy with the baselines on the validation episodes.
type Validation struct {
	// Score is the objective's mean: seconds for a job (jct), for an episode (makespan), or
	// slowdown for a job. Baselines has the same for each of Config.Baselines.
	Score     float64
	Baselines []float64
	// Best says that no earlier policy of this run scored as well.
	Best bool
}

func (o *Options) architecture() network.Architecture {
	a := network.DefaultArchitecture()
	if a.Width = o.Width; !o.Messages {
		a.Messages = network.None
	}
	return a
}
