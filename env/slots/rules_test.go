package slots_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
	"github.com/dagym/dagym/workload"
)

const second = workload.Second

func stage(tasks int, seconds env.Time, parents ...int32) workload.Stage {
	return workload.Stage{Tasks: tasks, Duration: seconds * second, Parents: parents}
}

func job(arrival env.Time, stages ...workload.Stage) *workload.Job {
	return &workload.Job{Arrival: arrival * second, Stages: stages}
}

func trace(t *testing.T, set map[string]string, jobs ...*workload.Job) *env.Env {
	t.Helper()
	w, err := workload.New(jobs)
	require.NoError(t, err)
	setup, err := catalog.Spec{Env: "slots", Inline: w, Scenario: "trace", Set: set}.Open()
	require.NoError(t, err)
	e := env.New(setup)
	e.Reset(0)
	return e
}

func policy(t testing.TB, name string) agent.Policy {
	t.Helper()
	contender, err := catalog.Spec{Env: "slots"}.Policy(name)
	require.NoError(t, err)
	return contender.New()
}

// step takes an action, and checks when the next decision comes and how many slots are free.
func step(t *testing.T, e *env.Env, action env.Action, seconds env.Time, free int) {
	t.Helper()
	_, err := e.Step(action)
	require.NoError(t, err)
	require.Equal(t, seconds*second, e.View().Now())
	require.Equal(t, free, e.View().Own().(*slots.View).Free())
}

func TestAGrantStandsUntilAStageBecomesReady(t *testing.T) {
	e := trace(t, map[string]string{"slots": "3"}, job(0, stage(50, 2)), job(0, stage(50, 3)), job(7, stage(1, 1)))
	step(t, e, env.Action{Job: 0, Option: 2}, 0, 1)
	// The tasks that end at 2, 3, 4 and 6 follow the grants. The arrival at 7 ends those.
	step(t, e, env.Action{Job: 1, Option: 3}, 8, 2)
	assert.Equal(t, 42, e.View().Job(0).Unstarted())
	assert.Equal(t, 47, e.View().Job(1).Unstarted())
}

func TestAHoldLastsUntilMoreSlotsAreFree(t *testing.T) {
	e := trace(t, map[string]string{"slots": "4"}, job(0, stage(3, 2)), job(0, stage(9, 5)))
	_, err := e.Step(env.Action{Hold: true})
	require.ErrorIs(t, err, env.ErrIllegal)
	step(t, e, env.Action{Job: 0, Option: 1}, 0, 3)
	step(t, e, env.Action{Hold: true}, 6, 4)
	assert.InDelta(t, 0.75, e.Result().Measures[0].Value, 1e-12)
}

func TestStageDelayComesBeforeEveryStage(t *testing.T) {
	e := trace(t, map[string]string{"slots": "2", "stage_delay": "0.5"}, job(0, stage(3, 2), stage(1, 1, 0)))
	result, err := agent.Play(e, policy(t, "fifo"), 0)
	require.NoError(t, err)
	assert.Equal(t, 6*second, result.End)
}

func TestRefusalsNameTheRule(t *testing.T) {
	e := trace(t, map[string]string{"slots": "4"}, job(0, stage(1, 2), stage(3, 1), stage(1, 1, 0)))
	step(t, e, env.Action{Option: 1}, 0, 3)
	step(t, e, env.Action{Stage: 1, Option: 1}, 0, 2)
	for rule, action := range map[string]env.Action{
		"all its tasks have started": {Option: 1},
		"a parent has not ended":     {Stage: 2, Option: 1},
		"from 2 to 3, not 1":         {Stage: 1, Option: 1},
		"from 2 to 3, not 4":         {Stage: 1, Option: 4},
	} {
		_, err := e.Step(action)
		assert.ErrorContains(t, err, rule)
	}
}

func TestFIFOSendsAnAdaptiveQueryToTheBack(t *testing.T) {
	for submission, finish := range []env.Time{2, 6} {
		later := stage(1, 1, 0)
		later.Submission = submission
		e := trace(t, map[string]string{"slots": "1"}, job(0, stage(1, 1), later), job(0, stage(4, 1)))
		result, err := agent.Play(e, policy(t, "fifo"), 0)
		require.NoError(t, err)
		assert.Equal(t, finish*second, result.Jobs[0].Finish)
	}
}

func TestWavesAreThoseOfTheNarrowestWidth(t *testing.T) {
	e := trace(t, map[string]string{"slots": "1"}, job(0, workload.Stage{Tasks: 5, Waves: []workload.Wave{
		{Executors: 2, First: []env.Time{second}, Rest: []env.Time{second}}, {Executors: 9, First: []env.Time{7 * second}},
	}}))
	result, err := agent.Play(e, policy(t, "fifo"), 0)
	require.NoError(t, err)
	assert.Equal(t, 5*second, result.End)
	assert.Equal(t, 5*second, result.Jobs[0].Work)
}
