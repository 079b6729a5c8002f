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
	n := &q.nodes[added]
	n.Request, n.key, n.children, n.least = r, q.key(r), [2]int32{}, bounds{r.Procs, r.Estimate}
	n.priority = simkit.Mix(uint64(r.Job), uint64(r.Stage))
	q.insert(n, added)
}

// insert goes down to where a node's priority belongs, and splits what is there into its children.
func (q *queue) insert(a *node, added int32) {
	link := &q.root
	for *link != 0 && q.nodes[*link].priority >= a.priority {
		n := &q.nodes[*link]
		n.least = bounds{min(n.least.procs, a.Procs), min(n.least.estimate, a.Estimate)}
		link = &n.children[n.side(a.key, a.Job, a.Stage)]
	}
	if *link != 0 {
		a.children = q.split(*link, a)
		q.update(added)
	}
	*link = added
}

// split parts a subtree into the nodes before another node and those after it.
func (q *queue) split(root int32, at *node) (parts [2]int32) {
	if root == 0 {
		return parts
	}
	n := &q.nodes[root]
	side := n.side(at.key, at.Job, at.Stage)
	parts = q.split(n.children[side], at)
	n.children[side] = parts[1-side]
	parts[1-side] = q.update(root)
	return parts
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

// head is the first stage of a queue that is not empty.
func (q *queue) head() *Request {
	n := &q.nodes[q.root]
	for n.children[0] != 0 {
		n = &q.nodes[n.children[0]]
	}
	return &n.Request
}

// first finds the first stage of a subtree that fits in a gap, or nil.
func (q *queue) first(root int32, gap *Gap) *Request {
	for n := &q.nodes[root]; gap.holds(n.least.procs, n.least.estimate); n = &q.nodes[n.children[1]] {
		if earlier := &q.nodes[n.children[0]]; gap.holds(earlier.least.procs, earlier.least.estimate) {
			if r := q.first(n.children[0], gap); r != nil {
				return r
			}
		}
		if gap.holds(n.Procs, n.Estimate) {
			return &n.Request
		}
	}
	return nil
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
