package simkit

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRankingAgreesWithSorting(t *testing.T) {
	var ranking Ranking
	random, values := NewRand(1), map[int]float64{}
	for range 200 {
		for range 1 + random.IntN(2*fewTouched) {
			item := random.IntN(300)
			values[item] = float64(random.IntN(20))
			if random.IntN(4) == 0 {
				delete(values, item)
			}
			ranking.Touch(item)
		}
		ranking.Update(func(item int) (Key, bool) {
			value, listed := values[item]
			return Key{value, item}, listed
		})
		want := slices.SortedFunc(maps.Keys(values), func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), a-b) })
		got := make([]int, ranking.Len())
		for i := range got {
			got[i] = ranking.At(i)
		}
		require.Equal(t, want, got)
	}
}
