package spark_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/internal/file/sharedtest"
	"github.com/dagym/dagym/workload"
)

var tpchJobs *workload.Workload

func tpch(t testing.TB) *workload.Workload {
	t.Helper()
	if path := sharedtest.Shared(t, "data", "tpch"); tpchJobs == nil {
		spec, err := catalog.Spec{Workload: path}.Preload()
		require.NoError(t, err)
		tpchJobs = spec.Inline
	}
	return tpchJobs
}

func TestTPCHEpisodesMatchDecimaSim(t *testing.T) {
	type episode struct {
		Scenario string
		Arrivals []float64
		Jobs     []string
		MeanJCT  float64 `json:"fair_mean_jct"`
	}
	byName := map[string]*workload.Job{}
	for _, job := range tpch(t).Jobs {
		byName[job.Name] = job
	}
	lines, err := os.ReadFile(sharedtest.Shared(t, "vectors", "tpch-episodes.jsonl"))
	require.NoError(t, err)
	want, got := map[string]float64{}, map[string]float64{}
	for seed, recorded := range readLines[episode](t, bytes.NewReader(lines)) {
		jobs := make([]*workload.Job, len(recorded.Jobs))
		for i, name := range recorded.Jobs {
			job := *byName[name]
			job.Arrival, jobs[i] = workload.Round(recorded.Arrivals[i]), &job
		}
		w, err := workload.New(jobs)
		require.NoError(t, err)
		want[recorded.Scenario] += recorded.MeanJCT
		got[recorded.Scenario] += play(t, open(t, catalog.Spec{Inline: w, Scenario: "trace", Set: set{"interpolation": "decima"}}), "fair", uint64(seed)).MeanJCT()
	}
	for _, scenario := range []string{"stream", "batch"} {
		t.Logf("%s: %.4f of decima-sim's mean", scenario, got[scenario]/want[scenario])
		assert.InEpsilon(t, want[scenario], got[scenario], 0.01, scenario)
	}
}

// The expected ratios come from an independent implementation of the same rules.
func TestTPCHBaselineRatios(t *testing.T) {
	for _, row := range []struct {
		spec     catalog.Spec
		episodes uint64
		ratios   map[string]float64
	}{
		{catalog.Spec{Interval: 25}, 40, map[string]float64{"weighted-fair": 0.90, "srpt": 0.85}},
		{catalog.Spec{Interval: 20}, 40, map[string]float64{"weighted-fair": 0.89, "srpt": 0.81}},
		{catalog.Spec{Scenario: "batch"}, 200, map[string]float64{"weighted-fair:alpha=-1": 0.90, "srpt": 0.80}},
	} {
		row.spec.Inline, row.spec.Set = tpch(t), set{"interpolation": "decima"}
		e := open(t, row.spec)
		mean := func(name string) (total float64) {
			for i := range row.episodes {
				total += play(t, e, name, 1000+i).MeanJCT()
			}
			return total / float64(row.episodes)
		}
		fair := mean("fair")
		for name, want := range row.ratios {
			got := mean(name)
			t.Logf("%+v: fair %.1f s, %s %.1f s, ratio %.3f", e.Setup().Scenario(), fair, name, got, got/fair)
			assert.InDelta(t, want, got/fair, 0.02, name)
		}
	}
}
