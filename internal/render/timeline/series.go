package timeline

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/render/chart"
)

// JobsInSystem gives the mean number of jobs in each of n equal stretches of time.
func (t *Timeline) JobsInSystem(n int) []chart.Point {
	s := t.newStretches(n)
	for _, job := range t.Jobs {
		if job.Finish < 0 {
			job.Finish = t.End
		}
		s.add(job.Arrival, job.Finish, 1)
	}
	return s.points
}

// Utilization gives the percentage of the cluster that runs tasks, in the same way.
func (t *Timeline) Utilization(n int) []chart.Point {
	s := t.newStretches(n)
	for _, row := range t.Rows {
		for _, bar := range row.Bars {
			if !bar.Moving {
				s.add(bar.Start, bar.End, 100*float64(bar.Share)/float64(len(t.Rows)))
			}
		}
	}
	return s.points
}

// stretches average a quantity over time. X is in seconds from the first arrival.
type stretches struct {
	begin  env.Time
	length float64
	points []chart.Point
}

func (t *Timeline) newStretches(n int) stretches {
	s := stretches{t.Begin, max(1, t.End-t.Begin).Seconds() / float64(n), make([]chart.Point, n)}
	for i := range s.points {
		s.points[i].X = (float64(i) + 0.5) * s.length
	}
	return s
}

func (s stretches) add(start, end env.Time, amount float64) {
	from, to := (start-s.begin).Seconds()/s.length, (end-s.begin).Seconds()/s.length
	for i := int(from); i < len(s.points) && float64(i) < to; i++ {
		s.points[i].Y += amount * (min(to, float64(i+1)) - max(from, float64(i)))
	}
}
