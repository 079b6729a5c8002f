package ppo

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAHeadsGradientIsTheLossDerivative(t *testing.T) {
	const weight, bonus, penalty, step = 0.7, 0.3, 0.5, 1e-2
	logits := []float32{0.2, -1, 1.5, 0}
	evaluate := func(logits []float32) (float32, []float32) {
		h := newHead(logits, make([]float32, len(logits)), 1)
		holding := h.gradient[len(logits)-1]
		return -weight*h.logProbability - bonus*h.setGradient(weight, bonus, penalty) + penalty*holding, h.gradient
	}
	_, gradient := evaluate(logits)
	for i := range logits {
		up, down := slices.Clone(logits), slices.Clone(logits)
		up[i], down[i] = up[i]+step, down[i]-step
		above, _ := evaluate(up)
		below, _ := evaluate(down)
		require.InDelta(t, (above-below)/(2*step), gradient[i], 1e-3)
	}
}

func TestSurrogateClipsOnlyWhereTheChangeGains(t *testing.T) {
	doubled := float32(math.Ln2)
	var stats lossStats
	require.Zero(t, surrogate(&sample{advantage: 1, weight: 1}, doubled, &stats))
	require.InDelta(t, -2, surrogate(&sample{advantage: -1, weight: 1}, doubled, &stats), 1e-6)
	require.Zero(t, surrogate(&sample{advantage: -1, weight: 1}, -doubled, &stats))
	require.Equal(t, 2.0, stats.clipped)
}

func TestOnlyACertainPolicyIsSoftened(t *testing.T) {
	require.EqualValues(t, 1, temperatureFor([][]float32{{0, 1}, nil}))
	// Two logits 3.44 apart have a fifth of the entropy of an even choice.
	require.EqualValues(t, 2, temperatureFor([][]float32{{0, 6.8}}))
	require.EqualValues(t, mostTemperature, temperatureFor([][]float32{{0, 100}}))
}
