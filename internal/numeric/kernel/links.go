package kernel

import "unsafe"

// Link joins a row of one matrix to a row of another. A list of links is a
// sparse matrix, which serves to gather, to scatter and to take means.
type Link struct {
	From, To int32
	Weight   float32
}

// Gather copies row From of src to row To of dst for each link, whatever its
// weight. Rows have any length, and the matrices do not overlap.
func Gather(dst, src Matrix, links []Link) {
	mustFit(dst.cols == src.cols)
	switch {
	case len(links) == 0 || src.cols == 0:
	case vectorized():
		to, from := fieldOffsets(false)
		mustFit(gatherVector(&dst, &src, links, to, from))
	default:
		for _, link := range links {
			copy(dst.Row(int(link.To)), src.Row(int(link.From)))
		}
	}
}

// Spread adds Weight times row From of src to row To of dst for each link.
func Spread(dst, src Matrix, links []Link) { spread(&dst, &src, links, false) }

// SpreadBack is [Spread] with each link reversed, which makes it the backward
// pass of Spread, and of [Gather] if the weights are 1.
func SpreadBack(dst, src Matrix, links []Link) { spread(&dst, &src, links, true) }

func spread(dst, src *Matrix, links []Link, reversed bool) {
	mustFit(dst.cols == src.cols)
	switch {
	case len(links) == 0 || src.cols == 0:
	case vectorized() && src.cols%Lanes == 0:
		to, from := fieldOffsets(reversed)
		mustFit(spreadVector(dst, src, links, to, from))
	default:
		for _, link := range links {
			to, from := link.rows(reversed)
			row := dst.Row(to)
			for c, v := range src.Row(from) {
				row[c] += link.Weight * v
			}
		}
	}
}

func (l Link) rows(reversed bool) (to, from int) {
	if reversed {
		return int(l.From), int(l.To)
	}
	return int(l.To), int(l.From)
}

// fieldOffsets tells the assembly where in a Link it finds each row.
func fieldOffsets(reversed bool) (to, from uintptr) {
	to, from = unsafe.Offsetof(Link{}.To), unsafe.Offsetof(Link{}.From)
	if reversed {
		return from, to
	}
	return to, from
}
