package network

import (
	"math"
	"math/rand/v2"

	"github.com/dagym/dagym/internal/numeric/kernel"
)

const (
	// outputDeviation starts the policy close to uniform.
	outputDeviation = 0.01
	// holdBias makes an untrained policy hold rarely, since holding can stall a cluster.
	holdBias = -4
	// noHoldBias is so low that holding gets no share, and no training brings it back.
	noHoldBias = -10_000
)

// Weights holds every tensor in one vector, so that optimisers are flat loops.
type Weights struct {
	Shape Shape
	Data  []float32
}

// Tensor is a named view into Weights.Data. A matrix is [inputs, outputs].
type Tensor struct {
	Name string
	Dims []int
	Data []float32
}

// NewWeights returns an untrained network. The shape must pass Check.
func NewWeights(shape Shape, seed uint64) *Weights {
	w := &Weights{Shape: shape}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, s := range new(parameters).slots(shape) {
		for range s.size() {
			// Uniform draws, unlike normal ones, are the same on every processor.
			unit := float64((float64(random.Float64()) - 0.5) * math.Sqrt(12))
			w.Data = append(w.Data, float32(s.mean+float64(s.deviation*unit)))
		}
	}
	return w
}

// ForbidHolding makes a network that never holds. It is a matter of weights alone, so that
// whatever reads a checkpoint plays it the same way.
func (w *Weights) ForbidHolding() {
	var p parameters
	p.bind(w.Shape, w.Data)
	p.stageHead.holdBias.Row(0)[0] = noHoldBias
}

// Tensors lists the tensors in the order in which they lie in Data.
func (w *Weights) Tensors() []Tensor {
	var tensors []Tensor
	data := w.Data
	for _, s := range new(parameters).slots(w.Shape) {
		size := s.size()
		tensors = append(tensors, Tensor{s.name, s.dims, data[:size:size]})
		data = data[size:]
	}
	return tensors
}

type layer struct{ weight, bias kernel.Matrix }

// jobWeights are the parts of a head's first layer that read the job and the cluster.
type jobWeights struct {
	job     kernel.Matrix
	cluster layer
}

// tailWeights are a head's layers after the first.
type tailWeights struct {
	hidden layer
	output kernel.Matrix
}

// parameters views a flat vector, of weights or of their gradients, as matrices.
type parameters struct {
	stage, message, job, cluster layer

	stageHead struct {
		stage          kernel.Matrix
		shared         jobWeights
		hold, holdBias kernel.Matrix
		tail           tailWeights
	}
	optionHead struct {
		option  kernel.Matrix
		context layer
		tail    tailWeights
	}
	critic struct {
		shared     jobWeights
		tail       tailWeights
		outputBias kernel.Matrix
	}

	shape  Shape
	layout []slot
	bound  *float32
}

// slot describes a tensor: its view in parameters, and how its values start.
type slot struct {
	name            string
	view            *kernel.Matrix
	dims            []int
	mean, deviation float64
}

func (s *slot) size() int {
	if len(s.dims) == 1 {
		return s.dims[0]
	}
	return s.dims[0] * s.dims[1]
}

// bind points the views into data. It costs nothing if they already are.
func (p *parameters) bind(shape Shape, data []float32) {
	if p.shape != shape {
		p.shape, p.layout, p.bound = shape, p.slots(shape), nil
	}
	if p.bound == &data[0] {
		return
	}
	p.bound = &data[0]
	for i := range p.layout {
		s := &p.layout[i]
		rows := 1
		if len(s.dims) == 2 {
			rows = s.dims[0]
		}
		*s.view = kernel.View(data, rows, s.dims[len(s.dims)-1])
		data = data[s.size():]
	}
}

// slots is the one list of the network's tensors.
func (p *parameters) slots(s Shape) []slot {
	w, e := s.Width, s.embedding()
	stage, job, cluster := e+s.Stage, e+s.Job, e+s.Global
	context := stage + job + cluster

	var l slotList
	l.layer("stage", &p.stage, s.Stage, e, s.Stage)
	if s.Messages {
		l.layer("message", &p.message, e, e, 2*e)
	}
	l.layer("job", &p.job, job, e, job)
	l.layer("cluster", &p.cluster, cluster, e, cluster)

	l.matrix("stage_head.stage.weight", &p.stageHead.stage, stage, w, context)
	l.matrix("stage_head.job.weight", &p.stageHead.shared.job, job, w, context)
	l.layer("stage_head.cluster", &p.stageHead.shared.cluster, cluster, w, context)
	l.vector("stage_head.hold.vector", &p.stageHead.hold, w, 0, 0)
	l.tail("stage_head", &p.stageHead.tail, w)

	// Only an option's own columns tell it from the others, so they get as much
	// of the variance as the whole context.
	l.matrix("option_head.option.weight", &p.optionHead.option, s.Option, w, 2*s.Option)
	l.layer("option_head.context", &p.optionHead.context, context, w, 2*context)
	l.tail("option_head", &p.optionHead.tail, w)

	l.matrix("critic.job.weight", &p.critic.shared.job, job, w, job+cluster)
	l.layer("critic.cluster", &p.critic.shared.cluster, cluster, w, job+cluster)
	l.tail("critic", &p.critic.tail, w)

	// Single values come last, which keeps the rest aligned for vector loads.
	l.vector("critic.output.bias", &p.critic.outputBias, 1, 0, 0)
	l.vector("stage_head.hold.bias", &p.stageHead.holdBias, 1, holdBias, 0)
	return l
}

type slotList []slot

// matrix adds weights with He's deviation for a sum of fanIn terms.
func (l *slotList) matrix(name string, view *kernel.Matrix, in, out, fanIn int) {
	*l = append(*l, slot{name, view, []int{in, out}, 0, math.Sqrt(2 / float64(fanIn))})
}

func (l *slotList) vector(name string, view *kernel.Matrix, size int, mean, deviation float64) {
	*l = append(*l, slot{name, view, []int{size}, mean, deviation})
}

func (l *slotList) layer(name string, views *layer, in, out, fanIn int) {
	l.matrix(name+".weight", &views.weight, in, out, fanIn)
	l.vector(name+".bias", &views.bias, out, 0, 0)
}

func (l *slotList) tail(head string, views *tailWeights, width int) {
	l.layer(head+".hidden", &views.hidden, width, width, width)
	l.vector(head+".output.weight", &views.output, width, 0, outputDeviation)
}
