package ppo

import (
	"cmp"
	"math"
)

const (
	// The entropy bonus falls linearly to this share of its start. Without a floor under it, runs
	// get worse near their end.
	finalBonus = 0.2
	// Where a few decisions carry most of the cost, the bonus outweighs what is at stake in all the
	// others, and the policy turns careless there. So it is cut for as long as the entropy is above
	// a ceiling, which falls from PPO's first entropy to finalCeiling of that.
	finalCeiling = 0.5
	bonusCut     = 0.7
	mostCuts     = 12
)

func (t *trainer) entropyBonus(done float64) float32 {
	return float32(t.Options.Entropy * between(1, finalBonus, done) * math.Pow(bonusCut, float64(t.BonusCuts)))
}

// watchEntropy cuts the bonus once more, or takes a cut back.
func (t *trainer) watchEntropy(entropy, done float64) {
	t.FirstEntropy = cmp.Or(t.FirstEntropy, entropy)
	if entropy > t.FirstEntropy*between(1, finalCeiling, done) {
		t.BonusCuts = min(t.BonusCuts+1, mostCuts)
	} else {
		t.BonusCuts = max(t.BonusCuts-1, 0)
	}
}
