package timeline

import (
	"fmt"
	"io"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/dagym/dagym/internal/render/chart"
)

// The limits of what is drawn for one policy. More would be too fine to see.
const (
	MaxRows = 100
	MaxBars = 100_000
)

// The colours of time that runs no task, as 0xRRGGBB.
const (
	IdleColour   = 0xeef1f4
	MovingColour = 0x30363d
)

// JobColours are taken in turn, as 0xRRGGBB. Neighbours differ in hue.
func JobColours() []uint32 {
	return []uint32{
		0x3d7fd1, 0xf2903b, 0x46a758, 0xe0524d, 0x9470d4, 0x2bb3c0, 0xe6be3a, 0xe57fb8, 0x9c6b43,
		0x9cc348, 0x88b4ee, 0xb83a73, 0x1f8574, 0xf4a996, 0x5a56b8, 0x7fd4a8, 0xc4631a,
	}
}

// Draw writes one picture of some timelines of the same episode, one above the other.
// Its size depends only on how many they are.
func Draw(w io.Writer, format chart.Format, timelines ...*Timeline) error {
	thin := make([]*Timeline, len(timelines))
	for i, t := range timelines {
		thin[i] = t.Thin(MaxRows, MaxBars)
	}
	thin, length := Align(thin)
	const width, panel, footer = 9 * vg.Inch, 2.3 * vg.Inch, 0.35 * vg.Inch
	return chart.Render(w, format, width, panel*vg.Length(len(thin))+footer, func(area draw.Canvas) {
		plots := make([][]*plot.Plot, len(thin))
		for i, t := range thin {
			p := chart.NewPlot(t.Policy, "", t.RowLabel())
			if t.Cut {
				p.Title.Text += " (the episode goes on)"
			}
			p.Add(bars{t})
			p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, length.Seconds(), 0, float64(len(t.Rows))
			p.Y.Tick.Marker = t.rowTicks()
			plots[i] = []*plot.Plot{p}
		}
		plots[len(plots)-1][0].X.Label.Text = "seconds from the first arrival (a colour is a job; dark is moving; pale is idle)"
		for i, tile := range plot.Align(plots, draw.Tiles{Rows: len(plots), Cols: 1, PadY: 8}, area) {
			plots[i][0].Draw(tile[0])
		}
	})
}

// RowLabel says what the rows are.
func (t *Timeline) RowLabel() string {
	if len(t.Rows) < t.Machines {
		return fmt.Sprintf("%d of %d %ss", len(t.Rows), t.Machines, t.Machine)
	}
	return t.Machine + "s"
}

func (t *Timeline) rowTicks() plot.ConstantTicks {
	var ticks plot.ConstantTicks
	for i := 0; i < len(t.Rows); i += (len(t.Rows) + 4) / 5 {
		ticks = append(ticks, plot.Tick{Value: float64(len(t.Rows)-i) - 0.5, Label: strconv.Itoa(t.Rows[i].Machine)})
	}
	return ticks
}

// bars is a timeline as a plotter.
type bars struct{ *Timeline }

// Plot fills one path for each colour, which keeps an SVG small and a PNG quick.
func (b bars) Plot(area draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&area)
	colours := append(JobColours(), MovingColour)
	paths := make([]vg.Path, len(colours))
	for i, row := range b.Rows {
		top := float64(len(b.Rows) - i)
		for _, bar := range byJob(row.Bars) {
			colour := int(bar.Job) % (len(colours) - 1)
			if bar.Moving {
				colour = len(colours) - 1
			}
			paths[colour] = append(paths[colour], vg.Rectangle{
				Min: vg.Point{X: x((bar.Start - b.Begin).Seconds()), Y: y(top - float64(bar.Bottom))},
				Max: vg.Point{X: x((bar.End - b.Begin).Seconds()), Y: y(top - float64(bar.Top))},
			}.Path()...)
		}
	}
	area.SetColor(chart.RGB(IdleColour))
	area.Fill(area.Path())
	for colour, path := range paths {
		if len(path) > 0 {
			area.SetColor(chart.RGB(colours[colour]))
			area.Fill(path)
		}
	}
}

// byJob joins the bars that a picture could not tell apart.
func byJob(bars []Bar) []Bar {
	var joined []Bar
	for _, bar := range bars {
		if n := len(joined) - 1; n >= 0 {
			last := &joined[n]
			if last.End == bar.Start && last.Job == bar.Job && last.Moving == bar.Moving && last.Top == bar.Top && last.Bottom == bar.Bottom {
				last.End = bar.End
				continue
			}
		}
		joined = append(joined, bar)
	}
	return joined
}
