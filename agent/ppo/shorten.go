package ppo

import (
	"context"
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/numeric/rng"
)

// fewestJobs is the shortest episode that still sets jobs against each other.
const fewestJobs = 5

// shorten cuts the scenario to fewer jobs, until the policy plays an episode within so many rows.
// It returns that setup, and the last episode that it played. When the time for measuring is
// over, it settles for the jobs that had come by then.
func (t *trainer) shorten(ctx context.Context, policy agent.Policy, rows int64) (*env.Setup, tally, error) {
	ctx, cancel := t.within(ctx, measuringShare)
	defer cancel()
	for setup := t.setup; ; {
		played, err := measure(ctx, env.New(setup), policy, rng.EpisodeSeed(0, rng.Validation, 0), limits{rows: rows})
		late := outOfTime(ctx, err)
		if err != nil && !late {
			return nil, played, err
		}
		jobs := setup.Scenario().Jobs
		if played.cut == 0 || jobs <= fewestJobs {
			return setup, played, nil
		}
		if setup, err = withJobs(setup, max(fewestJobs, min(fittingJobs(played, rows), jobs*2/3))); err != nil || late {
			return setup, played, err
		}
	}
}

// fittingJobs bounds the jobs that can be played within so many rows, by an episode that was cut.
// Each job takes a decision or more, and in a batch each decision reads half of the jobs on average.
func fittingJobs(played tally, rows int64) int {
	least := float64(played.jobs) * float64(played.rows) / float64(2*max(1, played.decisions))
	return int(float64(played.jobs) * min(1, math.Sqrt(float64(rows)/max(1, least))))
}

func withJobs(setup *env.Setup, jobs int) (*env.Setup, error) {
	scenario := setup.Scenario()
	scenario.Jobs = jobs
	return setup.WithScenario(scenario)
}
