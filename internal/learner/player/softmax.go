package player

import "math"

// Softmax sets shares to the probabilities of the logits. It returns the number which, taken
// from a logit, leaves the logarithm of its probability.
func Softmax(shares, logits []float32) float32 {
	top, total := logits[argMax(logits)], float32(0)
	for i, logit := range logits {
		// The floor keeps shares far from the denormal numbers, which are slow.
		shares[i] = float32(math.Exp(float64(max(logit-top, -30))))
		total += shares[i]
	}
	for i := range logits {
		shares[i] /= total
	}
	return top + float32(math.Log(float64(total)))
}

func argMax(values []float32) int {
	best, top := 0, values[0]
	for i, value := range values {
		if value > top {
			best, top = i, value
		}
	}
	return best
}
