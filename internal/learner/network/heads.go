package network

import "github.com/dagym/dagym/internal/numeric/kernel"

// tail is what the heads have in common: all that follows their first layer.
type tail struct {
	first, hidden, scores kernel.Buffer
}

func (t *tail) forward(w *tailWeights) []float32 {
	rows := t.first.Rows()
	hidden := t.hidden.Resize(rows, t.first.Cols())
	kernel.Dense(hidden, t.first.Matrix, w.hidden.weight, w.hidden.bias, kernel.ReLU)
	t.scores.Resize(rows, 1)
	kernel.Dot(t.scores.Values(), hidden, w.output)
	return t.scores.Values()
}

// backward returns the gradient of the first layer before its ReLU.
func (t *tail) backward(dOut []float32, w, grad *tailWeights, s *scratch) kernel.Matrix {
	rows, width := t.first.Rows(), t.first.Cols()
	dScores := s.withoutNegligible(dOut[:rows:len(dOut)])
	dHidden, dFirst := s.dHidden.Resize(rows, width), s.dFirst.Resize(rows, width)
	kernel.AddTransposed(grad.output, dScores, t.hidden.Matrix)
	kernel.DenseMasked(dHidden, dScores, w.output, t.hidden.Matrix)
	grad.hidden.accumulate(t.first.Matrix, dHidden)
	kernel.DenseMasked(dFirst, dHidden, s.transpose(w.hidden.weight), t.first.Matrix)
	return dFirst
}

// jobTerms is the part of a head's first layer that depends only on the job and
// its cluster, and so is computed once for each.
type jobTerms struct {
	clusters kernel.Buffer
}

func (t *jobTerms) forward(jobs kernel.Matrix, e *encoder, w *jobWeights, f kernel.Activation) {
	clusters := t.clusters.Resize(e.graphs, jobs.Cols())
	kernel.Dense(clusters, e.cluster.output.Matrix, w.cluster.weight, w.cluster.bias, kernel.Identity)
	kernel.Dense(jobs, e.job.output.Matrix, w.job, repeat(jobs, clusters, e.graphToJob), f)
}

// backward takes the gradients of the jobs' terms, and of any direct use of the clusters'.
func (t *jobTerms) backward(dJobs, dClusters kernel.Matrix, e *encoder, w, grad *jobWeights, s *scratch) {
	kernel.AddTransposed(grad.job, e.job.output.Matrix, dJobs)
	e.job.addGradient(dJobs, w.job, s)
	kernel.SpreadBack(dClusters, dJobs, e.graphToJob)
	grad.cluster.accumulate(e.cluster.output.Matrix, dClusters)
	e.cluster.addGradient(dClusters, w.cluster.weight, s)
}

// repeat returns a start for kernel.Dense that has src's rows where links put
// them. A single row needs no copies.
func repeat(dst, src kernel.Matrix, links []kernel.Link) kernel.Matrix {
	if src.Rows() == 1 {
		return src
	}
	kernel.Gather(dst, src, links)
	return dst
}

// stageHead scores candidates, and holding.
type stageHead struct {
	inputs, jobs kernel.Buffer
	shared       jobTerms
	tail         tail
}

func (h *stageHead) forward(e *encoder, p *parameters) []float32 {
	w, width, embedding := &p.stageHead, p.shape.Width, p.shape.embedding()
	inputs := h.inputs.Resize(e.scored, w.stage.Rows())
	kernel.Gather(inputs.ColRange(0, embedding), e.h, e.stageToScored)
	kernel.Gather(inputs.ColRange(embedding, inputs.Cols()), e.x.Matrix, e.stageToScored)
	for _, hold := range e.graphToHold {
		clear(inputs.Row(int(hold.To)))
	}

	jobs, first := h.jobs.Resize(e.jobs, width), h.tail.first.Resize(e.scored, width)
	h.shared.forward(jobs, e, &w.shared, kernel.Identity)
	kernel.Gather(first, jobs, e.jobToScored)
	kernel.Gather(first, h.shared.clusters.Matrix, e.graphToHold)
	kernel.Spread(first, w.hold, e.vectorToHold)
	kernel.Dense(first, inputs, w.stage, first, kernel.ReLU)

	logits := h.tail.forward(&w.tail)
	for _, hold := range e.graphToHold {
		logits[hold.To] += w.holdBias.Row(0)[0]
	}
	return logits
}

func (h *stageHead) backward(dLogits []float32, e *encoder, p, g *parameters, s *scratch) {
	w, grad, width := &p.stageHead, &g.stageHead, p.shape.Width
	for _, hold := range e.graphToHold {
		grad.holdBias.Row(0)[0] += dLogits[hold.To]
	}
	dFirst := h.tail.backward(dLogits, &w.tail, &grad.tail, s)
	kernel.AddTransposed(grad.stage, h.inputs.Matrix, dFirst)
	s.spreadBack(e.dH.Matrix, dFirst, w.stage.RowRange(0, p.shape.embedding()), e.stageToScored)

	dJobs, dClusters := s.dJobs.Zeros(e.jobs, width), s.dClusters.Zeros(e.graphs, width)
	kernel.SpreadBack(grad.hold, dFirst, e.vectorToHold)
	kernel.SpreadBack(dClusters, dFirst, e.graphToHold)
	kernel.SpreadBack(dJobs, dFirst, e.jobToScored)
	h.shared.backward(dJobs, dClusters, e, &w.shared, &grad.shared, s)
}

// critic gives each job a value.
type critic struct {
	shared jobTerms
	tail   tail
}

func (c *critic) forward(e *encoder, p *parameters) []float32 {
	w := &p.critic
	c.shared.forward(c.tail.first.Resize(e.jobs, p.shape.Width), e, &w.shared, kernel.ReLU)
	values, bias := c.tail.forward(&w.tail), w.outputBias.Row(0)[0]
	for i := range values {
		values[i] += bias
	}
	return values
}

func (c *critic) backward(dValues []float32, e *encoder, p, g *parameters, s *scratch) {
	w, grad := &p.critic, &g.critic
	var dBias float32
	for _, d := range dValues {
		dBias += d
	}
	grad.outputBias.Row(0)[0] += dBias
	dFirst := c.tail.backward(dValues, &w.tail, &grad.tail, s)
	c.shared.backward(dFirst, s.dClusters.Zeros(e.graphs, p.shape.Width), e, &w.shared, &grad.shared, s)
}
