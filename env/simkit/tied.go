package simkit

// Tied reports whether another event is due at the same time as the next one. The queue must
// not be empty.
func (q *Queue[T]) Tied() bool {
	next := q.tree[1]
	for node := uint64(len(q.tree)/2) + next.leaf; node > 1; node /= 2 {
		if q.tree[node^1].at == next.at {
			return true
		}
	}
	return false
}
