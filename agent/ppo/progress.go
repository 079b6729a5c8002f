package ppo

import "time"

// Progress describes one iteration.
type Progress struct {
	Iteration int
	// Steps counts the decisions played for training, and Done the share of the budget used.
	Steps   int64
	Done    float64
	Elapsed time.Duration
	// Trained is false if only a validation was left to do. The figures below are then 0.
	Trained bool
	// Teacher names the policy that this iteration imitated. Evolved says that it ran the evolution
	// strategy, which has only MeanJCT of the figures below. With neither, it ran PPO.
	Teacher string
	Evolved bool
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
	// Score is the objective's mean: for a job, or under makespan for an episode.
	Score float64
	// Baselines are the strongest rules, tuned.
	Baselines []Baseline
	// Best says that this policy becomes the run's best.
	Best bool
	// Jobs is the length of an episode. It is below the scenario's if that takes too long to play.
	Jobs int
}

// Baseline is a rule, named with its settings, and its score on the validation episodes.
type Baseline struct {
	Name  string
	Score float64
}

// Result is what a run has found out about its scenario.
type Result struct {
	// Baselines names the strongest rules, with their settings.
	Baselines []string
	// QuickJobs is how many of the scenario's jobs the network plays in a few seconds.
	QuickJobs int
	// Validated is false if the time ran out before any validation had ended. BestFile then
	// holds the last weights.
	Validated bool
}
