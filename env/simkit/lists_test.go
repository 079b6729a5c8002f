package simkit

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRemoveKeepsTheOrder(t *testing.T) {
	for _, length := range []int{1, 5, long + 10} {
		for _, at := range []int{0, length / 3, length - 1} {
			list := make([]int, length)
			for i := range list {
				list[i] = i
			}
			want := slices.Delete(slices.Clone(list), at, at+1)
			require.Equal(t, want, Remove(list, at))
		}
	}
}
