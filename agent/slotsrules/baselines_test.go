package slotsrules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/slotsrules"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
)

type (
	stages = []env.StageDescription
	jobs   = []stages
)

func stage(unstarted, running int, estimate float64) env.StageDescription {
	return env.StageDescription{Tasks: unstarted + running, Unstarted: unstarted, Running: running, Estimate: &estimate}
}

func TestChoicesByHand(t *testing.T) {
	setup, err := catalog.Spec{Env: "slots", Workload: "queries:jobs=5"}.Open()
	require.NoError(t, err)
	late, overdue := stage(9, 0, 1), stage(9, 2, 1)
	late.Facts = env.Facts{"submitted": 50}
	overdue.Spread, overdue.RunningAge = 1, 40
	huge, staggered, untried := stage(9000, 0, 1000), stage(9000, 59, 1000), stage(9000, 0, 0.001)
	staggered.RunningAge, untried.Spread = 500, 1
	for _, c := range []struct {
		policy, why string
		jobs        jobs
		want        env.Action
	}{
		{"fifo", "the Spark job that was submitted first", jobs{{late}, {late, stage(99, 0, 1)}}, env.Action{Job: 1, Stage: 1, Option: 64}},
		{"fair", "one more for the job that runs the fewest", jobs{{stage(9, 5, 1)}, {stage(9, 3, 1)}}, env.Action{Job: 1, Option: 4}},
		{"fair", "all for a job with no rival", jobs{{stage(0, 5, 1)}, {stage(9, 3, 1)}}, env.Action{Job: 1, Option: 12}},
		{"least-work", "running tasks do not count", jobs{{stage(9, 0, 1)}, {stage(8, 30, 1)}}, env.Action{Job: 1, Option: 38}},
		{"least-work", "a long task before more work", jobs{{stage(64, 0, 1), stage(1, 0, 9)}}, env.Action{Stage: 1, Option: 1}},
		{"least-work", "overdue tasks make a job large", jobs{{overdue}, {stage(50, 0, 1)}}, env.Action{Job: 1, Option: 50}},
		{"least-work:aging=1", "10 s of age outweigh 1 s of the cluster", jobs{{stage(65, 0, 1)}, {stage(1, 0, 1)}}, env.Action{Option: 64}},
		{slotsrules.Default, "a small job takes the last slots", jobs{{stage(9, 0, 1)}, {stage(9000, 62, 1000)}}, env.Action{Option: 9}},
		{slotsrules.Default, "a large one that starts at once leaves the root of 64", jobs{{huge}}, env.Action{Option: 56}},
		{slotsrules.Default, "half of that if its tasks end one by one", jobs{{staggered}}, env.Action{Option: 60}},
		{slotsrules.Default, "fewer in a crowd", jobs{{huge}, {huge}, {huge}}, env.Action{Option: 59}},
		{slotsrules.Default, "and waits for more", jobs{{stage(9000, 61, 1000)}}, env.Action{Hold: true}},
		{slotsrules.Default, "none for short tasks", jobs{{stage(9000, 0, 0.001)}}, env.Action{Option: 64}},
		{slotsrules.Default, "an untried stage leaves 15%", jobs{{untried}}, env.Action{Option: 54}},
		{slotsrules.Default, "and shares the rest with a rival", jobs{{untried}, {huge}}, env.Action{Option: 27}},
		{"reserve-atc", "a large job alone leaves an eighth at most", jobs{{huge}}, env.Action{Option: 56}},
		{"reserve-atc", "hardly any in a crowd", jobs{{huge}, {huge}, {huge}}, env.Action{Option: 62}},
		{"reserve-atc", "and holds them", jobs{{stage(9000, 61, 1000)}}, env.Action{Hold: true}},
		{"cutoff", "a job near the target passes a newer one", jobs{{stage(66, 0, 1)}, {stage(64, 0, 1)}}, env.Action{Option: 64}},
		{"cutoff:target=95", "one that is past it gives way", jobs{{stage(32, 0, 1)}, {stage(64, 0, 1)}}, env.Action{Job: 1, Option: 64}},
		{"cutoff:target=95", "the smaller jobs can push one past it", jobs{{stage(128, 0, 1)}, {stage(192, 0, 1)}}, env.Action{Option: 64}},
		{"cutoff:target=97", "a larger one that can still make it goes first", jobs{{stage(128, 0, 1)}, {stage(192, 0, 1)}}, env.Action{Job: 1, Option: 64}},
	} {
		d := &env.Description{Time: 100, CanHold: true, ArrivalRate: 1, BusyTask: 1000}
		for id, stages := range c.jobs {
			d.Jobs = append(d.Jobs, env.JobDescription{ID: id, Arrival: 10 * float64(id), Stages: stages})
		}
		contender, err := catalog.Spec{Env: "slots"}.Policy(c.policy)
		require.NoError(t, err)
		view, err := setup.Adopt(d)
		require.NoError(t, err, c.why)
		assert.Equal(t, c.want, contender.New().Act(view), "%s: %s", c.policy, c.why)

		d.CanHold = false
		view, err = setup.Adopt(d)
		require.NoError(t, err)
		_, _, err = view.Locate(contender.New().Act(view))
		assert.NoError(t, err, "%s must start a task where it may not hold", c.policy)
	}
}

func TestABatchKeepsNoSlotFree(t *testing.T) {
	spec := catalog.Spec{Env: "slots", Scenario: "batch", Set: map[string]string{"estimates": "history"}}
	setup, err := spec.Open()
	require.NoError(t, err)
	play := func(name string) []env.Outcome {
		contender, err := spec.Policy(name)
		require.NoError(t, err)
		result, err := agent.Play(env.New(setup), contender.New(), 1)
		require.NoError(t, err)
		return result.Jobs
	}
	assert.Equal(t, play("least-work"), play(slotsrules.Default))
}
