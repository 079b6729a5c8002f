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
	// leafOf has the leaf of each ticket so far.
	leafOf     []int32
	ticketBits uint8
	// Keys count time from base. far is the key, less its ticket, of the times that do not fit.
	base workload.Time
	far  uint64
}

type leaf[T any] struct {
	at    workload.Time
	event T
}

const (
	vacant = math.MaxUint64
	// There are 2 ^ spareTicketBits tickets for each leaf.
	spareTicketBits = 4
)

// Len returns the number of events that wait.
func (q *Queue[T]) Len() int { return len(q.leaves) - len(q.free) }

// Reset empties the queue and keeps its memory.
func (q *Queue[T]) Reset() {
	*q = Queue[T]{tree: q.tree[:0], leaves: q.leaves[:0], free: q.free[:0], leafOf: q.leafOf[:0]}
}

// Clone returns a queue with the same events that shares no memory with q.
func (q *Queue[T]) Clone() (twin Queue[T]) {
	twin.CopyFrom(q)
	return twin
}

// CopyFrom gives q the events of another queue, in q's own memory.
func (q *Queue[T]) CopyFrom(from *Queue[T]) {
	q.tree, q.leaves = append(q.tree[:0], from.tree...), append(q.leaves[:0], from.leaves...)
	q.free, q.leafOf = append(q.free[:0], from.free...), append(q.leafOf[:0], from.leafOf...)
	q.ticketBits, q.base, q.far = from.ticketBits, from.base, from.far
}

// Push adds an event.
func (q *Queue[T]) Push(at workload.Time, event T) {
	if len(q.free) == 0 {
		q.rebuild(max(4, 2*len(q.leaves)))
	}
	leaf := q.free[len(q.free)-1]
	q.free = q.free[:len(q.free)-1]
	q.put(leaf, at, event)
}

// Peek returns the next event and its time. The queue must not be empty.
func (q *Queue[T]) Peek() (workload.Time, T) {
	next := &q.leaves[q.next()]
	return next.at, next.event
}

// Pop removes and returns the next event. The queue must not be empty.
func (q *Queue[T]) Pop() (workload.Time, T) {
	leaf := q.next()
	q.free = append(q.free, leaf)
	if winner := replay(q.tree, leaf, vacant); winner >= q.far && winner != vacant {
		q.rebuild(len(q.leaves))
	}
	return q.leaves[leaf].at, q.leaves[leaf].event
}

// Replace is Pop followed by Push, at half the cost.
func (q *Queue[T]) Replace(at workload.Time, event T) { q.put(q.next(), at, event) }

// Tied reports whether another event is due at the same time as the next one. The queue must
// not be empty.
func (q *Queue[T]) Tied() bool {
	latest := q.tree[1] | q.ticketMask()
	for node := uint(len(q.leaves)) + uint(q.next()); node > 1; node /= 2 {
		if q.tree[node^1] <= latest {
			return true
		}
	}
	return false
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

// The remainders by 64 spare the compiler's checks for longer shifts.
func (q *Queue[T]) ticketMask() uint64 { return 1<<(q.ticketBits%64) - 1 }

func (q *Queue[T]) key(at workload.Time, ticket int) uint64 {
	shift := q.ticketBits % 64
	return min(uint64(at-q.base), q.far>>shift)<<shift | uint64(ticket)
}

func (q *Queue[T]) next() int32 { return q.leafOf[q.tree[1]&q.ticketMask()] }

func (q *Queue[T]) put(index int32, at workload.Time, event T) {
	ticket := len(q.leafOf)
	q.leaves[index] = leaf[T]{at, event}
	q.leafOf = append(q.leafOf, index)
	if replay(q.tree, index, q.key(at, ticket)) >= q.far || at < q.base || uint64(ticket) == q.ticketMask() {
		q.rebuild(len(q.leaves))
	}
}

// rebuild gives the events the first tickets, in their old order, and a base at which the next
// one's time fits. It also grows the tree to so many leaves.
func (q *Queue[T]) rebuild(size int) {
	old, waiting, earliest := len(q.leaves), q.leafOf[:0], workload.Never
	keys, mask := q.tree[old:], q.ticketMask()
	for ticket, leaf := range q.leafOf {
		if key := keys[leaf]; key&mask == uint64(ticket) && key != vacant {
			waiting, earliest = append(waiting, leaf), min(earliest, q.leaves[leaf].at)
		}
	}
	q.leafOf, q.leaves, q.tree = waiting, slices.Grow(q.leaves, size-old)[:size], Sized(q.tree, 2*size)
	for leaf := size - 1; leaf >= old; leaf-- {
		q.free = append(q.free, int32(leaf))
	}
	q.ticketBits = uint8(bits.Len(uint(size-1)) + spareTicketBits)
	q.far, q.base = (vacant>>q.ticketBits-1)<<q.ticketBits, 0
	if len(waiting) > 0 {
		// Half of the range stays before the next event, for those that are pushed ahead of it.
		q.base = max(0, earliest-workload.Time(q.far>>q.ticketBits/2))
	}
	for leaf := range size {
		q.tree[size+leaf] = vacant
	}
	for ticket, leaf := range waiting {
		q.tree[size+int(leaf)] = q.key(q.leaves[leaf].at, ticket)
	}
	for node := size - 1; node > 0; node-- {
		q.tree[node] = min(q.tree[2*node], q.tree[2*node+1])
	}
}

// replay puts a key on a leaf, plays the matches above it again, and returns the winner.
func replay(tree []uint64, leaf int32, winner uint64) uint64 {
	for node := uint(len(tree)/2) + uint(leaf); node > 1; node /= 2 {
		tree[node] = winner
		winner = min(winner, tree[node^1])
	}
	tree[1] = winner
	return winner
}
