package simkit

import (
	"slices"

	"github.com/dagym/dagym/internal/numeric/kernel"
)

// long is the length past which moving a list's tail costs more than losing its capacity.
const long = 4096

// Remove takes out one item and keeps the order of the rest. A short list keeps its
// capacity, and a long one closes the gap from the nearer end.
func Remove[T any](list []T, at int) []T {
	if len(list) > long && at < len(list)/2 {
		copy(list[1:], list[:at])
		return list[1:]
	}
	copy(list[at:], list[at+1:])
	return list[:len(list)-1]
}

// Sized returns a list of n items, which are whatever the memory held.
func Sized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }

// Zeroed returns a list of n zeros.
func Zeroed[T any](list []T, n int) []T {
	list = Sized(list, n)
	clear(list)
	return list
}

// Extend adds zeros to a list until it has n items.
func Extend[T any](list *[]T, n int) {
	for len(*list) < n {
		*list = append(*list, *new(T))
	}
}

// At returns an item of a list that grows as needed, such as one that is indexed by a job's slot.
func At[T any](list *[]T, index int) *T {
	Extend(list, index+1)
	return &(*list)[index]
}

// Prefetch asks the processor to bring the start of a list into its cache, and does not wait.
func Prefetch[T any](list []T) { kernel.Prefetch(list) }
