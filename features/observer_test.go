package features_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/workload"
)

// diamond is stage 0 before 1 and 2, and both before 3. Their work is 2, 12, 5 and 7 s.
func diamond() *workload.Job {
	stage := func(tasks int, seconds workload.Time, parents ...int32) workload.Stage {
		return workload.Stage{Tasks: tasks, Duration: seconds * workload.Second, Parents: parents}
	}
	return &workload.Job{Stages: []workload.Stage{stage(2, 1), stage(6, 2, 0), stage(1, 5, 0), stage(1, 7, 1, 2)}}
}

func begin(t *testing.T, jobs ...*workload.Job) *env.Env { return beginUntil(t, "0", jobs...) }

func beginUntil(t *testing.T, maxTime string, jobs ...*workload.Job) *env.Env {
	set := map[string]string{"executors": "2", "move_delay": "0", "warmup_delay": "0", "max_time": maxTime}
	w, err := workload.New(jobs)
	require.NoError(t, err)
	setup, err := catalog.Spec{Inline: w, Scenario: "trace", Set: set}.Open()
	require.NoError(t, err)
	e := env.New(setup)
	e.Reset(0)
	return e
}

// plain returns a column in its own unit, for a time scale of one second.
func plain(rows []float32, columns []env.Column, name string) (values []float64) {
	at := slices.IndexFunc(columns, func(c env.Column) bool { return c.Name == name })
	for row := range slices.Chunk(rows, len(columns)) {
		value := float64(row[at])
		if unit := columns[at].Unit; unit == env.Seconds || unit == env.Count {
			value = math.Expm1(value)
		}
		values = append(values, value)
	}
	return values
}

func observe(e *env.Env) (*features.Observation, env.Columns) {
	var obs features.Observation
	features.NewObserver(e.View().Model(), workload.Second).Observe(e.View(), &obs)
	return &obs, features.Columns(e.View().Model())
}

func TestDiamondByHand(t *testing.T) {
	obs, columns := observe(begin(t, diamond()))
	for name, want := range map[string][]float64{
		"frontier":           {1, 0, 0, 0},
		"candidate":          {1, 0, 0, 0},
		"tasks_left":         {2, 6, 1, 1},
		"estimate":           {1, 2, 5, 7},
		"work_left":          {2, 12, 5, 7},
		"descendant_work":    {24, 7, 7, 0},   // stage 3 counts once, though two paths lead to it
		"critical_path_work": {21, 19, 12, 7}, // through stage 1
		"critical_path_time": {13, 9, 12, 7},  // through stage 2
		"critical_share":     {21. / 26, 19. / 26, 12. / 26, 7. / 26},
	} {
		require.InDeltaSlice(t, want, plain(obs.Stages, columns.Stage, name), 1e-3, name)
	}
	require.Equal(t, []int32{0, 0, 1, 2}, obs.Parents)
	require.Equal(t, []int32{1, 2, 3, 3}, obs.Children)
	require.Equal(t, []int32{2, 1, 1, 0}, obs.Levels)
	require.Equal(t, []int32{2}, obs.OptionCounts)
}

func TestFinishedStagesLeaveTheGraph(t *testing.T) {
	e := begin(t, diamond())
	_, err := e.Step(env.Action{Job: 0, Stage: 0, Option: 2})
	require.NoError(t, err)
	_, err = e.Step(env.Action{Job: 0, Stage: 1, Option: 1})
	require.NoError(t, err)
	for !e.View().Job(0).Stage(0).Finished() {
		_, err = e.Step(env.Action{Hold: true})
		require.NoError(t, err)
	}
	obs, columns := observe(e)
	require.Equal(t, []int32{1, 2, 3}, obs.StageIDs)
	require.Equal(t, []int32{0, 1}, obs.Parents)
	require.Equal(t, []int32{2, 2}, obs.Children)
	require.Equal(t, []float64{1, 1, 0}, plain(obs.Stages, columns.Stage, "frontier"))
}

func TestJobsAreRankedByWorkLeft(t *testing.T) {
	small := &workload.Job{Stages: []workload.Stage{{Tasks: 3, Duration: workload.Second}}}
	obs, columns := observe(begin(t, diamond(), small, diamond()))
	require.InDeltaSlice(t, []float64{1, 0, 2}, plain(obs.Jobs, columns.Job, "rank"), 1e-3)
	require.InDeltaSlice(t, []float64{3, 0, 29}, plain(obs.Jobs, columns.Job, "work_ahead"), 1e-3)
	require.InDeltaSlice(t, []float64{55}, plain(obs.Global, columns.Global, "work_left"), 1e-3)
	require.Equal(t, []int32{0, 0, 0, 0, 1, 2, 2, 2, 2}, obs.StageJob)
	require.Equal(t, []int32{0, 4, 5}, obs.Candidates)
}

