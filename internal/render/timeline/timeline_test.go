package timeline

import (
	"bytes"
	"encoding/json"
	"image/color"
	"image/png"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/render/chart"
	"github.com/dagym/dagym/workload"
)

func TestLayOut(t *testing.T) {
	rows := layOut([]env.Span{
		{Job: 1, Share: 1, Start: 0, End: 2, Moving: true},
		{Job: 1, Share: 1, Start: 2, End: 3},
		{Job: 1, Share: 1, Start: 3, End: 5},
		{Job: 1, Stage: 1, Share: 1, Start: 5, End: 99},
		{Machine: 1, Job: 2, Share: 0.5, Start: 0, End: 4},
		{Machine: 1, Job: 3, Share: 0.25, Start: 1, End: 9},
		{Machine: 1, Job: 4, Share: 0.25, Start: 4, End: 6},
	}, 2, 10)
	require.Equal(t, []Row{
		{0, []Bar{
			{Start: 0, End: 2, Job: 1, Share: 1, Bottom: 1, Moving: true},
			{Start: 2, End: 5, Job: 1, Share: 1, Bottom: 1},
			{Start: 5, End: 10, Job: 1, Stage: 1, Share: 1, Bottom: 1},
		}},
		{1, []Bar{
			{Start: 0, End: 4, Job: 2, Share: 0.5, Bottom: 0.5},
			{Start: 1, End: 9, Job: 3, Share: 0.25, Top: 0.5, Bottom: 0.75},
			{Start: 4, End: 6, Job: 4, Share: 0.25, Bottom: 0.25},
		}},
	}, rows)
}

func played(t *testing.T, model string) (*Timeline, *env.Env) {
	setup, err := catalog.Spec{Env: model, Jobs: 8}.Open()
	require.NoError(t, err)
	e := env.New(setup)
	e.Trace(true)
	_, err = agent.Play(e, agent.Random().New(nil), 3)
	require.NoError(t, err)
	return Of(e, "random"), e
}

func TestEveryModelsBarsKeepTheirTimeAndDoNotOverlap(t *testing.T) {
	for _, entry := range catalog.Models() {
		timeline, e := played(t, entry.Model.Name)
		var busy, drawn, inSystem float64
		for _, span := range e.Spans() {
			if !span.Moving {
				busy += float64(span.Share) * (span.End - span.Start).Seconds()
			}
		}
		const n = 7
		step := (timeline.End - timeline.Begin).Seconds() / n
		for i, point := range timeline.Utilization(n) {
			drawn += point.Y / 100 * step * float64(timeline.Machines)
			inSystem += timeline.JobsInSystem(n)[i].Y * step
		}
		require.InEpsilon(t, busy, drawn, 1e-6, entry.Model.Name)
		require.InEpsilon(t, e.Result().Cost, inSystem, 1e-6, entry.Model.Name)
		for _, row := range timeline.Rows {
			for i, a := range row.Bars {
				for _, b := range row.Bars[i+1:] {
					if b.Start < a.End && min(a.Bottom, b.Bottom)-max(a.Top, b.Top) > 1e-3 || a.Bottom > 1 {
						t.Fatalf("%s: %+v meets %+v", entry.Model.Name, a, b)
					}
				}
			}
		}
	}
}

func TestThinTimelinesEndTogether(t *testing.T) {
	whole, _ := played(t, "spark")
	thin := whole.Thin(5, 20)
	require.Equal(t, "5 of 50 executors", thin.RowLabel())
	require.Equal(t, 40, thin.Rows[4].Machine)
	aligned, length := Align([]*Timeline{whole, thin})
	require.Less(t, length, whole.End)
	for _, timeline := range aligned {
		require.True(t, timeline.Cut)
		for _, row := range timeline.Rows {
			for _, bar := range row.Bars {
				require.LessOrEqual(t, bar.End, length)
			}
		}
	}
	require.False(t, whole.Cut)
}

func TestPictureShowsJobsMovesAndIdleTime(t *testing.T) {
	timeline := &Timeline{Machine: "executor", Machines: 1, End: 4 * workload.Second, Rows: layOut([]env.Span{
		{Share: 1, End: workload.Second, Moving: true},
		{Job: 1, Share: 1, Start: workload.Second, End: 3 * workload.Second},
	}, 1, 4*workload.Second)}
	var file bytes.Buffer
	require.NoError(t, Draw(&file, chart.PNG, timeline))
	picture, err := png.Decode(&file)
	require.NoError(t, err)
	size := picture.Bounds().Size()
	for tenths, want := range map[int]uint32{1: MovingColour, 5: JobColours()[1], 9: IdleColour} {
		require.Equal(t, chart.RGB(want), color.NRGBAModel.Convert(picture.At(size.X*tenths/10, size.Y/3)))
	}
}

func TestPictureOfAnEpisodeThatHasJustBegun(t *testing.T) {
	_, e := played(t, "spark")
	e.Reset(1)
	var svg bytes.Buffer
	require.NoError(t, Draw(&svg, chart.SVG, Of(e, "start")))
	require.Contains(t, svg.String(), ">executors<")
	require.NotContains(t, svg.String(), "NaN")
}

func TestChromeTraceHasEveryBarAndNoOverlap(t *testing.T) {
	var file bytes.Buffer
	trace, bars := NewChromeTrace(&file), 0
	for _, model := range []string{"packing", "sharing"} {
		timeline, _ := played(t, model)
		trace.Add(timeline)
		for _, row := range timeline.Rows {
			bars += len(row.Bars)
		}
	}
	require.NoError(t, trace.Close())
	var parsed struct{ TraceEvents []event }
	require.NoError(t, json.Unmarshal(file.Bytes(), &parsed))
	busyUntil := map[[2]int]env.Time{}
	for _, e := range parsed.TraceEvents {
		thread := [2]int{e.Process, e.Thread}
		if e.Phase == "M" {
			busyUntil[thread] = 0
			continue
		}
		require.Contains(t, busyUntil, thread, "a thread with no name")
		require.GreaterOrEqual(t, e.Start, busyUntil[thread])
		busyUntil[thread], bars = e.Start+e.Length, bars-1
	}
	require.Zero(t, bars)
}
