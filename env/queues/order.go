package queues

import (
	"cmp"
	"slices"

	"github.com/dagym/dagym/env"
)

// Order is a policy's way to rank jobs, least first, with ties to the oldest. Make it once: the
// view remembers the keys of the last order that it was given.
type Order struct {
	// Key must depend on that job alone, and not on the time. It is never NaN.
	Key func(workers *View, job *env.Job) float64
}

// longQueue is the length from which a queue gets an index.
const longQueue = 96

// index finds the first job of a long queue without looking at them all. A job's key does not
// change until one of its tasks starts, somewhere. So the jobs that have not begun are sorted
// once, and only the few that have are compared anew at each decision.
type index struct {
	built bool
	// sorted has the first job last. It may hold jobs that have begun since.
	sorted []ranked
	// begun has the other jobs, in no order. Only their ids and slots count.
	begun []Entry
}

type ranked struct {
	key      float64
	id, slot int32
}

func (r ranked) before(other ranked) bool {
	return r.key < other.key || r.key == other.key && r.id < other.id
}

func lastFirst(a, b ranked) int {
	if a.key == b.key {
		return cmp.Compare(b.id, a.id)
	}
	if a.key < b.key {
		return 1
	}
	return -1
}

func hasBegun(job *env.Job) bool { return job.Unstarted() < job.Stage(0).Tasks() }

// First returns the first job in an order among those with an entry on the offered worker.
func (v *View) First(order *Order) *env.Job {
	s := v.s
	if s.order != order {
		s.order = order
		for _, job := range s.core.Jobs() {
			s.rekey(job)
		}
		for i := range s.workers {
			s.workers[i].index.built = false
		}
	}
	w := s.offered()
	if w.index.built || w.queueLength() >= longQueue {
		return s.core.AtSlot(int(s.firstByIndex(w).slot))
	}
	queue := w.queue()
	best, least := queue[0].slot, s.jobs[queue[0].slot].key
	for _, entry := range queue[1:] {
		if key := s.jobs[entry.slot].key; key < least {
			best, least = entry.slot, key
		}
	}
	return s.core.AtSlot(int(best))
}

func (s *simulator) rank(e Entry) ranked { return ranked{s.jobs[e.slot].key, e.id, e.slot} }

func (s *simulator) firstByIndex(w *worker) ranked {
	x := &w.index
	if !x.built {
		s.buildIndex(w)
	}
	best := ranked{id: -1}
	for ; len(x.sorted) > 0; x.sorted = x.sorted[:len(x.sorted)-1] {
		last := x.sorted[len(x.sorted)-1]
		if job := s.core.Job(int(last.id)); job != nil && !hasBegun(job) {
			best = last
			break
		}
	}
	for _, entry := range x.begun {
		if r := s.rank(entry); best.id < 0 || r.before(best) {
			best = r
		}
	}
	return best
}

func (s *simulator) buildIndex(w *worker) {
	x := &w.index
	*x = index{built: true, sorted: x.sorted[:0], begun: x.begun[:0]}
	for _, entry := range w.queue() {
		if hasBegun(s.core.AtSlot(entry.Slot())) {
			x.begun = append(x.begun, entry)
		} else {
			x.sorted = append(x.sorted, s.rank(entry))
		}
	}
	slices.SortFunc(x.sorted, lastFirst)
}

func (s *simulator) rekey(job *env.Job) {
	if s.order != nil {
		s.jobs[job.Slot()].key = s.order.Key(&s.view, job)
	}
}

// rankArrival adds a job that has just been placed to the indexes of its workers.
func (s *simulator) rankArrival(job *env.Job) {
	s.rekey(job)
	r := s.rank(Entry{id: int32(job.ID()), slot: int32(job.Slot())})
	for _, share := range s.jobs[job.Slot()].shares {
		if x := &s.workers[share.worker].index; x.built {
			at, _ := slices.BinarySearchFunc(x.sorted, r, lastFirst)
			x.sorted = slices.Insert(x.sorted, at, r)
		}
	}
}

// rankStart follows the start of a task on a worker, which has left so much of its entry.
func (s *simulator) rankStart(job *env.Job, w *worker, left Entry) {
	s.rekey(job)
	if job.Unstarted() == job.Stage(0).Tasks()-1 {
		for _, share := range s.jobs[left.slot].shares {
			if x := &s.workers[share.worker].index; x.built {
				x.begun = append(x.begun, left)
			}
		}
	}
	if x := &w.index; x.built && left.waiting == 0 {
		at, last := slices.IndexFunc(x.begun, func(e Entry) bool { return e.id == left.id }), len(x.begun)-1
		x.begun[at], x.begun = x.begun[last], x.begun[:last]
	}
}
