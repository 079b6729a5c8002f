package queues

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
)

// forecast caches when each entry would end if all queues were served by job id. Features
// alone read it, so a baseline never pays for it. An arrival or a new estimate discards it,
// and between those only the workers and jobs that have changed are worked out again.
type forecast struct {
	valid   bool
	workers []workerForecast
	jobs    []jobForecast // by slot
	// cells has one for each entry. Those of a job lie together.
	cells  []cell
	ranked []uint64
}

type workerForecast struct {
	// from is when the queue would begin to be served, or outdated, and until when it would end.
	from, until env.Time
}

const outdated = -1

type jobForecast struct {
	first, end int32 // its cells
	// latest and largest are the greatest end and waiting among its cells, unless it is stale.
	stale   bool
	largest int32
	latest  env.Time
	// row is its row in the features being written.
	row int32
	// runningUntil is the latest end of its running tasks.
	runningUntil env.Time
}

func (j *jobForecast) tail() env.Time { return max(j.latest, j.runningUntil) }

type cell struct {
	end     env.Time
	waiting int32
}

// noteStart follows the start of one of an entry's tasks.
func (f *forecast) noteStart(worker int32, entry Entry) {
	f.workers[worker].from, f.jobs[entry.slot].stale = outdated, true
	f.cells[entry.cell] = cell{waiting: entry.waiting}
}

// updateForecast brings the forecast up to the present.
func (s *simulator) updateForecast() {
	f := &s.forecast
	if !f.valid {
		s.layOutForecast()
	}
	for _, job := range s.core.Jobs() {
		f.jobs[job.Slot()].runningUntil = 0
	}
	for i := range s.workers {
		w := &s.workers[i]
		from := s.freeAt(w)
		if w.running != idle {
			j := &f.jobs[w.running]
			j.runningUntil = max(j.runningUntil, from)
		}
		if from != f.workers[i].from {
			f.workers[i] = workerForecast{from, s.forecastQueue(w.queue, from)}
		}
	}
	for _, job := range s.core.Jobs() {
		if j := &f.jobs[job.Slot()]; j.stale {
			j.stale, j.latest, j.largest = false, 0, 0
			for _, c := range f.cells[j.first:j.end] {
				j.latest, j.largest = max(j.latest, c.end), max(j.largest, c.waiting)
			}
		}
	}
}

// forecastQueue sets the ends of a queue's entries, and returns the last.
func (s *simulator) forecastQueue(queue []Entry, end env.Time) env.Time {
	for _, entry := range queue {
		end += env.Time(entry.waiting) * s.jobs[entry.slot].estimate
		c, j := &s.forecast.cells[entry.cell], &s.forecast.jobs[entry.slot]
		if end < c.end && c.end == j.latest {
			j.stale = true
		}
		c.end, j.latest = end, max(j.latest, end)
	}
	return end
}

// layOutForecast gives every entry a cell, and marks everything as out of date.
func (s *simulator) layOutForecast() {
	f, cells := &s.forecast, int32(0)
	f.valid, f.workers, f.jobs = true, simkit.Sized(f.workers, len(s.workers)), simkit.Sized(f.jobs, len(s.jobs))
	for _, job := range s.core.Jobs() {
		f.jobs[job.Slot()] = jobForecast{first: cells, end: cells, stale: true}
		cells += s.jobs[job.Slot()].entries
	}
	f.cells = simkit.Sized(f.cells, int(cells))
	for i := range s.workers {
		f.workers[i].from = outdated
		for k := range s.workers[i].queue {
			entry := &s.workers[i].queue[k]
			j := &f.jobs[entry.slot]
			entry.cell, f.cells[j.end] = j.end, cell{waiting: entry.waiting}
			j.end++
		}
	}
}
