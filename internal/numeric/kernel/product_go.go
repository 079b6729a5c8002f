package kernel

import (
	"math"
	"unsafe"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// gemmBlock is the largest side for which gonum stays on the calling goroutine.
const gemmBlock = 64

func productGo(p *product, a []Matrix) {
	start := Matrix{p.start, p.dst.rows, p.dst.cols, p.startStride}
	for i := range p.dst.rows {
		if p.start == nil {
			clear(p.dst.Row(i))
		} else if p.start != p.dst.first {
			copy(p.dst.Row(i), start.Row(i))
		}
	}
	term := 0
	for _, part := range a {
		if part.cols > 0 {
			addProductGo(p, part, p.bRow(term))
		}
		term += part.cols
	}
	if p.finish != Identity {
		for i := range p.dst.rows {
			finishRowGo(p, i)
		}
	}
}

func (p *product) bRow(term int) *float32 { return Matrix{first: p.b}.at(term * p.bStride) }

func addProductGo(p *product, a Matrix, firstOfB *float32) {
	b := Matrix{firstOfB, a.cols, p.dst.cols, p.bStride}.general()
	for from := 0; from < p.dst.rows; from += gemmBlock {
		dst := p.dst.RowRange(from, min(from+gemmBlock, p.dst.rows)).general()
		first := a.at(from * a.stride)
		if p.aStep == 1 && a.stride >= a.cols {
			blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, Matrix{first, dst.Rows, a.cols, a.stride}.general(), b, 1, dst)
		} else {
			blas32.Gemm(blas.Trans, blas.NoTrans, 1, Matrix{first, a.cols, dst.Rows, p.aStep}.general(), b, 1, dst)
		}
	}
}

func (m Matrix) general() blas32.General {
	data := unsafe.Slice(m.first, (m.rows-1)*m.stride+m.cols)
	return blas32.General{Rows: m.rows, Cols: m.cols, Stride: m.stride, Data: data}
}

func finishRowGo(p *product, i int) {
	row := p.dst.Row(i)
	output := Matrix{p.output, p.dst.rows, p.dst.cols, p.outStride}
	switch p.finish {
	case Identity:
	case ReLU:
		for c, v := range row {
			row[c] = max(v, 0)
		}
	case Softsign:
		for c, v := range row {
			row[c] = v / (1 + abs(v))
		}
	case reluSlope:
		for c, out := range output.Row(i) {
			if out <= 0 {
				row[c] = 0
			}
		}
	case softsignSlope:
		for c, out := range output.Row(i) {
			root := 1 - abs(out)
			row[c] *= root * root
		}
	}
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func dotGo(dst []float32, m Matrix, vector []float32) {
	for i := range dst {
		dst[i] = blas32.Implementation().Sdot(len(vector), m.Row(i), 1, vector, 1)
	}
}

func transposeGo(dst, src Matrix) {
	for i := range src.rows {
		for c, v := range src.Row(i) {
			dst.Row(c)[i] = v
		}
	}
}
