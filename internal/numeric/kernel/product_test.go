package kernel

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func sum(terms int, term func(k int) float64) (total float64) {
	for k := range terms {
		total += term(k)
	}
	return total
}

func productOf(a, b guarded, row, col int) float64 {
	return sum(a.cols, func(k int) float64 { return a.value(row, k) * b.value(k, col) })
}

func TestDense(t *testing.T) {
	eachShape(t, func(t *testing.T, rows, terms, cols int) {
		a, b, bias, start := newGuarded(rows, terms), newGuarded(terms, cols), newGuarded(1, cols), newGuarded(rows, cols)

		dst := newGuarded(rows, cols)
		Dense(dst.Matrix, a.Matrix, b.Matrix, dst.Matrix, Softsign)
		dst.check(t, func(i, c int) float64 {
			v := start.value(i, c) + productOf(a, b, i, c)
			return v / (1 + math.Abs(v))
		})
		parts := []Matrix{a.ColRange(0, 0), a.ColRange(0, terms/3), a.ColRange(terms/3, terms), a.ColRange(0, 0)}
		DenseParts(dst.Matrix, parts, b.Matrix, bias.Matrix, ReLU)
		dst.check(t, func(i, c int) float64 { return max(0, bias.value(0, c)+productOf(a, b, i, c)) })
		Dense(dst.Matrix, a.Matrix, b.Matrix, Matrix{}, Identity)
		dst.check(t, func(i, c int) float64 { return productOf(a, b, i, c) })
		for i := range rows {
			Rectify(dst.Row(i))
		}
		dst.check(t, func(i, c int) float64 { return max(0, productOf(a, b, i, c)) })
	})
}

// The network relies on this to give the same bits for a job alone as in a batch.
func TestARowDoesNotDependOnItsNeighbours(t *testing.T) {
	eachShape(t, func(t *testing.T, rows, terms, cols int) {
		a, b, all, one := newGuarded(rows, terms), newGuarded(terms, cols), newGuarded(rows, cols), newGuarded(1, cols)
		vector, dots, dot := newGuarded(1, cols), make([]float32, rows), make([]float32, 1)
		Dense(all.Matrix, a.Matrix, b.Matrix, Matrix{}, Softsign)
		for i := range rows {
			Dense(one.Matrix, a.RowRange(i, i+1), b.Matrix, Matrix{}, Softsign)
			assert.Equal(t, all.Row(i), one.Row(0))
			Dot(dots, all.Matrix, vector.Matrix)
			Dot(dot, one.Matrix, vector.Matrix)
			assert.Equal(t, dots[i], dot[0])
		}
	})
}

func TestSlopes(t *testing.T) {
	eachShape(t, func(t *testing.T, rows, terms, cols int) {
		a, b, output := newGuarded(rows, terms), newGuarded(terms, cols), newGuarded(rows, cols)
		Dense(output.Matrix, a.Matrix, b.Matrix, Matrix{}, Softsign)
		passes := func(i, c int) float64 { return math.Ceil(max(0, output.value(i, c))) }

		dst, before := newGuarded(rows, cols), newGuarded(rows, cols)
		SoftsignBackward(dst.Matrix, output.Matrix)
		slope := func(i, c int) float64 { return math.Pow(1+math.Abs(productOf(a, b, i, c)), -2) }
		dst.check(t, func(i, c int) float64 { return before.value(i, c) * slope(i, c) })
		ReLUBackward(before.Matrix, output.Matrix)
		original := newGuarded(rows, cols)
		before.check(t, func(i, c int) float64 { return original.value(i, c) * passes(i, c) })
		DenseMasked(dst.Matrix, a.Matrix, b.Matrix, output.Matrix)
		dst.check(t, func(i, c int) float64 { return productOf(a, b, i, c) * passes(i, c) })
	})
}

func TestAddTransposed(t *testing.T) {
	eachShape(t, func(t *testing.T, rows, terms, cols int) {
		a, b, dst, before := newGuarded(terms, rows), newGuarded(terms, cols), newGuarded(rows, cols), newGuarded(rows, cols)
		AddTransposed(dst.Matrix, a.Matrix, b.Matrix)
		dst.check(t, func(i, c int) float64 {
			return before.value(i, c) + sum(terms, func(k int) float64 { return a.value(k, i) * b.value(k, c) })
		})
	})
}

func TestRowSumAndDot(t *testing.T) {
	eachShape(t, func(t *testing.T, rows, _, cols int) {
		m, vector, total, dots := newGuarded(rows, cols), newGuarded(1, cols), newGuarded(1, cols), newGuarded(1, rows)
		AddRowSum(total.Matrix, m.Matrix)
		total.check(t, func(_, c int) float64 {
			return vector.value(0, c) + sum(rows, func(i int) float64 { return m.value(i, c) })
		})
		Dot(dots.Row(0), m.Matrix, vector.Matrix)
		dots.check(t, func(_, i int) float64 {
			return sum(cols, func(c int) float64 { return m.value(i, c) * vector.value(0, c) })
		})
	})
}

func TestTranspose(t *testing.T) {
	twins(t, func(t *testing.T) {
		for _, size := range [][2]int{{8, 8}, {8, 40}, {24, 16}} {
			src, dst := newGuarded(size[0], size[1]), newGuarded(size[1], size[0])
			Transpose(dst.Matrix, src.Matrix)
			dst.check(t, func(i, c int) float64 { return src.value(c, i) })
		}
	})
}

func TestShapesThatDoNotFitPanic(t *testing.T) {
	m := newGuarded(8, 8).Matrix
	assert.Panics(t, func() { View(make([]float32, 5), 2, 3) })
	assert.Panics(t, func() { m.RowRange(3, 9) })
	assert.Panics(t, func() { m.ColRange(-1, 2) })
	assert.Panics(t, func() { Dense(m, m, m.RowRange(0, 7), Matrix{}, Identity) })
	assert.Panics(t, func() { Dense(m.ColRange(0, 4), m, m.ColRange(0, 4), Matrix{}, Identity) })
}

func BenchmarkDense(b *testing.B) {
	for _, size := range [][3]int{{1, 32, 32}, {7, 32, 32}, {25, 22, 16}, {256, 32, 32}} {
		rows, terms, cols := size[0], size[1], size[2]
		dst, in, weight, bias := packed(rows, cols), packed(rows, terms), packed(terms, cols), packed(1, cols)
		b.Run(fmt.Sprintf("%dx%dx%d", rows, terms, cols), func(b *testing.B) {
			twins(b, func(b *testing.B) {
				for b.Loop() {
					Dense(dst, in, weight, bias, ReLU)
				}
				b.ReportMetric(float64(2*rows*terms*cols*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		})
	}
}
