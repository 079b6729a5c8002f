package tune

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/numeric/parallel"
	"github.com/dagym/dagym/internal/numeric/rng"
)

const (
	// workPerSetting is the effort for each setting, in tasks. A decision counts as several.
	workPerSetting, tasksPerDecision = 100_000_000, 10
	// The effort for each setting stays within these numbers of episodes.
	fewestEpisodes, mostEpisodes = 120, 1500

	population, generations = 12, 16
)

// Baseline tunes the settings that are not fixed, and returns the baseline's name with all its
// settings, in the form that the catalog reads.
func Baseline(ctx context.Context, setup *env.Setup, baseline agent.Baseline, fixed map[string]string, workers int) (string, error) {
	values, err := baseline.Values(fixed)
	if err != nil {
		return "", err
	}
	t := &tuner{setup: setup, baseline: baseline, envs: make([]*env.Env, max(1, workers))}
	t.space = space{params: baseline.Params, start: values}
	for i, param := range baseline.Params {
		if _, given := fixed[param.Name]; !given && param.Min < param.Max {
			t.free = append(t.free, i)
		}
	}
	if len(t.free) > 0 {
		if values, err = t.search(ctx); err != nil {
			return "", err
		}
	}
	name := baseline.Name
	for i, param := range baseline.Params {
		name += ":" + param.Name + "=" + strconv.FormatFloat(values[i], 'f', -1, 64)
	}
	return name, nil
}

type tuner struct {
	space
	setup    *env.Setup
	baseline agent.Baseline
	envs     []*env.Env // by worker
	seeds    uint64     // how many have been used
}

// runner is a candidate and its total cost over the episodes of a race.
type runner struct {
	at     point
	values []float64
	cost   float64
}

func (t *tuner) search(ctx context.Context) ([]float64, error) {
	budget, err := t.budget()
	if err != nil {
		return nil, err
	}
	surveyed, err := t.race(ctx, t.runners(t.survey(min(budget/12, 40*len(t.free)))), budget/4)
	if err != nil {
		return nil, err
	}
	strategy := newStrategy(surveyed.at)
	finalists := []point{surveyed.at}
	for generation := range generations {
		runners := t.runners(strategy.generation(population))
		// Differences shrink as the search closes in, and take more episodes to see.
		episodes := max(1, budget*(generation+generations/2)/(2*population*generations*generations))
		if err := t.heat(ctx, runners, episodes); err != nil {
			return nil, err
		}
		var best []point
		for _, r := range runners[:population/3] {
			best = append(best, r.at)
		}
		strategy.learn(best)
		if left := generations - 1 - generation; left == 0 || left == 2 || left == 5 {
			finalists = append(finalists, strategy.centre)
		}
	}
	// The defaults go first, so that they win a tie.
	last := append([]runner{{values: t.start}}, t.runners(finalists)...)
	err = t.heat(ctx, last, max(8, budget/4/len(last)))
	return last[0].values, err
}

// budget is the number of episodes to spend.
func (t *tuner) budget() (int, error) {
	result, err := agent.Play(env.New(t.setup), t.baseline.New(t.start), rng.EpisodeSeed(0, rng.Tuning, 0))
	work := 1 + result.Tasks + tasksPerDecision*result.Decisions
	return len(t.free) * min(max(workPerSetting/work, fewestEpisodes), mostEpisodes), err
}

func (t *tuner) runners(points []point) []runner {
	runners := make([]runner, len(points))
	for i, at := range points {
		runners[i] = runner{at: at, values: t.values(at)}
	}
	return runners
}

// race drops the worse runners in heats, so that the closest ones play the most episodes.
func (t *tuner) race(ctx context.Context, runners []runner, budget int) (runner, error) {
	const heats = 3
	for range heats {
		if err := t.heat(ctx, runners, max(1, budget/heats/len(runners))); err != nil {
			return runner{}, err
		}
		runners = runners[:min(len(runners), max(2, len(runners)/4))]
	}
	return runners[0], nil
}

// heat plays every runner on the same fresh episodes, and sorts them by their total cost.
func (t *tuner) heat(ctx context.Context, runners []runner, episodes int) error {
	costs := make([]float64, len(runners)*episodes)
	err := parallel.For(len(t.envs), len(costs), func(w, i int) error {
		if t.envs[w] == nil {
			t.envs[w] = env.New(t.setup)
		}
		seed := rng.EpisodeSeed(0, rng.Tuning, t.seeds+uint64(i%episodes))
		result, err := agent.Play(t.envs[w], t.baseline.New(runners[i/episodes].values), seed)
		costs[i] = result.Cost
		return cmp.Or(err, ctx.Err())
	})
	t.seeds += uint64(episodes)
	for i, cost := range costs {
		runners[i/episodes].cost += cost
	}
	slices.SortStableFunc(runners, func(a, b runner) int { return cmp.Compare(a.cost, b.cost) })
	return err
}
