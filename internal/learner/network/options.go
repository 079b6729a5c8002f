package network

import "github.com/dagym/dagym/internal/numeric/kernel"

// optionHead scores the options of chosen stages. Each choice has one row of
// context: its stage, job and cluster, with the embedding and features of each.
type optionHead struct {
	stageToChoice, jobToChoice, graphToChoice []kernel.Link
	choiceToOption                            []kernel.Link
	features                                  []float32

	contexts, terms kernel.Buffer
	tail            tail
}

func (h *optionHead) reset() {
	h.stageToChoice, h.jobToChoice, h.graphToChoice = h.stageToChoice[:0], h.jobToChoice[:0], h.graphToChoice[:0]
	h.choiceToOption, h.features = h.choiceToOption[:0], h.features[:0]
}

// add queues the options of a stage row of the batch.
func (h *optionHead) add(b *batch, stage int32, options []float32, s Shape) {
	rows := s.OptionRows(options)
	if rows == 0 {
		return
	}
	choice, job := int32(len(h.stageToChoice)), b.stageToJob[stage].To
	h.stageToChoice = append(h.stageToChoice, link(stage, choice))
	h.jobToChoice = append(h.jobToChoice, link(job, choice))
	h.graphToChoice = append(h.graphToChoice, link(b.jobToGraph[job].To, choice))
	first := len(h.choiceToOption)
	links := extend(&h.choiceToOption, rows)
	for i := range links {
		links[i] = link(choice, int32(first+i))
	}
	h.features = append(h.features, options[:rows*s.Option]...)
}

// contextColumns returns where the job's and the cluster's columns start in a context.
func contextColumns(s Shape) (job, cluster int) {
	job = s.embedding() + s.Stage
	return job, job + s.embedding() + s.Job
}

func (h *optionHead) forward(e *encoder, p *parameters) []float32 {
	w, width, embedding := &p.optionHead, p.shape.Width, p.shape.embedding()
	job, cluster := contextColumns(p.shape)
	contexts := h.contexts.Resize(len(h.stageToChoice), w.context.weight.Rows())
	kernel.Gather(contexts.ColRange(0, embedding), e.h, h.stageToChoice)
	kernel.Gather(contexts.ColRange(embedding, job), e.x.Matrix, h.stageToChoice)
	kernel.Gather(contexts.ColRange(job, cluster), e.job.output.Matrix, h.jobToChoice)
	kernel.Gather(contexts.ColRange(cluster, contexts.Cols()), e.cluster.output.Matrix, h.graphToChoice)
	terms := h.terms.Resize(contexts.Rows(), width)
	kernel.Dense(terms, contexts, w.context.weight, w.context.bias, kernel.Identity)

	first := h.tail.first.Resize(len(h.choiceToOption), width)
	options := kernel.View(h.features, first.Rows(), p.shape.Option)
	kernel.Dense(first, options, w.option, repeat(first, terms, h.choiceToOption), kernel.ReLU)
	return h.tail.forward(&w.tail)
}

func (h *optionHead) backward(dLogits []float32, e *encoder, p, g *parameters, s *scratch) {
	w, grad, embedding := &p.optionHead, &g.optionHead, p.shape.embedding()
	dFirst := h.tail.backward(dLogits, &w.tail, &grad.tail, s)
	kernel.AddTransposed(grad.option, kernel.View(h.features, dFirst.Rows(), p.shape.Option), dFirst)

	dTerms := s.dClusters.Zeros(h.terms.Rows(), h.terms.Cols())
	kernel.SpreadBack(dTerms, dFirst, h.choiceToOption)
	grad.context.accumulate(h.contexts.Matrix, dTerms)
	job, cluster := contextColumns(p.shape)
	weight := w.context.weight
	s.spreadBack(e.dH.Matrix, dTerms, weight.RowRange(0, embedding), h.stageToChoice)
	s.spreadBack(e.job.dEmbedding.Matrix, dTerms, weight.RowRange(job, job+embedding), h.jobToChoice)
	s.spreadBack(e.cluster.dEmbedding.Matrix, dTerms, weight.RowRange(cluster, cluster+embedding), h.graphToChoice)
}
