package ppo

const (
	// averagedShare is about how far back the average of the weights reaches, as a share of the
	// iterations so far.
	averagedShare = 0.05
	// holdMargin lowers the logit of holding in the policy that is played. Training draws its
	// actions, so a hold with a probability of 0.6 ends after a few decisions. Played as the likeliest
	// action, it would never end. With the margin, the policy holds only where training nearly
	// always did.
	holdMargin = 2
)

func (t *trainer) averagingRate() float32 { return min(1, 1/(averagedShare*float32(t.Iteration))) }

// followAverage moves the average towards the trained weights, less a margin on holding.
func (t *trainer) followAverage(rate, margin float32) {
	average := t.average.Weights
	for i, weight := range t.network.Weights.Data {
		average.Data[i] += rate * (weight - average.Data[i])
	}
	for _, tensor := range average.Tensors() {
		if tensor.Name == "stage_head.hold.bias" {
			tensor.Data[0] -= rate * margin
		}
	}
}
