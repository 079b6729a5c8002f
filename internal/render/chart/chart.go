package chart

import (
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Chart is some lines over shared axes, with a legend below.
type Chart struct {
	Title string
	X, Y  Axis
	Lines []Line
	// Markers draws a dot at each point.
	Markers bool
	// Narrow suits a row of three.
	Narrow bool
}

// Axis is a label and a scale.
type Axis struct {
	Label string
	// Log leaves out the points that are not above 0.
	Log      bool
	FromZero bool
	// Names, if any, stand at 0, 1, 2 and so on in place of numbers.
	Names []string
}

// Line is a named series. Points that are not finite are left out.
type Line struct {
	Name   string
	Points []Point
	// Reference draws the line dashed, with no markers.
	Reference bool
}

// Point is a value, with an error bar if Margin is above 0.
type Point struct{ X, Y, Margin float64 }

// Write draws the chart.
func (c *Chart) Write(w io.Writer, format Format) error {
	p := NewPlot(c.Title, c.X.Label, c.Y.Label)
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = rule, rule
	p.Add(grid)
	width, plotHeight := 5.6*vg.Inch, 3.3*vg.Inch
	if c.Narrow {
		width = 4 * vg.Inch
	}
	key := legend{width: width - 16}
	for i, line := range c.Lines {
		drawn := series{LineStyle: draw.LineStyle{Color: Colour(i), Width: 1.4}, markers: c.Markers && !line.Reference}
		if line.Reference || i >= len(lineColours) {
			drawn.Dashes = []vg.Length{4, 2.5}
		}
		for _, point := range line.Points {
			at := mark{c.X.place(point.X), c.Y.place(point.Y), c.Y.place(point.Y - point.Margin), c.Y.place(point.Y + point.Margin)}
			if !finite(at.low) || !finite(at.high) {
				at.low, at.high = at.y, at.y
			}
			if finite(at.x) && finite(at.y) {
				drawn.marks = append(drawn.marks, at)
			}
		}
		p.Add(&drawn)
		key.add(line.Name, drawn.LineStyle)
	}
	c.X.fit(&p.X, 0.015)
	c.Y.fit(&p.Y, 0.04)
	return Render(w, format, width, plotHeight+key.height(), func(area draw.Canvas) {
		p.Draw(draw.Crop(area, 0, 0, key.height(), 0))
		key.draw(area)
	})
}

// place takes logarithms itself, since plot.LogScale makes room for the axis's label in the wrong place.
func (a Axis) place(value float64) float64 {
	if a.Log {
		return math.Log10(value)
	}
	return value
}

func finite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }

// fit sets the scale and leaves a share of the range free at each end.
func (a Axis) fit(axis *plot.Axis, room float64) {
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 1, 1
	}
	switch {
	case len(a.Names) > 0:
		ticks := make(plot.ConstantTicks, len(a.Names))
		for i, name := range a.Names {
			ticks[i] = plot.Tick{Value: float64(i), Label: name}
		}
		axis.Min, axis.Max, axis.Tick.Marker = -0.3, float64(len(ticks))-0.7, ticks
	case a.Log:
		gap := max((axis.Max-axis.Min)*room, 0.004)
		axis.Min, axis.Max, axis.Tick.Marker = axis.Min-gap, axis.Max+gap, plot.TickerFunc(logTicks)
	case a.FromZero:
		axis.Min, axis.Max = 0, max(axis.Max*(1+room), 1e-6)
	default:
		gap := max((axis.Max-axis.Min)*room, math.Abs(axis.Max)/1000, 1e-6)
		axis.Min, axis.Max = axis.Min-gap, axis.Max+gap
	}
}

// series is a Line as a plotter.
type series struct {
	draw.LineStyle
	marks   []mark
	markers bool
}

// mark is a point and the ends of its error bar, as placed on the axes.
type mark struct{ x, y, low, high float64 }

func (s *series) DataRange() (left, right, low, high float64) {
	left, right, low, high = math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, at := range s.marks {
		left, right, low, high = min(left, at.x), max(right, at.x), min(low, at.low), max(high, at.high)
	}
	return left, right, low, high
}

func (s *series) Plot(area draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&area)
	path := make([]vg.Point, len(s.marks))
	for i, at := range s.marks {
		path[i] = vg.Point{X: x(at.x), Y: y(at.y)}
		if at.low < at.high {
			area.StrokeLine2(draw.LineStyle{Color: s.Color, Width: 0.9}, path[i].X, y(at.low), path[i].X, y(at.high))
		}
		if s.markers {
			area.DrawGlyph(draw.GlyphStyle{Color: s.Color, Radius: 2, Shape: draw.CircleGlyph{}}, path[i])
		}
	}
	area.StrokeLines(s.LineStyle, path)
}
