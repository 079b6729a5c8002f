package rng

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIsSplitMix64(t *testing.T) {
	r := New(0)
	require.Equal(t, uint64(0xe220a8397b1dcdaf), r.Uint64())
	require.Equal(t, uint64(0x6e789e6aa1b965f4), r.Uint64())
}

func TestMoments(t *testing.T) {
	const n = 100_000
	r := New(1)
	var exponential, normal, squares float64
	for range n {
		x := r.Normal()
		exponential, normal, squares = exponential+r.Exponential(), normal+x, squares+x*x
	}
	require.InDelta(t, 1, exponential/n, 0.02)
	require.InDelta(t, 0, normal/n, 0.02)
	require.InDelta(t, 1, squares/n, 0.02)
}

func TestStreamsShareNoEpisode(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(4) {
		for _, stream := range []Stream{Training, Validation, Tuning} {
			for n := range uint64(1000) {
				episode := EpisodeSeed(seed, stream, n)
				require.False(t, seen[episode] || episode < 1<<63)
				seen[episode] = true
			}
		}
	}
}
