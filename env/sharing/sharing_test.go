package sharing_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/file/sharedtest"
	"github.com/dagym/dagym/workload"
)

func rigid(procs int, duration env.Time) *workload.Job {
	return &workload.Job{Procs: procs, Stages: []workload.Stage{{Tasks: procs, Duration: duration}}}
}

func play(t *testing.T, spec catalog.Spec, name string) env.Result {
	e, policy := open(t, spec, name)
	result, err := agent.Play(e, policy, 0)
	require.NoError(t, err)
	return result
}

func TestRefusalsNameTheLine(t *testing.T) {
	for line, want := range map[string]string{
		"mg-17,16,0,0":  `("line 2"): unknown program "mg-17": the profiles have bfs-16,`,
		"mg-16,29,0,0":  `("line 2"): its 29 processes do not divide evenly over 2 nodes; 30 would`,
		"mg-16,280,0,0": `("line 2"): can never fit: its 280 processes need 10 nodes, and the cluster has 8; set nodes=10`,
	} {
		_, err := traceSpec(t, []string{"ep-16,16,5,0", line}).Open()
		require.ErrorContains(t, err, want)
	}
	_, err := jobsSpec(t, []*workload.Job{{Stages: []workload.Stage{{Tasks: 1}, {Tasks: 1}}}}).Open()
	require.ErrorContains(t, err, "job 0: has 2 stages")
	_, err = jobsSpec(t, []*workload.Job{rigid(1, 0)}).Open()
	require.ErrorContains(t, err, "no job has a program or a duration")
	_, err = jobsSpec(t, []*workload.Job{rigid(1, 1)}, "mix", "mg-16*0").Open()
	require.ErrorContains(t, err, "a weight is a whole number")
}

func TestJobsWithNoProgramAreAdapted(t *testing.T) {
	spec := jobsSpec(t, []*workload.Job{rigid(29, 10e6), rigid(4, 0), rigid(56, 20e6)}, "mode", "ce", "mix", "EP-16")
	setup, err := spec.Open()
	require.NoError(t, err)
	require.Equal(t, map[string]int{"jobs of no duration": 1}, setup.Workload().Skipped)
	require.Equal(t, map[string]int{
		"jobs given a program from the mix: EP-16":                        2,
		"jobs whose processes were rounded up to divide over their nodes": 1,
	}, setup.Workload().Notes)
	require.Equal(t, 29, spec.Inline.Jobs[0].Procs, "the input is left alone")
	result := play(t, spec, "ce")
	require.Equal(t, "ep-16", result.Jobs[0].Job.Program)
	require.Equal(t, 30, result.Jobs[0].Job.Procs)
	require.Equal(t, 15.0, result.MeanJCT())
}

func TestMixFollowsItsWeights(t *testing.T) {
	jobs, counts := make([]*workload.Job, 2000), map[string]int{}
	for i := range jobs {
		jobs[i] = rigid(1, 1)
	}
	setup, err := jobsSpec(t, jobs, "mix", "mg-16*3 + ep-16").Open()
	require.NoError(t, err)
	for _, job := range setup.Workload().Jobs {
		counts[job.Program]++
	}
	require.Len(t, counts, 2)
	require.InDelta(t, 1500, counts["mg-16"], 60)
}

func TestOwnProfiles(t *testing.T) {
	contents, err := os.ReadFile("profiles.json")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "own.json")
	own := strings.NewReplacer("mg-16", "solver", "97.86", "50").Replace(string(contents))
	require.NoError(t, os.WriteFile(path, []byte(own), 0o600))
	require.Equal(t, 50.0, play(t, traceSpec(t, []string{"Solver,8,0,0"}, "profiles", path, "mode", "ce"), "ce").MeanJCT())
}

func TestShortestFirstPassesALongerJob(t *testing.T) {
	spec := traceSpec(t, []string{"hc-28,28,0,100", "hc-28,28,0,10"}, "nodes", 1, "alpha", 1)
	require.Equal(t, 105.0, play(t, spec, "ss").MeanJCT())
	require.Equal(t, 60.0, play(t, spec, "ss-sjf").MeanJCT())
}

