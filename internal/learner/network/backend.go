package network

import "github.com/dagym/dagym/internal/numeric/kernel"

// pass holds the activations of a forward pass.
type pass struct {
	weights    parameters
	encoder    encoder
	stageHead  stageHead
	optionHead optionHead
	critic     critic
}

func (p *pass) scoreStages(w *Weights, graphs []*Graph) []float32 {
	p.weights.bind(w.Shape, w.Data)
	p.encoder.forward(graphs, &p.weights)
	return p.stageHead.forward(&p.encoder, &p.weights)
}

type backend struct {
	pass
	outputs Outputs
	grad    parameters
	scratch scratch
}

// NewBackend returns the hand-written passes. They allocate nothing once warm.
func NewBackend() Backend { return new(backend) }

func (b *backend) Forward(w *Weights, graphs []*Graph) *Outputs {
	prefetch(graphs)
	b.outputs.Stage = b.scoreStages(w, graphs)
	b.optionHead.reset()
	for i, g := range graphs {
		if len(g.Options) > 0 {
			stage := b.encoder.origins[i].stage + g.Candidates[g.Chosen]
			b.optionHead.add(&b.encoder.batch, stage, g.Options, w.Shape)
		}
	}
	b.outputs.Option = b.optionHead.forward(&b.encoder, &b.weights)
	b.outputs.Job = b.critic.forward(&b.encoder, &b.weights)
	return &b.outputs
}

func (b *backend) Backward(dOut *Outputs, grad []float32) {
	b.grad.bind(b.weights.shape, grad)
	e, w, g, s := &b.encoder, &b.weights, &b.grad, &b.scratch
	e.clearGradients()
	b.critic.backward(dOut.Job, e, w, g, s)
	b.optionHead.backward(dOut.Option, e, w, g, s)
	b.stageHead.backward(dOut.Stage, e, w, g, s)
	e.backward(w, g, s)
}

// prefetch overlaps the waits for graphs, which training draws from all over memory.
func prefetch(graphs []*Graph) {
	for _, g := range graphs {
		for _, rows := range [...][]int32{g.StageJob, g.Candidates, g.Levels, g.Parents, g.Children} {
			kernel.Prefetch(rows)
		}
		for _, features := range [...][]float32{g.Stages, g.Jobs, g.Global, g.Options} {
			kernel.Prefetch(features)
		}
	}
}
