package player

import "slices"

// Logits are the network's outputs for one decision.
type Logits struct {
	// Stages has one for each candidate, then one for holding if that is legal.
	Stages []float32
	// Options has one for each of OptionIDs, which are the scored options of the chosen stage.
	// Both are empty if there was no choice of option.
	Options   []float32
	OptionIDs []int32
}

// Logits scores again the decision that Act made last, so that Act need keep nothing.
func (p *Player) Logits() *Logits {
	logits := &Logits{Stages: slices.Clone(p.actor.ScoreStages(&p.Graph))}
	if len(p.Graph.Options) > 0 {
		logits.Options = slices.Clone(p.actor.ScoreOptions(p.Choice.Stage, p.Graph.Options))
		logits.OptionIDs = slices.Clone(p.ids)
	}
	return logits
}
