package ppo

import (
	"context"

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
		if setup, err = withJobs(setup, max(fewestJobs, min(played.jobs, jobs*2/3))); err != nil || late {
			return setup, played, err
		}
	}
}

func withJobs(setup *env.Setup, jobs int) (*env.Setup, error) {
	scenario := setup.Scenario()
	scenario.Jobs = jobs
	return setup.WithScenario(scenario)
}
