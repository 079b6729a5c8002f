package network

import (
	"slices"

	"github.com/dagym/dagym/internal/numeric/kernel"
)

// messages passes embeddings from children to parents. Each stage with children
// has a row here, sorted by level over the whole batch, so that a level is one product.
type messages struct {
	ends     []levelEnd    // by level, from 0
	outgoing []kernel.Link // from a row here to its stage
	incoming []kernel.Link // from a child to its parent's row here, weighted to take the mean
	parents  []parent      // by stage, for one graph at a time

	means, values kernel.Buffer
	dSums, dMeans kernel.Buffer
}

// levelEnd says where a level ends in outgoing and in incoming.
type levelEnd struct{ row, edge int32 }

type parent struct{ row, children int32 }

// arrange sorts stages and edges by level, by counting.
func (m *messages) arrange(graphs []*Graph, b *batch) {
	rows, edges := m.count(graphs)
	leaves := b.stages - rows
	// Leaves are sorted too, in front of row 0, because a test for them would be mispredicted.
	outgoing, incoming := resize(&m.outgoing, b.stages), resize(&m.incoming, edges)
	next := m.ends
	for i, g := range graphs {
		first, levels := b.origins[i].stage, g.Levels
		parents := resize(&m.parents, len(levels))
		for stage, level := range levels {
			row := next[level].row
			next[level].row++
			parents[stage] = parent{row: row}
			outgoing[leaves+int(row)] = link(row, first+int32(stage))
		}
		for _, stage := range g.Parents {
			parents[stage].children++
		}
		children := g.Children[:len(g.Parents)]
		for edge, stage := range g.Parents {
			at, to := &next[levels[stage]].edge, parents[stage]
			incoming[*at] = kernel.Link{From: first + children[edge], To: to.row, Weight: 1 / float32(to.children)}
			*at++
		}
	}
}

// count leaves in ends the place where each level starts.
func (m *messages) count(graphs []*Graph) (rows, edges int) {
	var top int32
	for _, g := range graphs {
		top = max(top, slices.Max(g.Levels))
	}
	sizes := resize(&m.ends, int(top)+1)
	clear(sizes)
	for _, g := range graphs {
		levels := g.Levels
		for _, level := range levels {
			sizes[level].row++
		}
		for _, stage := range g.Parents {
			sizes[levels[stage]].edge++
		}
	}
	at := levelEnd{row: -sizes[0].row}
	for level, size := range sizes {
		sizes[level] = at
		at = levelEnd{at.row + size.row, at.edge + size.edge}
	}
	return int(at.row), int(at.edge)
}

func (m *messages) rows() int { return int(m.ends[len(m.ends)-1].row) }

// level returns the rows and links of a level above 0.
func (m *messages) level(level int) (from, to int, incoming, outgoing []kernel.Link) {
	start, end := m.ends[level-1], m.ends[level]
	leaves := len(m.outgoing) - m.rows()
	return int(start.row), int(end.row), m.incoming[start.edge:end.edge], m.outgoing[leaves:][start.row:end.row]
}

// forward adds each stage's message to its row of h.
func (m *messages) forward(h kernel.Matrix, w *layer) {
	means, values := m.means.Zeros(m.rows(), h.Cols()), m.values.Resize(m.rows(), h.Cols())
	for level := 1; level < len(m.ends); level++ {
		from, to, incoming, outgoing := m.level(level)
		kernel.Spread(means, h, incoming)
		kernel.Dense(values.RowRange(from, to), means.RowRange(from, to), w.weight, w.bias, kernel.Softsign)
		kernel.Spread(h, values, outgoing)
	}
}

// backward turns dH from the gradient after forward into that before it.
func (m *messages) backward(dH kernel.Matrix, w, grad *layer, s *scratch) {
	dSums, dMeans := m.dSums.Resize(m.rows(), dH.Cols()), m.dMeans.Resize(m.rows(), dH.Cols())
	transposed := s.transpose(w.weight)
	for level := len(m.ends) - 1; level > 0; level-- {
		from, to, incoming, outgoing := m.level(level)
		dSum := dSums.RowRange(from, to)
		kernel.GatherBack(dSums, dH, outgoing)
		kernel.SoftsignBackward(dSum, m.values.RowRange(from, to))
		kernel.Dense(dMeans.RowRange(from, to), dSum, transposed, kernel.Matrix{}, kernel.Identity)
		kernel.SpreadBack(dH, dMeans, incoming)
	}
	grad.accumulate(m.means.Matrix, dSums)
}
