package report

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

// runOf has an episode for each list of completion times in seconds.
func runOf(name string, episodes ...[]float64) Run {
	run := Run{Name: name}
	for i, seconds := range episodes {
		episode := Episode{Seed: uint64(7 + i), Decisions: 3, Tasks: 5, Measures: []env.Measure{{Name: "moves", Value: float64(i)}}}
		for _, s := range seconds {
			episode.Completions, episode.Cost = append(episode.Completions, workload.Round(s)), episode.Cost+s
		}
		run.Episodes = append(run.Episodes, episode)
	}
	return run
}

func compared(t *testing.T, runs ...Run) *Comparison {
	c, err := Compare(&Records{Runs: runs})
	require.NoError(t, err)
	return c
}

func TestScoresByHand(t *testing.T) {
	a := runOf("a", []float64{8, 12}, []float64{20, 20}, []float64{10, 50})
	b := runOf("b", []float64{9, 3}, []float64{9, 9}, []float64{12, 18})
	c, err := Compare(&Records{Runs: []Run{a, b}, Fair: &a})
	require.NoError(t, err)

	// The means are 10, 20, 30 and 6, 9, 15. With two degrees of freedom, t is 4.302653.
	first, second := c.Policies[0], c.Policies[1]
	for name, pair := range map[string][2]Figure{
		"mean": {first.MeanJCT, 20}, "margin": {first.MeanJCTCI95, 4.302653 * 10 / 1.7320508},
		"own ratio": {first.Ratio, 1}, "own ratio's margin": {first.RatioCI95, 0},
		"p50": {first.P50JCT, 16}, "p95": {first.P95JCT, 42.5}, "p99": {first.P99JCT, 48.5},
		"ratio": {second.Ratio, 0.5}, "ratio's margin": {second.RatioCI95, 4.302653 / 1.7320508 / 20},
		"objective": {second.Objective, 20}, "objective's ratio": {second.ObjectiveRatio, 0.5},
		"measure": {second.Measures["moves"], 1}, "unfairness": {second.Measures["unfairness"], 1},
	} {
		require.InDelta(t, float64(pair[1]), float64(pair[0]), 1e-5, name)
	}
	require.Equal(t, []int{9, 15, 7, 3}, []int{second.Decisions, second.Tasks, int(c.Settings.Seed), c.Settings.Episodes})
	require.Equal(t, []string{"b", "10.0 ± 11.4", "0.500 ± 0.124", "better"}, c.Tables()[0][2][:4])
	require.Equal(t, []string{"policy", "moves", "unfairness"}, c.Tables()[1][0])
}

func TestTheRatiosIntervalCoversTheTruth(t *testing.T) {
	const trials, truth = 2000, 0.9
	draws, covered := rng.New(1), 0
	for range trials {
		x, y := make([]float64, 10), make([]float64, 10)
		for i := range x {
			luck := 50 + 10*draws.Normal()
			x[i], y[i] = truth*luck+draws.Normal(), luck+draws.Normal()
		}
		if ratio, margin := pairedRatio(x, y); ratio-margin < truth && truth < ratio+margin {
			covered++
		}
	}
	require.InDelta(t, 0.95, float64(covered)/trials, 0.015)
}

func TestWhatIsUnknownIsNull(t *testing.T) {
	c := compared(t, runOf("a", []float64{0}), runOf("b", []float64{2}))
	encoded, err := json.Marshal(c)
	require.NoError(t, err)
	require.Contains(t, string(encoded), `"mean_jct":2,"mean_jct_ci95":null`)
	require.Contains(t, string(encoded), `"ratio":null,"ratio_ci95":null`)
	require.NotContains(t, c.String(), "NaN")
	require.Contains(t, c.String(), "One episode gives no interval")
}

func TestVerdicts(t *testing.T) {
	c := compared(t,
		runOf("first", []float64{10}, []float64{20}), runOf("better", []float64{5}, []float64{10}),
		runOf("worse", []float64{20}, []float64{40}), runOf("same", []float64{10}, []float64{20}),
		runOf("unclear", []float64{11}, []float64{15}))
	for _, row := range c.Tables()[0][2:] {
		require.Equal(t, row[0], row[3])
	}
}

func TestTheVerdictFollowsTheObjective(t *testing.T) {
	a, b := runOf("a", []float64{10}, []float64{20}), runOf("b", []float64{5}, []float64{10})
	b.Episodes[0].Cost, b.Episodes[1].Cost = 20, 40
	c, err := Compare(&Records{Settings: Settings{Set: map[string]string{"objective": "makespan"}}, Runs: []Run{a, b}})
	require.NoError(t, err)
	require.Equal(t, []string{"ratio", "makespan ratio", "verdict"}, c.Tables()[0][0][2:5])
	require.Equal(t, []string{"0.500 ± 0.000", "2.000 ± 0.000", "worse"}, c.Tables()[0][2][2:5])
}

func TestUnpairedRunsAreRefused(t *testing.T) {
	one := []float64{1}
	for want, spoil := range map[string]func(*Run){
		"b has 1 episode, but a has 2":                     func(r *Run) { r.Episodes = r.Episodes[:1] },
		"episode 1 has seed 99 under b, but 8 under a":     func(r *Run) { r.Episodes[1].Seed = 99 },
		"episode 0 of b has the measures of another model": func(r *Run) { r.Episodes[0].Measures = nil },
	} {
		a, b := runOf("a", one, one), runOf("b", one, one)
		spoil(&b)
		_, err := Compare(&Records{Runs: []Run{a, b}})
		require.EqualError(t, err, want)
		_, err = Compare(&Records{Runs: []Run{a}, Fair: &b})
		require.EqualError(t, err, want)
	}
	_, err := Compare(&Records{})
	require.Error(t, err)
}
