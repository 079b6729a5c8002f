package kernel

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func reverse(links []Link) []Link {
	var reversed []Link
	for _, l := range links {
		reversed = append(reversed, Link{l.To, l.From, l.Weight})
	}
	return reversed
}

func TestGather(t *testing.T) {
	links := []Link{{4, 0, 9}, {4, 2, 9}, {0, 1, 9}}
	twins(t, func(t *testing.T) {
		for cols := range 35 {
			src, dst := newGuarded(5, cols), newGuarded(3, cols)
			want := func(i, c int) float64 { return src.value([]int{4, 0, 4}[i], c) }
			Gather(dst.Matrix, src.Matrix, links)
			dst.check(t, want)
		}
	})
}

func TestSpread(t *testing.T) {
	links := []Link{{4, 0, 0.5}, {1, 0, -2}, {4, 2, 1}}
	twins(t, func(t *testing.T) {
		for _, cols := range []int{0, 1, 8, 16, 24, 64} {
			src, before, dst, back := newGuarded(5, cols), newGuarded(3, cols), newGuarded(3, cols), newGuarded(3, cols)
			want := func(i, c int) float64 {
				return before.value(i, c) + []float64{0.5*src.value(4, c) - 2*src.value(1, c), 0, src.value(4, c)}[i]
			}
			Spread(dst.Matrix, src.Matrix, links)
			dst.check(t, want)
			SpreadBack(back.Matrix, src.Matrix, reverse(links))
			back.check(t, want)
		}
	})
}

func TestLinksToMissingRowsPanic(t *testing.T) {
	twins(t, func(t *testing.T) {
		dst, src := newGuarded(3, 16).Matrix, newGuarded(5, 16).Matrix
		for _, link := range []Link{{5, 0, 1}, {0, 3, 1}, {-1, 0, 1}, {0, -1, 1}} {
			assert.Panics(t, func() { Gather(dst, src, []Link{link}) })
			assert.Panics(t, func() { Spread(dst, src, []Link{link}) })
		}
	})
}

func BenchmarkSpread(b *testing.B) {
	dst, src := packed(4, 16), packed(24, 16)
	var links []Link
	for row := range int32(24) {
		links = append(links, Link{row, row / 6, 1.0 / 6})
	}
	twins(b, func(b *testing.B) {
		for b.Loop() {
			Spread(dst, src, links)
		}
	})
}
