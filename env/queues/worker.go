package queues

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
)

const idle = -1

// Entry is the tasks of one job that wait on one worker.
type Entry struct {
	id, slot, waiting int32
	// share is its place among its job's shares.
	share int32
}

// Slot is the Slot of the entry's job.
func (e Entry) Slot() int { return int(e.slot) }

// Waiting counts the entry's tasks.
func (e Entry) Waiting() int { return int(e.waiting) }

type worker struct {
	// entries is in order of job id. It keeps emptied ones until someone reads the queue, since
	// closing each gap at once would make a long queue slow. lastEmptied is where the latest is.
	entries              []Entry
	emptied, lastEmptied int
	// running is the slot of the job whose task began at started, or idle.
	running int32
	// listed says that the worker is in turns or held.
	listed  bool
	started env.Time
	// end and queued are true times, which placement reads and policies never see.
	end, queued env.Time
	index       index
}

// queueLength counts the entries that have a task.
func (w *worker) queueLength() int { return len(w.entries) - w.emptied }

// queue lists those entries.
func (w *worker) queue() []Entry {
	if w.emptied > 0 {
		w.closeGaps()
	}
	return w.entries
}

func (w *worker) closeGaps() {
	if w.emptied == 1 {
		w.entries = simkit.Remove(w.entries, w.lastEmptied)
	} else {
		w.entries = slices.DeleteFunc(w.entries, func(e Entry) bool { return e.waiting == 0 })
	}
	w.emptied = 0
}

// find returns the position in entries of a job that has a task waiting here.
func (w *worker) find(id int) (position int, found bool) {
	for rest := len(w.entries); rest > 1; rest -= rest / 2 {
		if int(w.entries[position+rest/2].id) <= id {
			position += rest / 2
		}
	}
	return position, int(w.entries[position].id) == id && w.entries[position].waiting > 0
}

// takeTask removes one task from the entry at a position, and returns what is left of that.
func (w *worker) takeTask(position int) Entry {
	w.entries[position].waiting--
	entry := w.entries[position]
	if entry.waiting == 0 {
		w.emptied, w.lastEmptied = w.emptied+1, position
		if 2*w.emptied > len(w.entries) {
			w.closeGaps()
		}
	}
	return entry
}
