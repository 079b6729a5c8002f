package network

// Actor scores one decision at a time, and only the heads that it is asked for.
// Each method's result is valid until its next call. An Actor allocates nothing
// once warm, and is not safe for concurrent use.
type Actor struct {
	source *Weights
	pass   pass
}

// NewActor returns an actor that reads w afresh for each decision.
func NewActor(w *Weights) *Actor { return &Actor{source: w} }

// ScoreStages starts a decision. It returns a logit for each candidate, then one
// for holding if that is legal. It keeps no reference to g.
func (a *Actor) ScoreStages(g *Graph) []float32 {
	return a.pass.scoreStages(a.source, []*Graph{g})
}

// ScoreJobs returns the critic's output for each job of the current decision.
func (a *Actor) ScoreJobs() []float32 {
	return a.pass.critic.forward(&a.pass.encoder, &a.pass.weights)
}

// ScoreOptions returns a logit for each row of options, which belong to the stage
// Candidates[candidate] of the current decision.
func (a *Actor) ScoreOptions(candidate int, options []float32) []float32 {
	p := &a.pass
	p.optionHead.reset()
	p.optionHead.add(&p.encoder.batch, p.encoder.stageToScored[candidate].From, options, p.weights.shape)
	return p.optionHead.forward(&p.encoder, &p.weights)
}
