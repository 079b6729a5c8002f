package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/workload"
)

const hostileName = `</script><script>document.title="run"</script><img src=x>`

// smallSpec is three jobs that one executor runs in turn, with no delays.
func smallSpec(t *testing.T) catalog.Spec {
	stages := func(name string, seconds float64) []workload.Stage {
		return []workload.Stage{{Name: name, Tasks: 2, Duration: workload.Round(seconds)}}
	}
	w, err := workload.New([]*workload.Job{
		{Name: hostileName, Stages: stages("<b>scan</b>", 4)},
		{Name: "=1+1", Arrival: 1, Stages: stages("", 0.500001)},
		{Name: "plain, too", Arrival: 12 * workload.Second, Stages: stages("", 2)},
	})
	require.NoError(t, err)
	return catalog.Spec{Inline: w, Scenario: "trace", Set: map[string]string{"executors": "1", "move_delay": "0", "warmup_delay": "0"}}
}

func run(t *testing.T, r Request) string {
	r.Episodes, r.Workers, r.Seed = cmp.Or(r.Episodes, 2), cmp.Or(r.Workers, 2), 5
	var out strings.Builder
	require.NoError(t, r.Run(t.Context(), &out))
	return out.String()
}

func decode(t *testing.T, r Request) (object map[string]any) {
	r.JSON = true
	require.NoError(t, json.Unmarshal([]byte(run(t, r)), &object))
	return object
}

func read(t *testing.T, path string) string {
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(contents)
}

func TestJSONKeys(t *testing.T) {
	object := decode(t, Request{Spec: smallSpec(t), Policies: []string{"fifo"}})
	keys := func(object any) []string { return slices.Collect(maps.Keys(object.(map[string]any))) }
	require.ElementsMatch(t, strings.Fields("settings policies notes"), keys(object))
	require.ElementsMatch(t, strings.Fields(`name mean_jct mean_jct_ci95 p50_jct p95_jct p99_jct makespan utilization ratio ratio_ci95
		decisions tasks truncated mean_slowdown objective objective_ratio objective_ratio_ci95 measures`), keys(object["policies"].([]any)[0]))
	require.ElementsMatch(t, strings.Fields("env env_version workload holdout scenario jobs interval load machines machine set seed episodes"),
		keys(object["settings"]))
}

func TestJobsCSV(t *testing.T) {
	path := filepath.Join(t.TempDir(), "jobs.csv")
	run(t, Request{Spec: withSetting(smallSpec(t), "max_time", "13"), Policies: []string{"fifo"}, Episodes: 1, JobsCSV: path})
	require.Equal(t, `policy,seed,job,name,arrival,start,finish
fifo,5,0,"</script><script>document.title=""run""</script><img src=x>",0.000000,0.000000,8.000000
fifo,5,1,'=1+1,0.000001,8.000000,9.000002
fifo,5,2,"plain, too",12.000000,12.000000,
`, read(t, path))
}

func TestNoOutputDependsOnTheWorkers(t *testing.T) {
	outputs := func(workers int) []string {
		dir := t.TempDir()
		r := Request{
			Spec: catalog.Spec{Jobs: 3}, Policies: []string{"random", "srpt"}, Episodes: 30, Workers: workers, JSON: true,
			JobsCSV: filepath.Join(dir, "csv"), Report: filepath.Join(dir, "html"), Trace: filepath.Join(dir, "trace"),
		}
		return []string{run(t, r), read(t, r.JobsCSV), read(t, r.Report), read(t, r.Trace)}
	}
	require.Equal(t, outputs(1), outputs(3))
}

func TestASweepIsItsPoints(t *testing.T) {
	dir := t.TempDir()
	single := Request{Spec: catalog.Spec{Jobs: 4}, Policies: []string{"fair", "srpt"}}
	swept := single
	swept.Sweep, swept.Plots, swept.PlotFormat, swept.JobsCSV = "load=0.3, 0.6", dir, "svg", filepath.Join(dir, "csv")
	point := decode(t, swept)["points"].([]any)[1].(map[string]any)
	require.Equal(t, "0.6", point["value"])
	delete(point, "value")
	single.Spec.Load = 0.6
	require.Equal(t, decode(t, single), point)
	require.Contains(t, run(t, swept), "\nload = 0.6\n"+run(t, single))
	require.Regexp(t, `^policy,.*,finish,load\nfair,5,0,.*,0\.3\n`, read(t, swept.JobsCSV))
	require.Contains(t, read(t, filepath.Join(dir, "sweep.svg")), "Completion time by load")
}

func TestBadRequestsFailBeforePlaying(t *testing.T) {
	dir := t.TempDir()
	missing, input := filepath.Join(dir, "no", "page.html"), filepath.Join(dir, "jobs.json")
	require.NoError(t, os.WriteFile(input, []byte(`{"format": "dagym.workload/1", "jobs": [{"stages": [{"tasks": 1, "duration": 1}]}]}`), 0o644))
	// Playing would fail with another error.
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for want, r := range map[string]Request{
		"give a setting and its values":         {Sweep: "load"},
		"--sweep load=x: must be a number":      {Sweep: "load=0.5,x"},
		"--sweep jobs=1.5: must be a whole":     {Sweep: "jobs=1.5"},
		`unknown setting "colour"`:              {Sweep: "colour=1,2"},
		"--sweep executors=0: setting":          {Sweep: "executors=5,0"},
		"load is both set and swept":            {Sweep: "load=0.5", Spec: catalog.Spec{Load: 0.4}},
		"writing " + missing:                    {Report: missing},
		"writing " + dir:                        {Trace: dir},
		"is named for two outputs":              {Trace: missing, JobsCSV: missing},
		"is an input, and would be overwritten": {Trace: input, Spec: catalog.Spec{Workload: input}},
	} {
		r.Episodes, r.Workers, r.Policies = 1, 1, []string{"fair"}
		require.ErrorContains(t, r.Run(ended, io.Discard), want)
	}

	interrupted := Request{Episodes: 1, Workers: 1, JobsCSV: input}
	require.Equal(t, context.Canceled, interrupted.Run(ended, io.Discard))
	require.Contains(t, read(t, input), "dagym.workload/1")
	left, _ := os.ReadDir(dir)
	require.Len(t, left, 1)
}
