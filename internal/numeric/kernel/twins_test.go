package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// twins runs f on the Go kernels, and on each kind of assembly that this machine can run.
func twins[T interface{ Run(string, func(T)) bool }](t T, f func(T)) {
	best := active
	defer func() { active = best }()
	for active = plainGo; active <= best; active++ {
		t.Run([]string{"go", "vector"}[active], f)
	}
}

// guarded is a random matrix with NaN on all sides. A stray read spoils the
// result, and check finds a stray write.
type guarded struct {
	Matrix
	frame Matrix
}

const margin = 3

func newGuarded(rows, cols int) guarded {
	data := make([]float32, (rows+2*margin)*(cols+2*margin))
	for i := range data {
		data[i] = float32(math.NaN())
	}
	frame := View(data, rows+2*margin, cols+2*margin)
	m := frame.RowRange(margin, margin+rows).ColRange(margin, margin+cols)
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	for i := range rows {
		for c := range cols {
			m.Row(i)[c] = 2*random.Float32() - 1
		}
	}
	return guarded{m, frame}
}

// packed is a random matrix with no gaps between its rows, as benchmarks need.
func packed(rows, cols int) Matrix {
	m := View(make([]float32, rows*cols), rows, cols)
	src := newGuarded(rows, cols)
	for i := range rows {
		copy(m.Row(i), src.Row(i))
	}
	return m
}

func (g guarded) value(row, col int) float64 { return float64(g.Row(row)[col]) }

// check compares each value with want, to 1e-4, and each guard with NaN.
func (g guarded) check(t *testing.T, want func(row, col int) float64) {
	t.Helper()
	for i := range g.frame.rows {
		for c, got := range g.frame.Row(i) {
			row, col := i-margin, c-margin
			if row < 0 || row >= g.rows || col < 0 || col >= g.cols {
				if !math.IsNaN(float64(got)) {
					require.Failf(t, "stray write", "at %d,%d of %dx%d", row, col, g.rows, g.cols)
				}
			} else if expected := want(row, col); !(math.Abs(expected-float64(got)) < 1e-4) {
				require.Failf(t, "wrong value", "%v for %v at %d,%d of %dx%d", got, expected, row, col, g.rows, g.cols)
			}
		}
	}
}

// eachShape covers every tile and every way to finish a panel.
func eachShape(t *testing.T, f func(t *testing.T, rows, terms, cols int)) {
	twins(t, func(t *testing.T) {
		for _, rows := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 14, 67} {
			for _, terms := range []int{0, 1, 7, 70} {
				for _, cols := range []int{8, 16, 32, 48, 88} {
					f(t, rows, terms, cols)
				}
			}
		}
	})
}
