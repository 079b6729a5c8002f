package workload

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckWorksOutTheRest(t *testing.T) {
	job := &Job{Stages: []Stage{
		{Tasks: 2, Parents: []int32{2, 1, 2}, Durations: []Time{1, 4}},
		{Tasks: 3, Parents: []int32{2}, Duration: 10},
		{Tasks: 5, Waves: []Wave{{Executors: 8, First: []Time{9}}, {Executors: 2, Fresh: []Time{1}, Rest: []Time{2}}}},
	}}
	require.NoError(t, job.Check())
	assert.Equal(t, []int32{2, 1, 0}, job.Order())
	assert.Equal(t, []int32{1, 2}, job.Stages[0].Parents)
	assert.Equal(t, []int32{0, 1}, job.Stages[2].Children())
	assert.Equal(t, 2, job.Stages[2].Waves[0].Executors)
	assert.Equal(t, Time(3), job.Stages[0].Estimate())
	assert.Equal(t, Time(2*3+3*10+5*4), job.Work())
}

func TestCheckRefuses(t *testing.T) {
	one := []Time{1}
	for message, stages := range map[string][]Stage{
		"has no stages":                           nil,
		`stage 0 ("s"): tasks is 0`:               {{Name: "s"}},
		"stage 0: parent -1 does not exist":       {{Tasks: 1, Parents: []int32{-1}}},
		"stage 0: duration: -1 is not a time":     {{Tasks: 1, Duration: -Second}},
		"stage 0: has both duration and waves":    {{Tasks: 1, Duration: 1, Waves: []Wave{{Executors: 1, First: one}}}},
		"stage 0: waves: two are for 1 executors": {{Tasks: 1, Waves: []Wave{{Executors: 1, First: one}, {Executors: 1, First: one}}}},
		"stage 0: waves: the one for 1 executors": {{Tasks: 1, Waves: []Wave{{Executors: 1, Rest: one}}}},
		"stage 0: warmup: needs a list":           {{Tasks: 1, Warmup: &Warmup{Tasks: 1}}},
		"stage 0: warmup: delay is 1; it must be": {{Tasks: 1, Durations: one, Warmup: &Warmup{Tasks: 1, Delay: Second}}},
		"has more than 1e+12 seconds of work":     {{Tasks: 1000, Duration: MaxTime}},
		// Stage 0 hangs below the cycle and is not on it.
		"stage 1: is its own ancestor": {{Tasks: 1, Parents: []int32{1}}, {Tasks: 1, Parents: []int32{2}}, {Tasks: 1, Parents: []int32{1}}},
	} {
		_, err := New([]*Job{{Name: "j", Stages: stages}})
		assert.ErrorContains(t, err, `job 0 ("j"): `+message)
	}
}

func arriving(t *testing.T, arrivals ...Time) *Workload {
	var jobs []*Job
	for i, arrival := range arrivals {
		jobs = append(jobs, &Job{Name: strconv.Itoa(i), Arrival: arrival, Stages: []Stage{{Tasks: 1}}})
	}
	w, err := New(jobs)
	require.NoError(t, err)
	return w
}

func names(w *Workload) (names []string) {
	for _, job := range w.Jobs {
		names = append(names, job.Name)
	}
	return names
}

func TestNewKeepsTheOrderOfEqualArrivals(t *testing.T) {
	assert.Equal(t, []string{"1", "3", "0", "2"}, names(arriving(t, 5, 0, 5, 0)))
}

func TestScenarios(t *testing.T) {
	w := arriving(t, 3, 7)
	job, at := Scenario{Kind: Trace}.Arrival(w, 1, 1, 3)
	assert.Same(t, w.Jobs[1], job)
	assert.Equal(t, Time(7), at)

	const count = 10_000
	var last Time
	draws := map[*Job]int{}
	for i := range count {
		job, last = Scenario{Kind: Stream, Interval: 2 * Second}.Arrival(w, 1, i, last)
		require.Equal(t, i == 0, last == 0)
		inBatch, at := Scenario{Kind: Batch}.Arrival(w, 1, i, 0)
		require.Same(t, job, inBatch)
		require.Zero(t, at)
		draws[job]++
	}
	// Both bounds are five deviations wide.
	assert.InEpsilon(t, 2, last.Seconds()/count, 0.05)
	assert.InEpsilon(t, count/2, draws[w.Jobs[0]], 0.05)
}

func TestFromSeconds(t *testing.T) {
	for seconds, want := range map[float64]Time{0: 0, 0.0000004: 0, 0.0000006: 1, 1.001: 1_001_000, 1e10: MaxTime} {
		got, err := FromSeconds(seconds)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, seconds := range []float64{-1e-9, 2e10, math.NaN(), math.Inf(1)} {
		_, err := FromSeconds(seconds)
		assert.Error(t, err)
	}
}
