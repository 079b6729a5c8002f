package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func cycle(values ...float32) *Cycle {
	var c Cycle
	c.Set(values)
	return &c
}

// eachTable gives f tables of many shapes, and two lists with a value for each column.
func eachTable(t *testing.T, f func(t *testing.T, table guarded, first, second []float32)) {
	twins(t, func(t *testing.T) {
		for columns := range 40 {
			for _, rows := range []int{0, 1, 3, 11} {
				lists := newGuarded(2, columns)
				f(t, newGuarded(1, rows*columns), lists.Row(0), lists.Row(1))
			}
		}
	})
}

func TestLog1pColumns(t *testing.T) {
	eachTable(t, func(t *testing.T, table guarded, scale, _ []float32) {
		values := table.Row(0)
		for i, v := range values {
			values[i] = 50 * max(v, 0)
		}
		want := slices.Clone(values)
		for i, v := range want {
			if s := scale[i%len(scale)]; s > 0 {
				want[i] = log(1 + float32(v*s))
			}
		}
		Log1pColumns(values, cycle(scale...))
		require.Equal(t, want, values)
		table.check(t, func(_, i int) float64 { return float64(want[i]) })
	})
}

func TestLog1pIsAccurate(t *testing.T) {
	twins(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		values := make([]float32, 100_000)
		for i := 1; i < len(values); i++ {
			values[i] = float32(math.Exp(60*random.Float64() - 20))
		}
		const scale = float32(0.37)
		got := slices.Clone(values)
		Log1pColumns(got, cycle(scale))
		assert.Zero(t, got[0])
		for i, v := range values {
			want := math.Log1p(float64(v) * float64(scale))
			allowed := 1e-6
			if want > 16 {
				allowed = 1e-7 * want
			}
			require.InDelta(t, want, got[i], allowed)
		}
	})
}

func TestStandardize(t *testing.T) {
	eachTable(t, func(t *testing.T, src guarded, mean, factor []float32) {
		for c := range factor {
			factor[c] *= 20
		}
		want, dst := make([]float32, src.cols), newGuarded(1, src.cols)
		for i, v := range src.Row(0) {
			want[i] = max(-10, min(10, (v-mean[i%len(mean)])*factor[i%len(mean)]))
		}
		Standardize(dst.Row(0), src.Row(0), cycle(mean...), cycle(factor...))
		require.Equal(t, want, dst.Row(0))
		dst.check(t, func(_, i int) float64 { return float64(want[i]) })
		Standardize(src.Row(0), src.Row(0), cycle(mean...), cycle(factor...))
		require.Equal(t, want, src.Row(0))
	})
}

func TestAdd(t *testing.T) {
	twins(t, func(t *testing.T) {
		for n := range 35 {
			dst, before, src := newGuarded(1, n), newGuarded(1, n), newGuarded(2, n)
			Add(dst.Row(0), src.Row(1))
			dst.check(t, func(_, i int) float64 { return before.value(0, i) + src.value(1, i) })
		}
	})
}

func BenchmarkLog1pAndStandardize(b *testing.B) {
	ones := cycle(slices.Repeat([]float32{1}, 22)...)
	source, rows := slices.Repeat([]float32{3}, 25*22), make([]float32, 25*22)
	twins(b, func(b *testing.B) {
		for b.Loop() {
			copy(rows, source)
			Log1pColumns(rows, ones)
			Standardize(rows, rows, ones, ones)
		}
	})
}
