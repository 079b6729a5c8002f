package env

import (
	"math/bits"
	"slices"
)

// sumDescendants gives each node the total weight of its descendants, each counted once.
// order lists parents before children. The result reuses dst.
//
// It follows 64 possible descendants at a time in one word for each node, so memory stays
// linear, and a graph of up to 256 nodes allocates nothing.
func sumDescendants[T ~int64](dst []T, order []int32, children func(int) []int32, weight func(int) T) []T {
	dst = slices.Grow(dst[:0], len(order))[:len(order)]
	clear(dst)
	var small [256]uint64
	reaches := slices.Grow(small[:0], len(order))[:len(order)]
	var weights [64]T
	for first := 0; first < len(order); first += 64 {
		end := min(first+64, len(order))
		for k := first; k < end; k++ {
			weights[k-first] = weight(int(order[k]))
		}
		clear(reaches)
		// Neighbours mostly reach the same set, so one remembered sum saves most of the adding.
		var lastSet uint64
		var lastSum T
		for k := end - 1; k >= 0; k-- {
			node := order[k]
			var set uint64
			for _, child := range children(int(node)) {
				set |= reaches[child]
			}
			for changed := set ^ lastSet; changed != 0; changed &= changed - 1 {
				bit := bits.TrailingZeros64(changed)
				lastSum += weights[bit] * (T(set>>bit&1)*2 - 1)
			}
			lastSet = set
			dst[node] += lastSum
			if k >= first {
				set |= 1 << (k - first)
			}
			reaches[node] = set
		}
	}
	return dst
}
