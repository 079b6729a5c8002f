package simkit

import (
	"cmp"
	"slices"
)

// Ranking keeps small whole numbers, such as jobs' slots, in the order of their keys. It asks
// again only for the keys of items that were touched, so a rule that wants the first few of
// many jobs need not look at them all. The zero value is empty.
type Ranking struct {
	// sorted has the first item last. The first ones change most, and cost least to move there.
	sorted  []ranked
	items   []rankedItem
	touched []int32
}

// Key places an item in a Ranking: by rising Value, which is never NaN, and then by rising Tie.
// No two items have the same Tie.
type Key struct {
	Value float64
	Tie   int
}

type ranked struct {
	Key
	item int32
}

type rankedItem struct {
	Key
	listed, touched bool
}

// fewTouched is the most items that are moved one by one. More are sorted in one go.
const fewTouched = 64

// Reset empties the ranking and keeps its memory.
func (r *Ranking) Reset() { r.sorted, r.items, r.touched = r.sorted[:0], r.items[:0], r.touched[:0] }

// Touch notes that an item has come, has gone or may have another key.
func (r *Ranking) Touch(item int) {
	for len(r.items) <= item {
		r.items = append(r.items, rankedItem{})
	}
	if it := &r.items[item]; !it.touched {
		it.touched, r.touched = true, append(r.touched, int32(item))
	}
}

// Update asks for the key of each touched item, and whether it is to be listed at all.
func (r *Ranking) Update(keyOf func(item int) (key Key, listed bool)) {
	oneByOne := len(r.touched) <= fewTouched
	if !oneByOne {
		r.sorted = slices.DeleteFunc(r.sorted, func(x ranked) bool { return r.items[x.item].touched })
	}
	for _, item := range r.touched {
		old := r.items[item]
		key, listed := keyOf(int(item))
		r.items[item] = rankedItem{Key: key, listed: listed}
		if !oneByOne {
			if listed {
				r.sorted = append(r.sorted, ranked{key, item})
			}
			continue
		}
		if old.listed {
			at := r.place(old.Key)
			r.sorted = append(r.sorted[:at], r.sorted[at+1:]...)
		}
		if listed {
			r.sorted = slices.Insert(r.sorted, r.place(key), ranked{key, item})
		}
	}
	if !oneByOne {
		slices.SortFunc(r.sorted, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.Value, a.Value), b.Tie-a.Tie) })
	}
	r.touched = r.touched[:0]
}

// place counts the listed items that come after a key.
func (r *Ranking) place(key Key) int {
	low, high := 0, len(r.sorted)
	for low < high {
		middle := (low + high) / 2
		if x := &r.sorted[middle]; x.Value > key.Value || x.Value == key.Value && x.Tie > key.Tie {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// Len counts the items that the last Update listed.
func (r *Ranking) Len() int { return len(r.sorted) }

// At returns the item that has so many others before it.
func (r *Ranking) At(position int) int { return int(r.sorted[len(r.sorted)-1-position].item) }

// KeyAt returns that item's key.
func (r *Ranking) KeyAt(position int) Key { return r.sorted[len(r.sorted)-1-position].Key }
