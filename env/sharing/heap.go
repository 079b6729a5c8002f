package sharing

import "github.com/dagym/dagym/env"

// jobHeap gives the job with the least key, ties to the oldest. Its methods take positions, which
// says for each slot where its job is, so that any job can be taken out. Heaps that have no job
// in common can share one such list.
type jobHeap []entry

type entry struct {
	key      env.Time
	id, slot int32
}

func (a entry) before(b entry) bool { return a.key < b.key || a.key == b.key && a.id < b.id }

func (h *jobHeap) push(e entry, positions []int32) {
	*h = append(*h, e)
	h.settle(len(*h)-1, e, positions)
}

func (h *jobHeap) remove(slot int, positions []int32) {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	if at := int(positions[slot]); at < len(*h) {
		h.settle(at, last, positions)
	}
}

// settle fills a hole with an entry, and moves that up or down to its place.
func (h *jobHeap) settle(at int, e entry, positions []int32) {
	list := *h
	moveHole := func(to int) {
		list[at], positions[list[to].slot] = list[to], int32(at)
		at = to
	}
	for at > 0 && e.before(list[(at-1)/2]) {
		moveHole((at - 1) / 2)
	}
	for child := 2*at + 1; child < len(list); child = 2*at + 1 {
		if child+1 < len(list) && list[child+1].before(list[child]) {
			child++
		}
		if !list[child].before(e) {
			break
		}
		moveHole(child)
	}
	list[at], positions[e.slot] = e, int32(at)
}
