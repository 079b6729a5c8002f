package page

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/render/timeline"
	"github.com/dagym/dagym/workload"
)

func TestAJobHasOneSizeUnderAllPolicies(t *testing.T) {
	setup, err := catalog.Spec{Jobs: 2}.Open()
	require.NoError(t, err)
	const s = workload.Second
	sample := NewSample(setup, 2, 1)
	sample.Add(0, 0, env.Result{Jobs: []env.Outcome{{Work: 1 * s, Finish: 2 * s}, {Work: 10 * s, Finish: 30 * s}}})
	sample.Add(1, 0, env.Result{Jobs: []env.Outcome{{Work: 12 * s, Finish: 4 * s}, {Work: 1 * s, Finish: 20 * s}}})
	classes := sample.classes()
	require.Equal(t, []class{{1, 2, 2}, {10, 30, 3}}, classes[0][:2])
	require.Equal(t, []class{{1, 4, 4}, {10, 20, 2}}, classes[1][:2])
}

func TestTimelinesAreCutToFitThePage(t *testing.T) {
	const bars = 2000
	whole := &timeline.Timeline{Machines: 40, End: 2 * bars, Jobs: []env.Outcome{{Job: &workload.Job{Stages: make([]workload.Stage, 1)}}}}
	row := make([]timeline.Bar, bars)
	for i := range row {
		row[i] = timeline.Bar{Start: env.Time(2 * i), End: env.Time(2*i + 1), Top: 0.2, Bottom: 0.7}
	}
	for machine := range whole.Machines {
		whole.Rows = append(whole.Rows, timeline.Row{Machine: machine, Bars: row})
	}
	episode := Summarize(whole)
	for policies, cut := range map[int]bool{1: false, 4: true} {
		d, err := newDrawing([]Episode{episode, episode, episode, episode}[:policies])
		require.NoError(t, err)
		encoded, err := json.Marshal(d)
		require.NoError(t, err)
		require.LessOrEqual(t, len(encoded), barBytes)
		require.Equal(t, cut, d.cut)
	}
}
