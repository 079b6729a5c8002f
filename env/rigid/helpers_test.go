package rigid_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// logged is a job of one stage, as a log has it.
func logged(arrival float64, procs int, seconds, requested float64) *workload.Job {
	stage := workload.Stage{Tasks: procs, Duration: workload.Round(seconds), Requested: workload.Round(requested)}
	return &workload.Job{Arrival: workload.Round(arrival), Stages: []workload.Stage{stage}}
}

func trace(t require.TestingT, procs int, jobs ...*workload.Job) catalog.Spec {
	w, err := workload.New(jobs)
	require.NoError(t, err)
	return catalog.Spec{Env: "rigid", Scenario: "trace", Inline: w, Set: map[string]string{"procs": strconv.Itoa(procs)}}
}

func open(t require.TestingT, spec catalog.Spec, policy string) (*env.Env, agent.Policy) {
	spec, err := spec.Preload()
	require.NoError(t, err)
	setup, err := spec.Open()
	require.NoError(t, err)
	contender, err := spec.Policy(policy)
	require.NoError(t, err)
	return env.New(setup), contender.New()
}

func play(t require.TestingT, spec catalog.Spec, policy string) env.Result {
	e, p := open(t, spec, policy)
	result, err := agent.Play(e, p, 0)
	require.NoError(t, err)
	return result
}

func starts(result env.Result) (seconds []float64) {
	for _, job := range result.Jobs {
		seconds = append(seconds, job.Start.Seconds())
	}
	return seconds
}

func step(t *testing.T, e *env.Env, action env.Action) {
	t.Helper()
	_, err := e.Step(action)
	require.NoError(t, err)
}
