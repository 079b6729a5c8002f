package features

import (
	"cmp"
	"slices"
)

// ranking orders rows by their keys, and equal keys by row. It starts from its last order,
// since few jobs change places between two decisions.
type ranking struct {
	keys  []int64
	order []int32
}

func (r *ranking) sort() []int32 {
	keys := r.keys
	if len(r.order) != len(keys) {
		r.order = r.order[:0]
		for row := range int32(len(keys)) {
			r.order = append(r.order, row)
		}
	}
	// Insertion sort gives up once it has shown that the order was far off.
	order, budget := r.order, 4*len(keys)+32
	for i := 1; i < len(order) && budget >= 0; i++ {
		row, at := order[i], i
		for key := keys[row]; at > 0; at-- {
			before := order[at-1]
			if keys[before] < key || keys[before] == key && before < row {
				break
			}
			order[at] = before
		}
		order[at], budget = row, budget-(i-at)
	}
	if budget < 0 {
		slices.SortFunc(order, func(a, b int32) int {
			if keys[a] != keys[b] {
				return cmp.Compare(keys[a], keys[b])
			}
			return int(a - b)
		})
	}
	return order
}
