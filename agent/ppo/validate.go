package ppo

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/learner/player"
	"github.com/dagym/dagym/internal/numeric/parallel"
	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

const (
	// validationRows is the work that one validation aims at: a second or two of one core.
	validationRows     = 6_000_000
	leastValidations   = 4
	mostValidations    = 256
	rowsOfEachDecision = 16
	// An episode is given up once it costs this many times the worst baseline's, since a
	// policy that holds too often makes an episode very slow to play.
	hopeless = 4
)

// rowsOf measures the work of deciding, in rows of the network, as a clock that repeats.
func rowsOf(view *env.View) int64 {
	rows := rowsOfEachDecision + len(view.Jobs())
	for _, job := range view.Jobs() {
		rows += job.StagesLeft()
	}
	return int64(rows)
}

// validator scores policies on episodes that training and evaluation never play.
type validator struct {
	config *Config
	// limits has the cost at which each episode is given up, and divisor turns the total
	// cost into the objective's mean.
	limits  []float64
	divisor float64

	baselineScores []float64
	// These are of the best baseline.
	rows                int64
	meanJCT, costPerJob float64
	decisionsPerJob     float64
}

type tally struct {
	cost, jct       float64
	jobs, decisions int
	rows            int64
}

func newValidator(ctx context.Context, c *Config) (*validator, error) {
	v := &validator{config: c, limits: make([]float64, leastValidations)}
	probes, err := v.playAll(ctx, c.Baselines[len(c.Baselines)-1].New, false)
	if err != nil {
		return nil, err
	}
	budget := float64(validationRows)
	if c.Steps > 0 {
		// A short run is not to be spent on validating.
		budget = min(budget, 8*float64(c.Steps))
	}
	count := budget * leastValidations / float64(max(1, sum(probes).rows))
	v.limits = make([]float64, int(min(mostValidations, max(leastValidations, count))))

	best := tally{cost: math.Inf(1)}
	for _, baseline := range c.Baselines {
		tallies, err := v.playAll(ctx, baseline.New, false)
		if err != nil {
			return nil, err
		}
		for i, episode := range tallies {
			v.limits[i] = max(v.limits[i], hopeless*episode.cost)
		}
		total := sum(tallies)
		if v.divisor = float64(total.jobs); c.Setup.Objective() == env.Makespan {
			v.divisor = float64(len(tallies))
		}
		v.baselineScores = append(v.baselineScores, total.cost/v.divisor)
		if total.cost < best.cost {
			best = total
		}
	}
	if best.decisions == 0 || best.jct == 0 {
		return nil, errors.New("there is nothing to learn: these episodes offer no choice, or take no time")
	}
	jobs := float64(best.jobs)
	v.rows, v.meanJCT, v.costPerJob, v.decisionsPerJob = best.rows, best.jct/jobs, best.cost/jobs, float64(best.decisions)/jobs
	return v, nil
}

// score plays the policy's likeliest actions.
func (v *validator) score(ctx context.Context, policy *player.Binding) (float64, error) {
	tallies, err := v.playAll(ctx, func() agent.Policy { return policy.NewPlayer(false) }, true)
	return sum(tallies).cost / v.divisor, err
}

func (v *validator) playAll(ctx context.Context, newPolicy func() agent.Policy, limited bool) ([]tally, error) {
	tallies := make([]tally, len(v.limits))
	envs, policies := make([]*env.Env, v.config.Workers), make([]agent.Policy, v.config.Workers)
	return tallies, parallel.For(v.config.Workers, len(tallies), func(worker, i int) error {
		if envs[worker] == nil {
			envs[worker], policies[worker] = env.New(v.config.Setup), newPolicy()
		}
		e, policy := envs[worker], policies[worker]
		agent.Begin(e, policy, rng.EpisodeSeed(v.config.Options.Seed, rng.Validation, uint64(i)))
		cost, rows := 0.0, int64(0)
		for !e.Over() && (!limited || cost <= v.limits[i]) {
			rows += rowsOf(e.View())
			step, err := e.Step(policy.Act(e.View()))
			if err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
			cost -= step.Reward
		}
		result := e.Result()
		jobs := len(result.Jobs)
		tallies[i] = tally{result.Cost, result.MeanJCT() * float64(jobs), jobs, result.Decisions, rows}
		return nil
	})
}

func sum(tallies []tally) (total tally) {
	for _, t := range tallies {
		total = tally{total.cost + t.cost, total.jct + t.jct, total.jobs + t.jobs, total.decisions + t.decisions, total.rows + t.rows}
	}
	return total
}

const (
	// wholeStreamJobs is the longest default stream. Streams up to it are never shortened.
	wholeStreamJobs = 200
	// An episode of up to fewJobs may take a whole validation's work, since a cut would leave
	// little of its variety. A longer one gets only its share.
	fewJobs = 1000
)

// Shorten cuts a trace or a long stream to its first jobs, if an episode under the policy is too
// much work for a validation. Otherwise it returns the setup itself. Give the result
// as Config.Setup and the original in Config.Variants, so that training still draws on every job.
func Shorten(ctx context.Context, setup *env.Setup, policy agent.Policy) (*env.Setup, error) {
	s := setup.Scenario()
	if s.Kind == workload.Batch || s.Kind == workload.Stream && s.Jobs <= wholeStreamJobs {
		return setup, nil
	}
	const share = validationRows / leastValidations
	limit := int64(share)
	if s.Jobs <= fewJobs {
		limit = validationRows
	}
	for ; s.Jobs > leastEpisodeJobs; limit = share {
		arrived, ended, err := playUpTo(ctx, setup, policy, limit)
		if err != nil || ended {
			return setup, err
		}
		s.Jobs = max(leastEpisodeJobs, min(arrived, s.Jobs*2/3))
		if setup, err = setup.WithScenario(s); err != nil {
			return nil, err
		}
	}
	return setup, nil
}

// playUpTo plays an episode for at most so many rows, and counts the jobs that came in that time.
func playUpTo(ctx context.Context, setup *env.Setup, policy agent.Policy, rows int64) (arrived int, ended bool, err error) {
	e := env.New(setup)
	agent.Begin(e, policy, rng.EpisodeSeed(0, rng.Validation, 0))
	for !e.Over() && rows > 0 {
		jobs := e.View().Jobs()
		arrived = max(arrived, jobs[len(jobs)-1].ID()+1)
		rows -= rowsOf(e.View())
		if _, err := e.Step(policy.Act(e.View())); err != nil || ctx.Err() != nil {
			return 0, false, cmp.Or(err, ctx.Err())
		}
	}
	return arrived, e.Over(), nil
}