func TestCompactDoesNotSpreadWhileItFits(t *testing.T) {
	spec := traceSpec(t, []string{"mg-16,16,0,0"})
	require.Equal(t, 68.190430, play(t, spec, "ss").MeanJCT())
	require.Equal(t, 105.225806, play(t, spec, "ss-compact").MeanJCT())
}

func TestIllegalActionsNameTheRule(t *testing.T) {
	e, _ := open(t, traceSpec(t, []string{"ep-16,6,0,0", "gan-16,4,0,0", "ep-16,4,0,0"}, "nodes", 2), "ss")
	e.Reset(0)
	refuse := func(action env.Action, want string) {
		_, err := e.Step(action)
		require.ErrorIs(t, err, env.ErrIllegal)
		require.ErrorContains(t, err, want)
	}
	refuse(env.Action{Hold: true}, "holding is not allowed")
	refuse(env.Action{Job: 0, Option: 3}, "no scale 3")
	refuse(env.Action{Job: 0, Option: 4}, "do not divide")
	refuse(env.Action{Job: 1, Option: 2}, "cannot spread")
	refuse(env.Action{Job: 2, Option: 4}, "does not fit")
	_, err := e.Step(env.Action{Job: 0, Option: 2})
	require.NoError(t, err)
	refuse(env.Action{Job: 0, Option: 1}, "already running")
}

func TestTruncatedMeasuresStopAtTheLimit(t *testing.T) {
	result := play(t, traceSpec(t, []string{"hc-28,28,0,7200", "hc-28,28,0,10"}, "nodes", 1, "mode", "ce", "max_time", 3600), "ce")
	require.Equal(t, []env.Measure{
		{Name: "makespan_h", Value: 1}, {Name: "occupancy_pct", Value: 100}, {Name: "used_core_h", Value: 28}, {Name: "bubble_core_h"},
		{Name: "mean_wait_s", Value: 1800}, {Name: "mean_run_s", Value: 1800}, {Name: "mean_turnaround_s", Value: 3600},
	}, result.Measures)
}

func TestALoadGivesEveryModeTheSameArrivals(t *testing.T) {
	intervals := map[env.Time]bool{}
	for _, mode := range []string{"ce", "cs", "ss"} {
		setup, err := catalog.Spec{Env: "sharing", Load: 0.5, Set: map[string]string{"mode": mode}}.Open()
		require.NoError(t, err)
		intervals[setup.Scenario().Interval] = true
	}
	require.Len(t, intervals, 1)
}

func TestOptionFeatures(t *testing.T) {
	e, _ := open(t, traceSpec(t, []string{"mg-16,16,0,0"}, "nodes", 2), "ss")
	e.Reset(0)
	view, columns := e.View(), features.Columns(e.Setup().Model()).Option
	require.Equal(t, []int32{1, 2}, view.OptionIDs(view.Candidates()[0]))
	require.Equal(t, 1, view.Candidates()[0].Default)
	row := make([]float32, len(columns))
	view.OptionFeatures(view.Candidates()[0], []int32{2}, env.Table{Data: row, Stride: len(row), Width: len(row)})
	want := map[string]float64{
		"nodes": 1, "cores": 8. / 28, "ways": 0.15, "bandwidth": 0.625, "run_time": 76.664191, "run_ratio": 76.664191 / 105.225806,
		"fitting_nodes": 1, "empty_nodes": 1, "default": 1, "fastest": 1, "over_fastest": 76.664191 / 68.190430,
		"ways_share": 0.15, "bandwidth_share": 0.625,
	}
	for i, column := range columns {
		require.InDelta(t, want[column.Name], row[i], 1e-4, column.Name)
	}
}

func TestRealLogs(t *testing.T) {
	paths, err := filepath.Glob(sharedtest.Shared(t, "data", "traces", "swf", "*.swf"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		result := play(t, catalog.Spec{Env: "sharing", Workload: path, Scenario: "trace", Set: map[string]string{"nodes": "64"}}, "ss")
		require.False(t, result.Truncated, path)
		require.Len(t, result.Jobs, result.Tasks, path)
	}
}
