package slots_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
	"github.com/dagym/dagym/features"
)

func small(t *testing.T, set map[string]string) *env.Setup {
	t.Helper()
	setup, err := catalog.Spec{Env: "slots", Workload: "queries:jobs=100:width=0.3", Jobs: 40, Load: 3, Set: set}.Open()
	require.NoError(t, err)
	return setup
}

func TestADescribedStateIsSeenAndPlannedAsPlayed(t *testing.T) {
	setup := small(t, map[string]string{"slots": "24", "stage_delay": "0.01", "estimates": "history"})
	for _, name := range []string{"fair", "fifo", "least-work", "reserve:spare=2"} {
		e, p := env.New(setup), policy(t, name)
		observer := features.NewObserver(setup.Model(), setup.TimeScale())
		var played, described features.Observation
		var plan slots.Plan
		for e.Reset(1); !e.Over(); {
			view, err := setup.Adopt(e.View().Describe())
			require.NoError(t, err)
			observer.Observe(e.View(), &played)
			features.NewObserver(setup.Model(), setup.TimeScale()).Observe(view, &described)
			require.InDeltaSlice(t, played.Stages, described.Stages, 1e-4)
			require.InDeltaSlice(t, played.Jobs, described.Jobs, 1e-4)
			if len(plan.Grants) == 0 && plan.Idle == 0 {
				plan, err = slots.PlanGrants(view, p.Act, true)
				require.NoError(t, err)
			}
			action := p.Act(e.View())
			if len(plan.Grants) > 0 {
				require.Equal(t, slots.Grant{Job: action.Job, Stage: action.Stage, Quota: action.Option}, plan.Grants[0], name)
				plan.Grants = plan.Grants[1:]
			} else {
				require.True(t, action.Hold, name)
				require.Equal(t, e.View().Own().(*slots.View).Free(), plan.Idle, name)
				plan.Idle = 0
			}
			_, err = e.Step(action)
			require.NoError(t, err)
		}
	}
}

func TestRealStates(t *testing.T) {
	setup := small(t, map[string]string{"slots": "4"})
	waiting := env.StageDescription{Tasks: 50, Unstarted: 50}
	delayed := env.StageDescription{Tasks: 1, Unstarted: 1, Facts: env.Facts{"delayed": 1}}
	for name, c := range map[string]struct {
		facts  env.Facts
		stages []env.StageDescription
		want   []slots.Grant
	}{
		"a cluster that has grown":  {env.Facts{"slots": 40}, []env.StageDescription{waiting}, []slots.Grant{{Job: 7, Quota: 40}}},
		"a cluster that has shrunk": {env.Facts{"free": 1}, []env.StageDescription{{Tasks: 50, Unstarted: 9, Running: 6}}, []slots.Grant{{Job: 7, Quota: 7}}},
		"no free slot":              {nil, []env.StageDescription{{Tasks: 50, Unstarted: 9, Running: 6}}, nil},
		"a stage not yet submitted": {nil, []env.StageDescription{delayed, waiting}, []slots.Grant{{Job: 7, Stage: 1, Quota: 4}}},
		"a speculative copy":        {nil, []env.StageDescription{{Tasks: 2, Unstarted: 1, Running: 2}}, []slots.Grant{{Job: 7, Quota: 3}}},
		"a stage of no tasks":       {nil, []env.StageDescription{{}, {Tasks: 2, Unstarted: 2, Parents: []int32{0}}}, []slots.Grant{{Job: 7, Stage: 1, Quota: 2}}},
		"a stage that runs again": {
			nil, []env.StageDescription{{Tasks: 5, Unstarted: 1}, {Tasks: 5, Unstarted: 2, Running: 1, Parents: []int32{0}}},
			[]slots.Grant{{Job: 7, Quota: 1}},
		},
	} {
		view, err := setup.Adopt(&env.Description{Facts: c.facts, Jobs: []env.JobDescription{{ID: 7, Stages: c.stages}}})
		require.NoError(t, err, name)
		plan, err := slots.PlanGrants(view, policy(t, "least-work").Act, true)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, plan.Grants, name)
	}
	for want, facts := range map[string]env.Facts{"fact slots is 0": {"slots": 0}, "fact free is 5": {"free": 5}} {
		_, err := setup.Adopt(&env.Description{Facts: facts, Jobs: []env.JobDescription{{Stages: []env.StageDescription{waiting}}}})
		assert.ErrorContains(t, err, want)
	}
}

func TestPlansRefuseIllegalActionsAndLiveEpisodes(t *testing.T) {
	e := env.New(small(t, nil))
	e.Reset(1)
	_, err := slots.PlanGrants(e.View(), policy(t, "fair").Act, true)
	require.ErrorContains(t, err, "described state")
	for _, action := range []env.Action{{Hold: true}, {Job: 99, Option: 1}, {Stage: -1}, {Option: 0}} {
		view, err := e.Setup().Adopt(e.View().Describe())
		require.NoError(t, err)
		_, err = slots.PlanGrants(view, func(*env.View) env.Action { return action }, true)
		assert.ErrorIs(t, err, env.ErrIllegal)
	}
}
