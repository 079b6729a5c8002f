package network

import "github.com/dagym/dagym/internal/numeric/kernel"

// encoder computes the embeddings of stages, jobs and the cluster.
type encoder struct {
	batch
	x, h0, withMessages kernel.Buffer
	h                   kernel.Matrix
	dH                  kernel.Buffer
	messages            messages
	job, cluster        summary
}

// summary embeds groups: jobs from their stages, or clusters from their jobs.
type summary struct {
	input      kernel.Buffer // the members' mean, then the group's features
	output     kernel.Buffer // the group's embedding, then its features
	dEmbedding kernel.Buffer
}

func (e *encoder) forward(graphs []*Graph, w *parameters) {
	e.arrange(graphs)
	e.load(graphs, w.shape)
	width := w.shape.embedding()
	e.h = e.h0.Resize(e.stages, width)
	kernel.Dense(e.h, e.x.Matrix, w.stage.weight, w.stage.bias, kernel.ReLU)
	if w.shape.Messages {
		e.messages.arrange(graphs, &e.batch)
		e.h = e.withMessages.Resize(e.stages, width)
		copy(e.withMessages.Values(), e.h0.Values())
		e.messages.forward(e.h, &w.message)
	}
	g := e.job.forward(e.h, e.stageToJob, &w.job)
	e.cluster.forward(g, e.jobToGraph, &w.cluster)
}

// load copies the features of all graphs to their rows.
func (e *encoder) load(graphs []*Graph, s Shape) {
	width := s.embedding()
	e.x.Resize(e.stages, s.Stage)
	e.job.resize(e.jobs, width+s.Job)
	e.cluster.resize(e.graphs, width+s.Global)
	for i, g := range graphs {
		at := e.origins[i]
		copy(e.x.Values()[int(at.stage)*s.Stage:], g.Stages[:len(g.StageJob)*s.Stage])
		e.job.load(int(at.job), kernel.View(g.Jobs, g.JobRows(), s.Job))
		e.cluster.load(i, kernel.View(g.Global, 1, s.Global))
	}
}

// clearGradients readies the embeddings' gradients for the heads to add to.
func (e *encoder) clearGradients() {
	e.dH.Zeros(e.stages, e.h.Cols())
	e.job.dEmbedding.Zeros(e.jobs, e.h.Cols())
	e.cluster.dEmbedding.Zeros(e.graphs, e.h.Cols())
}

func (e *encoder) backward(w, grad *parameters, s *scratch) {
	dH := e.dH.Matrix
	e.cluster.backward(e.job.dEmbedding.Matrix, e.jobToGraph, &w.cluster, &grad.cluster, s)
	e.job.backward(dH, e.stageToJob, &w.job, &grad.job, s)
	if w.shape.Messages {
		e.messages.backward(dH, &w.message, &grad.message, s)
	}
	kernel.ReLUBackward(dH, e.h0.Matrix)
	grad.stage.accumulate(e.x.Matrix, dH)
}

func (u *summary) resize(rows, cols int) {
	u.input.Zeros(rows, cols)
	u.output.Resize(rows, cols)
}

func (u *summary) load(row int, features kernel.Matrix) {
	end, cols := row+features.Rows(), u.input.Cols()
	kernel.Copy(u.input.RowRange(row, end).ColRange(cols-features.Cols(), cols), features)
}

// forward returns the groups' embeddings.
func (u *summary) forward(members kernel.Matrix, links []kernel.Link, w *layer) kernel.Matrix {
	copy(u.output.Values(), u.input.Values())
	embedding := u.output.ColRange(0, members.Cols())
	kernel.Spread(u.input.ColRange(0, members.Cols()), members, links)
	kernel.Dense(embedding, u.input.Matrix, w.weight, w.bias, kernel.ReLU)
	return embedding
}

func (u *summary) backward(dMembers kernel.Matrix, links []kernel.Link, w, grad *layer, s *scratch) {
	width, dSum := dMembers.Cols(), u.dEmbedding.Matrix
	kernel.ReLUBackward(dSum, u.output.ColRange(0, width))
	grad.accumulate(u.input.Matrix, dSum)
	s.spreadBack(dMembers, dSum, w.weight.RowRange(0, width), links)
}

// addGradient takes in dSum, the gradient of output·weight.
func (u *summary) addGradient(dSum, weight kernel.Matrix, s *scratch) {
	d := u.dEmbedding.Matrix
	kernel.Dense(d, dSum, s.transpose(weight.RowRange(0, d.Cols())), d, kernel.Identity)
}
