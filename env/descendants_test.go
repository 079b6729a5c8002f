package env

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagym/dagym/internal/numeric/rng"
)

func TestSumDescendantsAgreesWithASearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, random := rapid.IntRange(1, 300).Draw(t, "nodes"), rng.New(rapid.Uint64().Draw(t, "seed"))
		order, children := make([]int32, n), make([][]int32, n)
		for i := range order {
			order[i] = int32(i)
		}
		rng.Shuffle(&random, order)
		for k := 1; k < n; k++ {
			for range random.IntN(3) {
				parent := order[random.IntN(k)]
				children[parent] = append(children[parent], order[k])
			}
		}
		weight := func(i int) int64 { return int64(i*i + 1) }
		got := sumDescendants(nil, order, func(i int) []int32 { return children[i] }, weight)

		for node := range n {
			var want int64
			seen := map[int32]bool{}
			for queue := append([]int32{}, children[node]...); len(queue) > 0; queue = queue[1:] {
				if next := queue[0]; !seen[next] {
					seen[next], want, queue = true, want+weight(int(next)), append(queue, children[next]...)
				}
			}
			require.Equal(t, want, got[node])
		}
	})
}