func ExampleObserver_Observe() {
	w, _ := workload.New([]*workload.Job{diamond()})
	setup, _ := catalog.Spec{Inline: w, Scenario: "trace"}.Open()
	e := env.New(setup)
	e.Reset(0)

	var obs features.Observation
	features.NewObserver(setup.Model(), setup.TimeScale()).Observe(e.View(), &obs)
	fmt.Println("edges:", obs.Parents, obs.Children, "candidates:", obs.Candidates)
	// Output: edges: [0 0 1 2] [1 2 3 3] candidates: [0]
}

func TestTruncatedEpisodeKeepsTheModelsColumns(t *testing.T) {
	for _, entry := range catalog.Models() {
		for _, limit := range []string{"max_steps", "max_time"} {
			whole, err := catalog.Spec{Env: entry.Model.Name, Scenario: "batch", Jobs: 60}.Open()
			require.NoError(t, err)
			value := map[string]string{"max_steps": "7", "max_time": fmt.Sprint(whole.TimeScale().Seconds() / 2)}[limit]
			setup, err := catalog.Spec{Env: entry.Model.Name, Scenario: "batch", Jobs: 60, Set: map[string]string{limit: value}}.Open()
			require.NoError(t, err)
			e := env.New(setup)
			result, err := agent.Play(e, agent.Random().New(nil), 1)
			require.NoError(t, err)
			require.True(t, result.Truncated)

			obs, _ := observe(e)
			own := obs.Global[len(obs.Global)-len(entry.Model.Columns.Global):]
			require.Empty(t, obs.Candidates)
			require.True(t, slices.ContainsFunc(own, func(v float32) bool { return v != 0 }), "%s, %s", entry.Model.Name, limit)
		}
	}
}

// Two executors serve a job of 4 tasks of 10 s, and a second job comes after 4 s with 1 task of
// 6 s, a weight of 3, and 5 s until its deadline. The episode is cut a second later.
func TestWeightsDeadlinesAndAgesByHand(t *testing.T) {
	const s = workload.Second
	e := beginUntil(t, "5",
		&workload.Job{Deadline: 34 * s, Stages: []workload.Stage{{Tasks: 4, Duration: 10 * s}}},
		&workload.Job{Arrival: 4 * s, Weight: 3, Deadline: 5 * s, Stages: []workload.Stage{{Tasks: 1, Duration: 6 * s}}})
	_, err := e.Step(env.Action{Option: 2})
	require.NoError(t, err)
	require.Equal(t, 5*s, e.View().Now())
	obs, columns := observe(e)
	check := func(rows []float32, columns []env.Column, wants map[string][]float64) {
		for name, want := range wants {
			require.InDeltaSlice(t, want, plain(rows, columns, name), 1e-3, name)
		}
	}
	check(obs.Stages, columns.Stage, map[string][]float64{
		"running_age": {5, 0}, "overrun": {0.5, 0}, "waves": {1, 0.5}, "evidence": {0, 0}, "spread": {0, 0},
	})
	check(obs.Jobs, columns.Job, map[string][]float64{
		"alone": {20, 6}, "time_left": {20, 6}, "stretch": {0.25, 1. / 6}, "age_share": {1, 0.2}, "width": {2, 0.5}, "cluster_share": {1, 0},
		"weight": {1, 3}, "weighted_work": {40, 2}, "weighted_rank": {1, 0}, "work_excess": {19, 0},
		"has_deadline": {1, 1}, "deadline": {29, 4}, "slack": {9, 0}, "lateness": {0, 2}, "slack_ratio": {0.45, 0}, "slack_excess": {11, 0},
		"slack_share": {9. / 23, 0},
	})
	check(obs.Global, columns.Global, map[string][]float64{
		"busy_share": {1}, "drain_time": {23}, "cluster_size": {2}, "late_share": {0.5},
	})
}

func TestAModelsColumnKeepsItsName(t *testing.T) {
	model := &env.Model{Columns: env.Columns{Job: []env.Column{{Name: "weight", Unit: env.Ratio}}}}
	columns := features.Columns(model).Job
	require.Equal(t, len(columns)-1, slices.IndexFunc(columns, func(c env.Column) bool { return c.Name == "weight" }))
	require.True(t, slices.ContainsFunc(columns, func(c env.Column) bool { return c.Name == "shared_weight" }))
}

func ExampleTracker_Changes() {
	w, _ := workload.New([]*workload.Job{diamond(), diamond(), diamond()})
	setup, _ := catalog.Spec{Inline: w, Scenario: "trace"}.Open()
	e := env.New(setup)
	e.Reset(0)

	var obs features.Observation
	tracker := features.NewTracker(setup.Model(), []string{"work_left", "demand"})
	for range 2 {
		changed := tracker.Changes(e.View(), &obs)
		fmt.Println(len(changed), "of", len(obs.JobIDs), "jobs changed, with", len(obs.StageIDs), "stages")
		_, _ = e.Step(env.Action{Job: 1, Stage: 0, Option: 1})
	}
	// Output:
	// 3 of 3 jobs changed, with 12 stages
	// 1 of 3 jobs changed, with 4 stages
}
