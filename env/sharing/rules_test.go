package sharing_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

func TestShortestFirstAgreesWithALookAtEveryCandidate(t *testing.T) {
	for _, estimates := range []string{"exact", "noisy"} {
		spec := catalog.Spec{Env: "sharing", Jobs: 300, Load: 2, Set: map[string]string{"estimates": estimates}}
		e, policy := open(t, spec, "ss-sjf")
		for e.Reset(1); !e.Over(); {
			want := slices.MinFunc(e.View().Candidates(), func(a, b env.Candidate) int { return cmp.Compare(a.Job.Work(), b.Job.Work()) })
			action := policy.Act(e.View())
			require.Equal(t, want.Job.ID(), action.Job)
			_, err := e.Step(action)
			require.NoError(t, err)
		}
	}
}

func TestThriftyWaitsForAGoodScaleAndGainsByIt(t *testing.T) {
	meanJCT := func(name string) (sum float64) {
		e, policy := open(t, catalog.Spec{Env: "sharing", Jobs: 300, Load: 0.9}, name)
		for seed := range uint64(20) {
			result, err := agent.Play(e, policy, seed)
			require.NoError(t, err)
			sum += result.MeanJCT()
		}
		return sum
	}
	require.Less(t, meanJCT("ss-thrifty"), 0.95*meanJCT("ss-sjf"))
	require.Less(t, meanJCT("ss-thrifty"), meanJCT("ss-thrifty:tolerance=2"))
}

func TestMixIsRefusedWhereItHasNoEffect(t *testing.T) {
	_, err := catalog.Spec{Env: "sharing", Set: map[string]string{"mix": "ep-16"}}.Open()
	require.ErrorContains(t, err, "mix has no effect, since every job names its program")
}

func TestAnAdaptedJobKeepsItsOtherFields(t *testing.T) {
	job := &workload.Job{Template: "user 1", Weight: 3, Stages: []workload.Stage{{Tasks: 4, Duration: 5e6, Requested: 9e6}}}
	setup, err := jobsSpec(t, []*workload.Job{job}).Open()
	require.NoError(t, err)
	got := setup.Workload().Jobs[0]
	require.Equal(t, []any{"user 1", 3.0, env.Time(9e6)}, []any{got.Template, got.Weight, got.Stages[0].Requested})
}
