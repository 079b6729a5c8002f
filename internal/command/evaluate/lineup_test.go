package evaluate

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/workload"
)

func TestWithNoNamesAllThatFitPlay(t *testing.T) {
	lineup, err := NewLineup(catalog.Spec{Env: "sharing", Set: map[string]string{"mode": "CS"}}, nil)
	require.NoError(t, err)
	require.Equal(t, []string{"cs", "random"}, lineup.labels[:2])
}

func TestABaselineBringsItsSettings(t *testing.T) {
	request := Request{Spec: catalog.Spec{Env: "sharing", Jobs: 10, Load: 0.7}, Policies: []string{"ce", "cs", "ss"}}
	require.Contains(t, run(t, request), "do not rank alike, since the cluster's rules differ too: ce with mode=ce, cs with mode=cs, ss with mode=ss.")

	lineup, err := NewLineup(request.Spec, request.Policies)
	require.NoError(t, err)
	for _, contender := range lineup.Plan.Contenders {
		require.Equal(t, lineup.Plan.Setup.Scenario(), contender.Setup.Scenario(), "pairs need the same arrivals")
	}

	lineup, err = NewLineup(request.Spec, []string{"ce"})
	require.NoError(t, err)
	require.Equal(t, "ce", lineup.Settings.Set["mode"])

	_, err = NewLineup(withSetting(request.Spec, "mode", "ss"), []string{"ce"})
	require.EqualError(t, err, "policy ce needs mode=ce, but mode=ss is set")
}

func TestUnfairnessIsFromTheFairBaseline(t *testing.T) {
	scores := func(policies ...string) map[string]any {
		request := Request{Spec: catalog.Spec{Env: "packing", Jobs: 15}, Policies: policies}
		return decode(t, request)["policies"].([]any)[0].(map[string]any)["measures"].(map[string]any)
	}
	require.Zero(t, scores("drf4")["unfairness"])
	require.Positive(t, scores("fifo")["unfairness"])
	require.Equal(t, scores("fifo"), scores("fifo", "drf4"))
}

func TestTunedNamesRepeatTheirScores(t *testing.T) {
	request := Request{Spec: smallSpec(t), Policies: []string{"fair", "weighted-fair"}, Tune: true}
	request.Spec.Scenario = "batch"
	tuned := decode(t, request)
	name := tuned["policies"].([]any)[1].(map[string]any)["name"].(string)
	require.Regexp(t, `^weighted-fair:alpha=-?[\d.]+$`, name)
	request.Policies[1], request.Tune = name, false
	require.Equal(t, tuned, decode(t, request))
}

func TestTuningOnTheScoredTraceIsTold(t *testing.T) {
	request := Request{Spec: smallSpec(t), Policies: []string{"weighted-fair"}, Tune: true}
	require.Contains(t, run(t, request), "tuned on the trace that they are scored on")
	request.Spec.Holdout = 0.5
	require.NotContains(t, run(t, request), "tuned on the trace")
}

func TestOnlyHeldOutJobsAreScored(t *testing.T) {
	spec := smallSpec(t)
	spec.Holdout = 0.3
	_, heldOut, err := spec.Inline.Holdout(spec.Holdout)
	require.NoError(t, err)
	lineup, err := NewLineup(spec, []string{"fair"})
	require.NoError(t, err)
	require.Equal(t, []*workload.Job{heldOut.Jobs[0]}, lineup.Plan.Contenders[0].Setup.Workload().Jobs)
}
