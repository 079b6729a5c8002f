package ppo

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The gains are 4 and −2, so their mean is 1 and its standard error 3.
func TestALeadIsCountedInStandardErrors(t *testing.T) {
	start, later := []tally{{cost: 10}, {cost: 20}}, []tally{{cost: 6}, {cost: 22}}
	require.True(t, ahead(later, start, 0.3))
	require.False(t, ahead(later, start, 0.4))
	require.False(t, ahead(start, start, 0))
	require.True(t, ahead(start, nil, 1))
	require.True(t, ahead(later[:1], start[:1], 1))
}
