package simkit

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

func TestAgreesWithAStableSort(t *testing.T) {
	type event struct {
		at workload.Time
		id int
	}
	var q Queue[int]
	rapid.Check(t, func(t *rapid.T) {
		q.Reset()
		var want []event
		times := rapid.SampledFrom([]workload.Time{0, 1, 2, 3, workload.Second, workload.Never})
		for id := range 150 {
			at := times.Draw(t, "time")
			switch op := rapid.SampledFrom([]string{"push", "push", "push", "pop", "replace", "clone"}).Draw(t, "op"); {
			case op == "push" || len(want) == 0:
				q.Push(at, id)
				want = append(want, event{at, id})
			case op == "pop":
				at, id := q.Pop()
				require.Equal(t, want[0], event{at, id})
				want = want[1:]
			case op == "replace":
				q.Replace(at, id)
				want = append(want[1:], event{at, id})
			default:
				twin := q.Clone()
				q.Replace(at, -1)
				q = twin
			}
			slices.SortStableFunc(want, func(a, b event) int { return cmp.Compare(a.at, b.at) })
			require.Equal(t, len(want), q.Len())
		}
		for _, next := range want {
			at, id := q.Pop()
			require.Equal(t, next, event{at, id})
		}
	})
}

func BenchmarkReplace(b *testing.B) {
	for _, size := range []int{50, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var q Queue[int]
			for id := range size {
				q.Push(0, id)
			}
			for random := rng.New(1); b.Loop(); {
				at, id := q.Peek()
				q.Replace(at+workload.Time(random.IntN(1e6)), id)
			}
		})
	}
}
