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
// beforehand, so a change costs no mispredicted branch. A match compares two single words,
// each with an event's time in its high bits and its ticket, which counts the pushes, in its
// low bits. When the tickets run out, or the next event's time does not fit, all are made anew.
type Queue[T any] struct {
	// Node 1 is the root, and the second half of the nodes are the leaves.
	tree   []uint64
	leaves []leaf[T]
	free   []int32 // leaves
	// leafOf has the leaf of each ticket. Its length is a power of two, and issued are in use.
	leafOf []int32
	issued int
	// Keys count time from base. Those of times that do not fit count farTime, and are from far up.
	base         workload.Time
	farTime, far uint64
	// waiting is rebuild's memory: a bit for each ticket.
	waiting []uint64
}

type leaf[T any] struct {
	at    workload.Time
	event T
}

const (
	vacant         = math.MaxUint64
	ticketsPerLeaf = 16
	// topLeaves is the size of the smallest tree, and of the top of any other.
	topLeaves = 64
)

// Len returns the number of events that wait.
func (q *Queue[T]) Len() int { return len(q.leaves) - len(q.free) }

// Reset empties the queue and keeps its memory.
func (q *Queue[T]) Reset() {
	*q = Queue[T]{tree: q.tree[:0], leaves: q.leaves[:0], free: q.free[:0], leafOf: q.leafOf[:0], waiting: q.waiting}
}

// CopyFrom gives q the events of another queue, in q's own memory.
func (q *Queue[T]) CopyFrom(from *Queue[T]) {
	q.tree, q.leaves = append(q.tree[:0], from.tree...), append(q.leaves[:0], from.leaves...)
	q.free, q.leafOf = append(q.free[:0], from.free...), Sized(q.leafOf, len(from.leafOf))
	copy(q.leafOf, from.leafOf[:from.issued])
	q.issued, q.base, q.farTime, q.far = from.issued, from.base, from.farTime, from.far
}

// Prefetch asks the processor for the queue's memory, and changes nothing.
func (q *Queue[T]) Prefetch() {
	Prefetch(q.tree)
	Prefetch(q.leaves)
	Prefetch(q.leafOf[max(0, q.issued-len(q.leaves)):min(len(q.leafOf), q.issued+len(q.leaves))])
}

// Push adds an event.
func (q *Queue[T]) Push(at workload.Time, event T) { *q.Add(at) = event }

// Add is Push for a large event, which the caller writes in place over whatever was there.
func (q *Queue[T]) Add(at workload.Time) *T {
	if len(q.free) == 0 {
		q.rebuild(max(topLeaves, 2*len(q.leaves)))
	}
	leaf := q.free[len(q.free)-1]
	q.free = q.free[:len(q.free)-1]
	q.put(leaf, at)
	return &q.leaves[leaf].event
}

// Peek returns the next event and its time. The queue must not be empty.
func (q *Queue[T]) Peek() (workload.Time, T) {
	next := &q.leaves[q.next()]
	return next.at, next.event
}

// Next is the time of the next event, or workload.Never if there is none.
func (q *Queue[T]) Next() workload.Time {
	if q.Len() == 0 {
		return workload.Never
	}
	return q.leaves[q.next()].at
}

// Pop removes and returns the next event. The queue must not be empty.
func (q *Queue[T]) Pop() (workload.Time, T) {
	at, event := q.Take()
	return at, *event
}

// Take is Pop for a large event, which is valid until another is added.
func (q *Queue[T]) Take() (workload.Time, *T) {
	leaf := q.next()
	q.free = append(q.free, leaf)
	q.put(leaf, gone)
	return q.leaves[leaf].at, &q.leaves[leaf].event
}

// Replace is Pop followed by Push, at half the cost.
func (q *Queue[T]) Replace(at workload.Time, event T) {
	q.leaves[q.next()].event = event
	q.Postpone(at)
}

// First is Peek for a caller that changes the event in place.
func (q *Queue[T]) First() (workload.Time, *T) {
	next := &q.leaves[q.next()]
	return next.at, &next.event
}

// Postpone moves the next event to another time, as if it were popped and pushed.
func (q *Queue[T]) Postpone(at workload.Time) { q.put(ofNext, at) }

// All yields the events that wait. Their order says nothing of their times.
func (q *Queue[T]) All(yield func(event *T) bool) {
	for i := range q.leaves {
		if q.tree[len(q.leaves)+i] != vacant && !yield(&q.leaves[i].event) {
			return
		}
	}
}

// Cancel removes the events that a function picks.
func (q *Queue[T]) Cancel(picks func(event *T) bool) {
	before := q.Len()
	for i := range q.leaves {
		if key := &q.tree[len(q.leaves)+i]; *key != vacant && picks(&q.leaves[i].event) {
			*key, q.free = vacant, append(q.free, int32(i))
		}
	}
	if q.Len() < before {
		q.rebuild(len(q.leaves))
	}
}

