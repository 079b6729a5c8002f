package simkit

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dagym/dagym/workload"
)

// Queue gives out events in order of time, and those of one time in the order in which they
// were pushed. Times are never negative. The zero value is empty, and it allocates only to grow.
//
// It is a tournament tree and not a heap: the path from a leaf to the root is known
// beforehand, so a change costs no mispredicted branch.
type Queue[T any] struct {
	// Node 1 is the root, and the second half of the nodes are the leaves.
	tree   []ticket
	events []T   // by leaf
	free   []int // leaves
	pushed uint64
}

type ticket struct{ at, order, leaf uint64 }

var vacant = ticket{at: math.MaxUint64}

// Len returns the number of events that wait.
func (q *Queue[T]) Len() int { return len(q.events) - len(q.free) }

// Reset empties the queue and keeps its memory.
func (q *Queue[T]) Reset() {
	q.tree, q.events, q.free, q.pushed = q.tree[:0], q.events[:0], q.free[:0], 0
}

// Clone returns a queue with the same events that shares no memory with q.
func (q *Queue[T]) Clone() Queue[T] {
	return Queue[T]{slices.Clone(q.tree), slices.Clone(q.events), slices.Clone(q.free), q.pushed}
}

// Push adds an event.
func (q *Queue[T]) Push(at workload.Time, event T) {
	if len(q.free) == 0 {
		q.grow()
	}
	leaf := q.free[len(q.free)-1]
	q.free = q.free[:len(q.free)-1]
	q.put(uint64(leaf), at, event)
}

// Peek returns the next event and its time. The queue must not be empty.
func (q *Queue[T]) Peek() (workload.Time, T) {
	return workload.Time(q.tree[1].at), q.events[q.tree[1].leaf]
}

// Pop removes and returns the next event. The queue must not be empty.
func (q *Queue[T]) Pop() (workload.Time, T) {
	at, event := q.Peek()
	leaf := q.tree[1].leaf
	q.free = append(q.free, int(leaf))
	replay(q.tree, ticket{at: vacant.at, leaf: leaf})
	return at, event
}

// Replace is Pop followed by Push, at half the cost.
func (q *Queue[T]) Replace(at workload.Time, event T) { q.put(q.tree[1].leaf, at, event) }

func (q *Queue[T]) put(leaf uint64, at workload.Time, event T) {
	q.events[leaf] = event
	q.pushed++
	replay(q.tree, ticket{uint64(at), q.pushed, leaf})
}

// grow doubles the leaves of a queue that is full.
func (q *Queue[T]) grow() {
	old := len(q.events)
	size := max(4, 2*old)
	q.events = slices.Grow(q.events, size-old)[:size]
	q.tree = slices.Grow(q.tree, 2*size-len(q.tree))[:2*size]
	copy(q.tree[size:], q.tree[old:2*old])
	for leaf := size - 1; leaf >= old; leaf-- {
		q.tree[size+leaf], q.free = vacant, append(q.free, leaf)
	}
	for node := size - 1; node > 0; node-- {
		q.tree[node] = earlier(q.tree[2*node], q.tree[2*node+1])
	}
}

// replay puts a ticket on its leaf and plays the matches above it again.
func replay(tree []ticket, winner ticket) {
	node := uint64(len(tree)/2) + winner.leaf
	for ; node > 1; node /= 2 {
		tree[node] = winner
		winner = earlier(winner, tree[node^1])
	}
	tree[1] = winner
}

func earlier(a, b ticket) ticket {
	_, borrow := bits.Sub64(b.order, a.order, 0)
	_, borrow = bits.Sub64(b.at, a.at, borrow)
	if borrow != 0 {
		a.at, a.order, a.leaf = b.at, b.order, b.leaf
	}
	return a
}

// CopyFrom gives q the events of another queue, in q's own memory.
func (q *Queue[T]) CopyFrom(from *Queue[T]) {
	q.tree, q.events = append(q.tree[:0], from.tree...), append(q.events[:0], from.events...)
	q.free, q.pushed = append(q.free[:0], from.free...), from.pushed
}

// Retime moves every event to the time that retime returns for it; retime may also change the
// event. Events of one time still come out in the order in which they were pushed.
func (q *Queue[T]) Retime(retime func(at workload.Time, event *T) workload.Time) {
	size := len(q.events)
	for leaf := range size {
		if ticket := &q.tree[size+leaf]; ticket.at != vacant.at {
			ticket.at = uint64(retime(workload.Time(ticket.at), &q.events[leaf]))
		}
	}
	for node := size - 1; node > 0; node-- {
		q.tree[node] = earlier(q.tree[2*node], q.tree[2*node+1])
	}
}
