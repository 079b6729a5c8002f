//go:build !purego

package kernel

// Every arm64 processor has NEON.
var active = vector

func productVector(p *product, a []Matrix) {
	term := 0
	for i := range a {
		if a[i].cols > 0 {
			sumNEON(p, &a[i], p.bRow(term))
		} else if p.start != p.dst.first {
			sumNEON(p, &a[i], nil)
		}
		p.start, p.startStride, term = p.dst.first, p.dst.stride, term+a[i].cols
	}
	if p.finish != Identity {
		finishNEON(p)
	}
}

// log1pVector and standardizeVector return how many leading values they have done.
func log1pVector(values []float32, scales *Cycle) int {
	if values = whole(values); len(values) > 0 {
		log1pNEON(values, scales, &logConstants)
	}
	return len(values)
}

func standardizeVector(dst *float32, src []float32, means, factors *Cycle) int {
	if src = whole(src); len(src) > 0 {
		standardizeNEON(dst, src, means, factors, standardLimit)
	}
	return len(src)
}

//go:noescape
func sumNEON(p *product, a *Matrix, b *float32)

//go:noescape
func finishNEON(p *product)

//go:noescape
func dotVector(dst *float32, m *Matrix, vector *float32)

//go:noescape
func spreadVector(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool

//go:noescape
func log1pNEON(values []float32, scales *Cycle, terms *logTerms)

//go:noescape
func standardizeNEON(dst *float32, src []float32, means, factors *Cycle, limit float32)