// Tied reports whether another event is due at the same time as the next one. The queue must
// not be empty.
func (q *Queue[T]) Tied() bool {
	node, second := uint(len(q.leaves))+uint(q.next()), uint64(vacant)
	for ; node >= 2*topLeaves; node /= 2 {
		second = min(second, q.tree[node^1])
	}
	top, n := (*[2 * topLeaves]uint64)(q.tree), node%(2*topLeaves)
	second = min(second, top[n^1], top[n>>1^1], top[n>>2^1], top[n>>3^1], top[n>>4^1], top[n>>5^1])
	return second <= top[1]|q.ticketMask()
}

// Retime moves every event to the time that retime returns for it; retime may also change the
// event. Events of one time still come out in the order in which they were pushed.
func (q *Queue[T]) Retime(retime func(at workload.Time, event *T) workload.Time) {
	for i := range q.leaves {
		if leaf := &q.leaves[i]; q.tree[len(q.leaves)+i] != vacant {
			leaf.at = retime(leaf.at, &leaf.event)
		}
	}
	if q.Len() > 0 {
		q.rebuild(len(q.leaves))
	}
}

func (q *Queue[T]) ticketMask() uint64 { return uint64(len(q.leafOf) - 1) }

func (q *Queue[T]) key(at workload.Time, ticket int) uint64 {
	return min(uint64(at-q.base), q.farTime)*uint64(len(q.leafOf)) + uint64(ticket)
}

func (q *Queue[T]) next() int32 { return q.leafOf[q.tree[1]&q.ticketMask()] }

const (
	// ofNext stands for the next event's leaf. It keeps Postpone small enough to be inlined.
	ofNext = -1
	// gone is the time that empties a leaf.
	gone = -1
)

// put gives a leaf a time, and plays the matches above it again. Simulators spend much of their
// time here, so it is all one function.
func (q *Queue[T]) put(index int32, at workload.Time) {
	if index == ofNext {
		index = q.next()
	}
	winner, stale := uint64(vacant), false
	if at != gone {
		winner = q.key(at, q.issued)
		q.leaves[index].at, q.leafOf[q.issued] = at, index
		q.issued++
		stale = at < q.base || q.issued == len(q.leafOf)
	}
	tree := q.tree
	node := uint(len(tree)/2) + uint(index)
	for ; node >= 2*topLeaves; node /= 2 {
		tree[node], winner = winner, min(winner, tree[node^1])
	}
	// The top is written out on an array, which needs no loop and no check of bounds.
	top, n := (*[2 * topLeaves]uint64)(tree), node%(2*topLeaves)
	top[n], winner = winner, min(winner, top[n^1])
	top[n>>1], winner = winner, min(winner, top[n>>1^1])
	top[n>>2], winner = winner, min(winner, top[n>>2^1])
	top[n>>3], winner = winner, min(winner, top[n>>3^1])
	top[n>>4], winner = winner, min(winner, top[n>>4^1])
	top[n>>5], winner = winner, min(winner, top[n>>5^1])
	top[1] = winner
	if stale || winner >= q.far && winner != vacant {
		q.rebuild(len(q.leaves))
	}
}

// rebuild gives the events the first tickets, in their old order, and a base at which the next
// one's time fits. It also grows the tree to so many leaves.
func (q *Queue[T]) rebuild(size int) {
	earliest := q.renumber()
	for leaf := size - 1; leaf >= len(q.leaves); leaf-- {
		q.free = append(q.free, int32(leaf))
	}
	q.leaves = slices.Grow(q.leaves, size-len(q.leaves))[:size]
	q.leafOf = slices.Grow(q.leafOf, ticketsPerLeaf*size-len(q.leafOf))[:ticketsPerLeaf*size]
	q.farTime = vacant/uint64(len(q.leafOf)) - 1
	q.far, q.base = q.farTime*uint64(len(q.leafOf)), 0
	if q.issued > 0 {
		// Half of the range stays before the next event, for those that are pushed ahead of it.
		q.base = max(0, earliest-workload.Time(q.farTime/2))
	}
	tree := Sized(q.tree, 2*size)
	for leaf := range size {
		tree[size+leaf] = vacant
	}
	for ticket, leaf := range q.leafOf[:q.issued] {
		tree[size+int(leaf)] = q.key(q.leaves[leaf].at, ticket)
	}
	for node := size - 1; node > 0; node-- {
		tree[node] = min(tree[2*node], tree[2*node+1])
	}
	q.tree = tree
}

// renumber drops the tickets of the events that have gone, and returns the earliest time.
func (q *Queue[T]) renumber() workload.Time {
	earliest := workload.Never
	q.waiting, q.issued = Zeroed(q.waiting, len(q.leafOf)/64), 0
	for leaf, key := range q.tree[len(q.leaves):] {
		if key != vacant {
			ticket := key & q.ticketMask()
			q.waiting[ticket/64] |= 1 << (ticket % 64)
			earliest = min(earliest, q.leaves[leaf].at)
		}
	}
	for i, word := range q.waiting {
		for ; word != 0; word &= word - 1 {
			q.leafOf[q.issued] = q.leafOf[64*i+bits.TrailingZeros64(word)]
			q.issued++
		}
	}
	return earliest
}
