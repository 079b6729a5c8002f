package page

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/render/timeline"
)

const (
	// barBytes is the timelines' part of a page, which stays under 5 MB.
	barBytes = 3_600_000
	// ticks is the resolution of time, and heights that of a row.
	ticks, heights = 2_000_000, 1000
)

// drawing is what the page's script draws the timelines from.
type drawing struct {
	Seconds float64  `json:"seconds"`
	Ticks   int      `json:"ticks"`
	Heights int      `json:"heights"`
	Machine string   `json:"machine"`
	Colours []string `json:"colours"`
	Moving  string   `json:"moving"`
	Idle    string   `json:"idle"`
	// Jobs has the jobs' names by id, and Stages a job, an index and a name for each stage drawn.
	Jobs   map[int32]string `json:"jobs"`
	Stages [][3]any         `json:"stages"`
	Panels []panel          `json:"panels"`

	cut, moves bool
	stageIndex map[[2]int32]int64
}

type panel struct {
	Policy   string `json:"policy"`
	Label    string `json:"label"`
	Machines []int  `json:"machines"`
	// Rows has signed varints for each bar: its start and its stage, as steps from the bar before;
	// its length; and, unless it fills its row, its top and bottom. Two flags go with the stage.
	Rows [][]byte `json:"rows"`
}

// newDrawing shows as much of the episode as fits in the page.
func newDrawing(episodes []Episode) (*drawing, error) {
	for bars := timeline.MaxBars; ; bars = bars * 3 / 4 {
		thin := make([]*timeline.Timeline, len(episodes))
		for i, episode := range episodes {
			thin[i] = episode.Thin(timeline.MaxRows, bars)
		}
		d := encode(timeline.Align(thin))
		if encoded, err := json.Marshal(d); err != nil || len(encoded) <= barBytes || bars == 0 {
			return d, err
		}
	}
}

func encode(timelines []*timeline.Timeline, length env.Time) *drawing {
	d := &drawing{
		Seconds: length.Seconds(), Ticks: ticks, Heights: heights, Machine: timelines[0].Machine,
		Moving: css(timeline.MovingColour), Idle: css(timeline.IdleColour),
		Jobs: map[int32]string{}, stageIndex: map[[2]int32]int64{},
	}
	for _, colour := range timeline.JobColours() {
		d.Colours = append(d.Colours, css(colour))
	}
	for _, t := range timelines {
		p := panel{Policy: t.Policy, Label: t.RowLabel()}
		for _, row := range t.Rows {
			p.Machines, p.Rows = append(p.Machines, row.Machine), append(p.Rows, d.encodeRow(t, row.Bars))
		}
		d.Panels, d.cut = append(d.Panels, p), d.cut || t.Cut
	}
	return d
}

func (d *drawing) encodeRow(t *timeline.Timeline, bars []timeline.Bar) []byte {
	const moving, partial = 1, 2
	tick := func(at env.Time) int64 { return int64(math.Round((at - t.Begin).Seconds() / d.Seconds * ticks)) }
	row := []byte{}
	var lastEnd, lastStage int64
	for _, bar := range bars {
		stage := d.stage(t, bar)
		code := (stage - lastStage) << 2
		if bar.Moving {
			code, d.moves = code|moving, true
		}
		if bar.Bottom-bar.Top < 1 {
			code |= partial
		}
		for _, number := range []int64{tick(bar.Start) - lastEnd, code, tick(bar.End) - tick(bar.Start)} {
			row = binary.AppendVarint(row, number)
		}
		if code&partial != 0 {
			row = binary.AppendVarint(binary.AppendVarint(row, int64(bar.Top*heights)), int64(bar.Bottom*heights))
		}
		lastEnd, lastStage = tick(bar.End), stage
	}
	return row
}

func (d *drawing) stage(t *timeline.Timeline, bar timeline.Bar) int64 {
	key := [2]int32{bar.Job, bar.Stage}
	index, known := d.stageIndex[key]
	if !known {
		job := t.Jobs[bar.Job].Job
		index = int64(len(d.Stages))
		d.stageIndex[key], d.Jobs[bar.Job] = index, shorten(job.Name)
		d.Stages = append(d.Stages, [3]any{bar.Job, bar.Stage, shorten(job.Stages[bar.Stage].Name)})
	}
	return index
}

func shorten(name string) string { return fmt.Sprintf("%.120s", name) }

func css(colour uint32) string { return fmt.Sprintf("#%06x", colour) }
