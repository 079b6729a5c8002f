package rigid

import (
	"math"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// queue keeps the waiting stages in an order. It is a treap in which each node knows the fewest
// processors and the least estimate below it, so that a search skips the parts that cannot fit.
type queue struct {
	order *Order
	// nodes[0] stands for no node.
	nodes []node
	spare []int32
	root  int32
}

type node struct {
	Request
	key      float64
	priority uint64
	// children are the earlier and the later subtree.
	children [2]int32
	least    bounds
}

// bounds are the fewest processors and the least estimate in a subtree.
type bounds struct {
	procs    int
	estimate env.Time
}

func (q *queue) reset(order *Order) {
	q.order, q.spare, q.root = order, q.spare[:0], 0
	q.nodes = append(q.nodes[:0], node{least: bounds{math.MaxInt, workload.Never}})
}

func (q *queue) copyFrom(from *queue) {
	q.order, q.root = from.order, from.root
	q.nodes, q.spare = append(q.nodes[:0], from.nodes...), append(q.spare[:0], from.spare...)
}

func (q *queue) len() int { return len(q.nodes) - 1 - len(q.spare) }

func (q *queue) key(r Request) float64 {
	if q.order == nil {
		return 0
	}
	return q.order.Key(r)
}

// side is the child of n under which a stage with the given key belongs.
func (n *node) side(key float64, job, stage int) int {
	if key < n.key || key == n.key && (job < n.Job || job == n.Job && stage < n.Stage) {
		return 0
	}
	return 1
}

func (q *queue) push(r Request) {
	if len(q.spare) == 0 {
		q.spare, q.nodes = append(q.spare, int32(len(q.nodes))), append(q.nodes, node{})
	}
	added := q.spare[len(q.spare)-1]
	q.spare = q.spare[:len(q.spare)-1]
	q.nodes[added] = node{
		Request: r, key: q.key(r), priority: simkit.Mix(uint64(r.Job), uint64(r.Stage)), least: bounds{r.Procs, r.Estimate},
	}
	q.root = q.insert(q.root, added)
}

// insert adds a node to a subtree, and returns the subtree's new root.
func (q *queue) insert(root, added int32) int32 {
	if root == 0 {
		return added
	}
	n, a := &q.nodes[root], &q.nodes[added]
	side := n.side(a.key, a.Job, a.Stage)
	child := q.insert(n.children[side], added)
	c := &q.nodes[child]
	if c.priority <= n.priority {
		n.children[side] = child
		return q.update(root)
	}
	n.children[side] = c.children[1-side]
	c.children[1-side] = q.update(root)
	return q.update(child)
}

// remove takes out a stage that is in the queue.
func (q *queue) remove(r Request) { q.root = q.cut(q.root, q.key(r), r.Job, r.Stage) }

func (q *queue) cut(root int32, key float64, job, stage int) int32 {
	n := &q.nodes[root]
	if n.Job == job && n.Stage == stage {
		q.spare = append(q.spare, root)
		return q.join(n.children[0], n.children[1])
	}
	side := n.side(key, job, stage)
	n.children[side] = q.cut(n.children[side], key, job, stage)
	return q.update(root)
}

func (q *queue) join(earlier, later int32) int32 {
	a, b := &q.nodes[earlier], &q.nodes[later]
	switch {
	case earlier == 0 || later == 0:
		return max(earlier, later)
	case a.priority > b.priority:
		a.children[1] = q.join(a.children[1], later)
		return q.update(earlier)
	}
	b.children[0] = q.join(earlier, b.children[0])
	return q.update(later)
}

func (q *queue) update(root int32) int32 {
	n := &q.nodes[root]
	a, b := q.nodes[n.children[0]].least, q.nodes[n.children[1]].least
	n.least = bounds{min(n.Procs, a.procs, b.procs), min(n.Estimate, a.estimate, b.estimate)}
	return root
}

// narrowest is the fewest processors that a waiting stage needs.
func (q *queue) narrowest() int { return q.nodes[q.root].least.procs }

// first finds the first stage of a subtree that fits in a gap.
func (q *queue) first(root int32, gap Gap) (Request, bool) {
	for n := &q.nodes[root]; gap.holds(n.least.procs, n.least.estimate); n = &q.nodes[n.children[1]] {
		if r, found := q.first(n.children[0], gap); found {
			return r, true
		}
		if gap.holds(n.Procs, n.Estimate) {
			return n.Request, true
		}
	}
	return Request{}, false
}

// each yields in order the stages of a subtree that need at most so many processors.
func (q *queue) each(root int32, procs int, yield func(Request) bool) bool {
	for n := &q.nodes[root]; n.least.procs <= procs; n = &q.nodes[n.children[1]] {
		if !q.each(n.children[0], procs, yield) || n.Procs <= procs && !yield(n.Request) {
			return false
		}
	}
	return true
}
