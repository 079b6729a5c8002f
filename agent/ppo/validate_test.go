package ppo

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The gains are 4 and −2, so their mean is 1 and its standard error 3.
func TestALeadIsCountedInStandardErrors(t *testing.T) {
	start, later := []tally{{cost: 10}, {cost: 20}}, []tally{{cost: 6}, {cost: 22}}
	require.True(t, ahead(later, start, 0.3, 0))
	require.False(t, ahead(later, start, 0.4, 0))
	require.False(t, ahead(start, start, 0, 0))
	require.True(t, ahead(start, nil, 1, 0))
	require.True(t, ahead(later[:1], start[:1], 1, 0))
}

func TestAWaitPenaltyPrefersTheShorterWait(t *testing.T) {
	starving, even := []tally{{cost: 100, longestWait: 30}}, []tally{{cost: 105, longestWait: 10}}
	require.True(t, ahead(starving, even, 0, 0))
	require.True(t, ahead(even, starving, 0, 0.3))
	require.True(t, ahead([]tally{{cost: 1}}, []tally{{cost: 2}}, 0, 0.3), "no job waited")
}
