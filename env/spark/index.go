package spark

import (
	"math"
	"math/bits"

	"github.com/dagym/dagym/env/simkit"
)

// order is a way to rank a job's eligible stages. Ties go to the lower index.
type order uint8

// The rules for an executor whose stage has no work need the first two.
const (
	byIndex order = iota
	byUnlock
	byPolicy
	orders
)

// rank is lower for a stage that comes earlier in the order.
func (j *jobState) rank(by order, stage int32) int64 {
	switch {
	case by == byUnlock && j.job.Stage(int(stage)).Runnable():
		return int64(j.stages[stage].unlockOrder) + math.MinInt64
	case by != byPolicy:
		return 0
	case j.stageOrder.Rank != nil:
		return j.stageOrder.Rank(j.job, int(stage))
	}
	return int64(j.numbers[stage])
}

const wordBits = 64

// index is the set of a job's eligible stages. A job too large for one word also has a
// tournament tree over the words, whose matches are replayed only when someone asks, so a
// decision costs the logarithm of the job's size.
type index struct {
	members []uint64
	// Node 1 is the root, and the second half of the nodes are the words.
	tree []match
}

type match struct {
	known   uint8 // a bit for each order
	winners [orders]int32
}

func (x *index) reset(stages int) {
	words := (stages + wordBits - 1) / wordBits
	x.members, x.tree = simkit.Zeroed(x.members, words), x.tree[:0]
	if words > 1 {
		x.tree = simkit.Zeroed(x.tree, 2<<bits.Len(uint(words-1)))
	}
}

func (x *index) copyFrom(from *index) {
	x.members, x.tree = append(x.members[:0], from.members...), append(x.tree[:0], from.tree...)
}

// touchAll notes that any stage's rank may have changed.
func (x *index) touchAll() { clear(x.tree) }

// nth returns the member that has n members below it.
func (x *index) nth(n int) int {
	for w, word := range x.members {
		if count := bits.OnesCount64(word); n >= count {
			n -= count
			continue
		}
		for range n {
			word &= word - 1
		}
		return w*wordBits + bits.TrailingZeros64(word)
	}
	return none
}

// touch notes that a stage's membership or rank may have changed.
func (x *index) touch(stage int32) {
	if len(x.tree) == 0 {
		return
	}
	for node := len(x.tree)/2 + int(uint32(stage)/wordBits); node > 0 && x.tree[node].known != 0; node /= 2 {
		x.tree[node].known = 0
	}
}

// first returns the job's first eligible stage in an order, or none.
func (j *jobState) first(by order) int32 {
	if len(j.index.tree) == 0 {
		return j.firstInWord(by, 0)
	}
	return j.winner(by, 1)
}

func (j *jobState) winner(by order, node int) int32 {
	m := &j.index.tree[node]
	if m.known&(1<<by) != 0 {
		return m.winners[by]
	}
	best := int32(none)
	if word := node - len(j.index.tree)/2; word < 0 {
		best = j.earlier(by, j.winner(by, 2*node), j.winner(by, 2*node+1))
	} else if word < len(j.index.members) {
		best = j.firstInWord(by, word)
	}
	m.known, m.winners[by] = m.known|1<<by, best
	return best
}

func (j *jobState) earlier(by order, low, high int32) int32 {
	if low == none || high != none && j.rank(by, high) < j.rank(by, low) {
		return high
	}
	return low
}

func (j *jobState) firstInWord(by order, w int) int32 {
	best, bestRank := int32(none), int64(0)
	for word := j.index.members[w]; word != 0; word &= word - 1 {
		stage := int32(w*wordBits + bits.TrailingZeros64(word))
		if rank := j.rank(by, stage); best == none || rank < bestRank {
			best, bestRank = stage, rank
		}
	}
	return best
}
