package env

import (
	"github.com/dagym/dagym/internal/numeric/portable"
	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

// What schedulers are told of durations. None of it changes what happens.
const (
	exact  = "exact"
	noisy  = "noisy"
	hidden = "hidden"
)

// HidesDurations reports whether schedulers know nothing of a stage's durations beforehand.
// A simulator must then show no feature of them. Otherwise it may show their shape, as
// ratios to the true estimate, and must take their size from Stage.Estimate alone.
func (c *Core) HidesDurations() bool { return c.setup.estimates == hidden }

func (c *Core) firstEstimate(job *Job, stage int) Time {
	truth := c.setup.estimate(job.spec, stage)
	switch c.setup.estimates {
	case noisy:
		random := rng.New(rng.Mix(rng.Key(c.seed, rng.Estimates), uint64(job.id)<<32|uint64(stage)))
		factor := portable.Exp(c.setup.noise * random.Normal())
		guess := workload.Round(min(truth.Seconds()*factor, workload.MaxTime.Seconds()))
		return min(guess, max(truth, job.longestGuess(job.spec.Stages[stage].Tasks)))
	case hidden:
		return min(c.setup.meanTask, job.longestGuess(job.spec.Stages[stage].Tasks))
	}
	return truth
}

// learn replaces a hidden estimate by the mean of the stage's finished tasks.
func (j *Job) learn(s *Stage, took Time) {
	s.spent += took
	change := min(s.spent/Time(s.Tasks()-s.Left()), j.longestGuess(s.Tasks())) - s.estimate
	s.estimate += change
	j.work += change * Time(s.tasks)
	j.workLeft += change * Time(s.Left())
}

// longestGuess bounds a stage's wrong estimate, so that the job's work still fits in a Time.
func (j *Job) longestGuess(tasks int) Time { return workload.Never / 2 / Time(len(j.stages)*tasks) }
