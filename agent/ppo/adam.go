package ppo

import "math"

// adam is the optimiser of Kingma and Ba, with a limit on the gradient's length.
type adam struct{ mean, square []float32 }

// warmUp is the number of steps over which the rate rises. Adam's first steps move every weight by
// the whole rate, which would undo much of an imitation or a checkpoint.
const warmUp = 48

func newAdam(weights int) *adam {
	return &adam{mean: make([]float32, weights), square: make([]float32, weights)}
}

// step takes the count-th step, on the summed gradient of so many samples.
func (a *adam) step(weights, gradientSum []float32, samples float64, count int, learningRate float64) {
	const meanDecay, squareDecay, longestGradient, epsilon = 0.9, 0.999, 1.0, 1e-7
	length := 0.0
	for _, g := range gradientSum {
		length += float64(g) * float64(g)
	}
	factor, n := float32(1/max(1, samples, math.Sqrt(length)/longestGradient)), float64(count)
	rate := float32(learningRate * min(1, n/warmUp) * math.Sqrt(1-math.Pow(squareDecay, n)) / (1 - math.Pow(meanDecay, n)))
	for i, g := range gradientSum {
		// The tiny term keeps the moments of unused weights from fading into slow denormals.
		g = g*factor + 1e-15
		a.mean[i] += (1 - meanDecay) * (g - a.mean[i])
		a.square[i] += (1 - squareDecay) * (g*g - a.square[i])
		weights[i] -= rate * a.mean[i] / (sqrt32(a.square[i]) + epsilon)
	}
}
