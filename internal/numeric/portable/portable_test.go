package portable

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAgreesWithMath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(1e-12, 1e12).Draw(t, "x")
		y := rapid.Float64Range(-5, 5).Draw(t, "y")
		require.InDelta(t, math.Log(x), Log(x), 1e-14)
		require.InEpsilon(t, math.Exp(20*y), Exp(20*y), 1e-13)
		require.InEpsilon(t, math.Pow(x, y), Pow(x, y), 1e-12)
	})
}

func TestEdges(t *testing.T) {
	require.Zero(t, Log(1))
	require.Zero(t, Pow(0, 0.45))
	require.Equal(t, 1.0, Pow(1, 0.35))
	require.Equal(t, 1.0, Pow(0, 0))
}
