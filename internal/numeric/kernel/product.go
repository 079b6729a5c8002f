package kernel

// Activation is the function applied to each value of a product.
type Activation int

// The activations. Softsign is v / (1 + |v|).
const (
	Identity Activation = iota
	ReLU
	Softsign
	reluSlope     // times the slope of ReLU where it gave product.output
	softsignSlope // the same for Softsign
)

// product describes dst = finish(start + a·b), where a is given apart, as parts that stand side
// by side. Strides count values.
type product struct {
	dst         Matrix
	aStep       int // distance to a's next term; it is 1 unless a is transposed, and then its stride is 1
	b           *float32
	bStride     int
	start       *float32 // nil for zero
	startStride int
	finish      Activation
	output      *float32
	outStride   int
	// The assembly for amd64 keeps the bounds of a's list of parts here, for want of registers.
	parts, partsEnd uintptr //nolint:unused // Only the assembly uses them.
}

// Dense sets dst = f(start + a·b). Start may be dst itself, a single row that is
// added to every row, or the zero Matrix.
func Dense(dst, a, b, start Matrix, f Activation) { DenseParts(dst, []Matrix{a}, b, start, f) }

// DenseParts is [Dense] for an a whose parts, at least one, stand side by side.
func DenseParts(dst Matrix, a []Matrix, b, start Matrix, f Activation) {
	var p product
	p.multiply(dst, a, b)
	if start.rows > 0 {
		mustFit(start.cols == dst.cols && (start.rows == 1 || start.rows == dst.rows))
		p.start = start.first
		if start.rows > 1 {
			p.startStride = start.stride
		}
	}
	p.finish = f
	p.run(a)
}

// Rectify applies ReLU to each of the values, of which there is a multiple of [Lanes].
func Rectify(values []float32) {
	mustFit(len(values)%Lanes == 0)
	if vectorized() && len(values) > 0 {
		rectifyVector(values)
		return
	}
	for i, v := range values {
		values[i] = max(v, 0)
	}
}

// DenseMasked sets dst = a·b where output is positive, and 0 elsewhere: it takes
// a gradient back through a layer and the ReLU before it.
func DenseMasked(dst, a, b, output Matrix) {
	var p product
	parts := []Matrix{a}
	p.multiply(dst, parts, b)
	p.slope(reluSlope, output)
	p.run(parts)
}

// ReLUBackward turns the gradient of a ReLU's output into that of its input.
func ReLUBackward(grad, output Matrix) { scaleBySlope(grad, output, reluSlope) }

// SoftsignBackward turns the gradient of a Softsign's output into that of its input.
func SoftsignBackward(grad, output Matrix) { scaleBySlope(grad, output, softsignSlope) }

func scaleBySlope(grad, output Matrix, slope Activation) {
	p := product{dst: grad, start: grad.first, startStride: grad.stride}
	p.slope(slope, output)
	p.run([]Matrix{{}})
}

// AddTransposed adds aᵀ·b to dst: the gradient of a layer's weights.
func AddTransposed(dst, a, b Matrix) {
	mustFit(a.rows == b.rows && dst.rows == a.cols && dst.cols == b.cols)
	// Each tile of dst reads all the terms, so take as many as stay in the L1 cache.
	const block = 64
	p := product{dst: dst, aStep: a.stride, bStride: b.stride, start: dst.first, startStride: dst.stride}
	for row := 0; row < a.rows; row += block {
		p.b = b.at(row * b.stride)
		p.run([]Matrix{{a.at(row * a.stride), a.cols, min(block, a.rows-row), 1}})
	}
}

// AddRowSum adds every row of src to the one row of dst: the gradient of a bias.
func AddRowSum(dst, src Matrix) {
	mustFit(dst.rows == 1 && dst.cols == src.cols && src.cols%Lanes == 0)
	if src.empty() {
		return
	}
	if vectorized() {
		addRowSumVector(&dst, &src)
		return
	}
	for i := range src.rows {
		addGo(dst.Row(0), src.Row(i))
	}
}

// Dot sets dst[i] to the dot product of row i of m with the one row of vector.
func Dot(dst []float32, m, vector Matrix) {
	mustFit(len(dst) == m.rows && vector.rows == 1 && vector.cols == m.cols && m.cols > 0 && m.cols%Lanes == 0)
	if m.rows == 0 {
		return
	}
	if vectorized() {
		dotVector(&dst[0], &m, vector.first)
		return
	}
	dotGo(dst, m, vector.Row(0))
}

// Transpose sets dst = srcᵀ. Both sides are multiples of [Lanes].
func Transpose(dst, src Matrix) {
	mustFit(dst.rows == src.cols && dst.cols == src.rows && (src.rows|src.cols)%Lanes == 0)
	if src.empty() {
		return
	}
	if vectorized() {
		transposeVector(&dst, &src)
		return
	}
	transposeGo(dst, src)
}

func (p *product) multiply(dst Matrix, a []Matrix, b Matrix) {
	terms := 0
	for i := range a {
		mustFit(a[i].rows == dst.rows)
		terms += a[i].cols
	}
	mustFit(len(a) > 0 && terms == b.rows && b.cols == dst.cols)
	p.dst, p.aStep, p.b, p.bStride = dst, 1, b.first, b.stride
}

func (p *product) slope(kind Activation, output Matrix) {
	mustFit(output.rows == p.dst.rows && output.cols == p.dst.cols)
	p.finish, p.output, p.outStride = kind, output.first, output.stride
}

func (p *product) run(a []Matrix) {
	mustFit(p.dst.cols%Lanes == 0)
	switch {
	case p.dst.empty():
	case vectorized():
		productVector(p, a)
	default:
		productGo(p, a)
	}
}
