package page

import (
	"math"
	"slices"
	"strconv"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/render/chart"
	"github.com/dagym/dagym/internal/render/timeline"
	"github.com/dagym/dagym/report"
)

// Report is what a page and its plots are made from.
type Report struct {
	Command string
	// Sweep names the setting that the points differ in. Without one there is one point.
	Sweep  string
	Points []Point
	// Sample and Timelines, which are of the first seed, are of the last point.
	Sample    *Sample
	Timelines []Episode
}

// Point is one comparison.
type Point struct {
	Value string `json:"value"`
	*report.Comparison
	// Labels are short names for the policies, which stay the same from point to point.
	Labels []string `json:"-"`
}

// Episode is as much of a timeline as a report needs.
type Episode struct {
	*timeline.Timeline
	jobs, utilization []chart.Point
	seriesCut         bool
}

// Summarize reduces a timeline, so that those of many policies fit in memory.
func Summarize(t *timeline.Timeline) Episode {
	const stretches = 60
	return Episode{t.Thin(timeline.MaxRows, timeline.MaxBars), t.JobsInSystem(stretches), t.Utilization(stretches), t.Cut}
}

func (r *Report) last() Point { return r.Points[len(r.Points)-1] }

// Charts returns the report's charts by the names of their files.
func (r *Report) Charts() map[string]*chart.Chart {
	seconds := chart.Axis{Label: "completion time (s)", Log: true}
	size := chart.Axis{Label: "job size (seconds of work)", Log: true}
	clock := chart.Axis{Label: "seconds from the first arrival", FromZero: true}
	classes := r.Sample.classes()
	bySize := func(y func(own, first class) float64) []chart.Line {
		return r.lines(func(policy int) (points []chart.Point) {
			for k, own := range classes[policy] {
				points = append(points, chart.Point{X: own.size, Y: y(own, classes[0][k])})
			}
			return points
		})
	}
	charts := map[string]*chart.Chart{
		"distribution": {
			Title: "Distribution of completion times", X: seconds, Y: chart.Axis{Label: "% of jobs done by then", FromZero: true},
			Lines: r.lines(r.Sample.distribution),
		},
		"tail": {
			Title: "The slowest jobs", X: seconds, Y: chart.Axis{Label: "% of jobs that take at least as long", Log: true},
			Lines: r.lines(r.Sample.tail),
		},
		"jct-by-size": {
			Title: "Completion time by job size", X: size, Y: chart.Axis{Label: "mean completion time (s)", Log: true}, Markers: true,
			Narrow: true, Lines: bySize(func(own, _ class) float64 { return own.completion }),
		},
		"slowdown-by-size": {
			Title: "Slowdown by job size", X: size, Y: chart.Axis{Label: "mean of completion time / work", Log: true}, Markers: true,
			Narrow: true, Lines: bySize(func(own, _ class) float64 { return own.slowdown }),
		},
		"ratio-by-size": {
			Title: "Who gains and who pays", X: size, Y: chart.Axis{Label: "completion time / the first policy's", Log: true}, Markers: true,
			Narrow: true, Lines: bySize(func(own, first class) float64 { return own.completion / first.completion }),
		},
		"jobs-in-system": {
			Title: "Jobs in the system", X: clock, Y: chart.Axis{Label: "jobs", FromZero: true},
			Lines: r.lines(func(policy int) []chart.Point { return r.Timelines[policy].jobs }),
		},
		"utilization": {
			Title: "Utilisation", X: clock, Y: chart.Axis{Label: "% of the cluster running tasks", FromZero: true},
			Lines: r.lines(func(policy int) []chart.Point { return r.Timelines[policy].utilization }),
		},
	}
	if r.Sweep != "" {
		charts["sweep"], charts["sweep-ratio"] = r.sweepCharts()
	}
	return charts
}

func (r *Report) lines(of func(policy int) []chart.Point) []chart.Line {
	var lines []chart.Line
	for policy, label := range r.last().Labels {
		lines = append(lines, chart.Line{Name: label, Points: of(policy)})
	}
	return lines
}

const curvePoints = 120

func (s *Sample) distribution(policy int) []chart.Point {
	times := sorted(s.jobs[policy], func(j job) float64 { return j.completion })
	points := make([]chart.Point, min(curvePoints, len(times)))
	for i := range points {
		rank := i * (len(times) - 1) / max(1, len(points)-1)
		points[i] = chart.Point{X: times[rank], Y: 100 * float64(rank+1) / float64(len(times))}
	}
	return points
}

// tail runs from the median to the slowest job, at even steps on a logarithmic scale.
func (s *Sample) tail(policy int) []chart.Point {
	times := sorted(s.jobs[policy], func(j job) float64 { return j.completion })
	var points []chart.Point
	for slower := (len(times) + 1) / 2; slower > 0; slower = slower * 9 / 10 {
		points = append(points, chart.Point{X: times[len(times)-slower], Y: 100 * float64(slower) / float64(len(times))})
	}
	return points
}

func (r *Report) sweepCharts() (times, ratios *chart.Chart) {
	x, places := r.sweepAxis()
	times = &chart.Chart{Title: "Completion time by " + r.Sweep, X: x, Y: chart.Axis{Label: "mean completion time (s)", Log: true}, Markers: true}
	ratios = &chart.Chart{Title: "Ratio to the first policy", X: x, Y: chart.Axis{Label: "ratio of mean completion time", Log: true}, Markers: true}
	byObjective := r.Sweep != "objective" && r.last().objective() != string(env.JCT)
	if byObjective {
		ratios.Y.Label = "ratio of " + r.last().objective()
	}
	// The last point's policies come first, to have the colours that they have in the other charts.
	labels := slices.Clone(r.last().Labels)
	for _, point := range r.Points {
		for _, label := range point.Labels {
			if !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
	}
	for _, label := range labels {
		time, ratio := chart.Line{Name: label}, chart.Line{Name: label}
		for i, point := range r.Points {
			if policy := slices.Index(point.Labels, label); policy >= 0 {
				s := point.Policies[policy]
				if byObjective {
					s.Ratio, s.RatioCI95 = s.ObjectiveRatio, s.ObjectiveRatioCI95
				}
				time.Points = insert(time.Points, places[i], s.MeanJCT, s.MeanJCTCI95)
				ratio.Points = insert(ratio.Points, places[i], s.Ratio, s.RatioCI95)
			}
		}
		times.Lines, ratios.Lines = append(times.Lines, time), append(ratios.Lines, ratio)
	}
	return times, ratios
}

func (p Point) objective() string { return p.Settings.Set["objective"] }

// insert keeps points in order of x, however the values were typed.
func insert(points []chart.Point, x float64, y, margin report.Figure) []chart.Point {
	at := len(points)
	for at > 0 && points[at-1].X > x {
		at--
	}
	return slices.Insert(points, at, chart.Point{X: x, Y: float64(y), Margin: float64(margin)})
}

// sweepAxis places the points by their values, or side by side if those are not numbers.
func (r *Report) sweepAxis() (chart.Axis, []float64) {
	var names []string
	var numbers, positions []float64
	for i, point := range r.Points {
		names, positions = append(names, point.Value), append(positions, float64(i))
		if number, err := strconv.ParseFloat(point.Value, 64); err == nil && math.Abs(number) < math.MaxFloat64 {
			numbers = append(numbers, number)
		}
	}
	if len(numbers) < len(names) {
		return chart.Axis{Label: r.Sweep, Names: names}, positions
	}
	least := slices.Min(numbers)
	return chart.Axis{Label: r.Sweep, Log: least > 0 && slices.Max(numbers) >= 10*least}, numbers
}
