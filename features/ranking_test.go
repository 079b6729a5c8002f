package features

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRankingEqualsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var r ranking
	for round := range 300 {
		if round%10 == 0 {
			r.keys = make([]int64, 1+random.IntN(100))
		}
		for range 1 << random.IntN(8) {
			r.keys[random.IntN(len(r.keys))] = random.Int64N(30)
		}
		var want []int32
		for row := range int32(len(r.keys)) {
			want = append(want, row)
		}
		slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(r.keys[a], r.keys[b]) })
		require.Equal(t, want, r.sort())
	}
}
