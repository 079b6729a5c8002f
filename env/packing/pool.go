package packing

// pool hands out items and takes them back. After a reset it hands them out in the same order
// again, so that each has the same use as before, and room for it.
type pool[T any] struct {
	items []*T
	// The first used items have been handed out, and spare lists those of them that came back.
	used  int
	spare []int
}

func (p *pool[T]) reset() { p.used, p.spare = 0, p.spare[:0] }

// take returns an item, which holds whatever it held last, and its index.
func (p *pool[T]) take() (*T, int) {
	if last := len(p.spare) - 1; last >= 0 {
		index := p.spare[last]
		p.spare = p.spare[:last]
		return p.items[index], index
	}
	p.grow(p.used + 1)
	return p.items[p.used-1], p.used - 1
}

func (p *pool[T]) give(index int) { p.spare = append(p.spare, index) }

func (p *pool[T]) grow(used int) {
	for p.used = used; len(p.items) < used; {
		p.items = append(p.items, new(T))
	}
}

// mirror hands out the same indices as another pool has. The caller copies the items.
func (p *pool[T]) mirror(from *pool[T]) {
	p.grow(from.used)
	p.spare = append(p.spare[:0], from.spare...)
}
