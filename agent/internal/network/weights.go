package network

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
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
	_, t := layOut(shape)
	w := &Weights{Shape: shape, Data: make([]float32, t.size)}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, s := range t.slots {
		values := s.in(w.Data).Flat()
		for i := range values {
			// Uniform draws, unlike normal ones, are the same on every processor.
			unit := float64((float64(random.Float64()) - 0.5) * math.Sqrt(12))
			values[i] = float32(s.mean + float64(s.deviation*unit))
		}
	}
	return w
}

// ForbidHolding makes a network that never holds. It is a matter of weights alone, so that
// whatever reads a checkpoint plays it the same way.
func (w *Weights) ForbidHolding() { *w.HoldBias() = noHoldBias }

// MayHold reports whether holding has not been forbidden.
func (w *Weights) MayHold() bool { return *w.HoldBias() > noHoldBias/2 }

// HoldBias returns the weight that is added to the logit of holding.
func (w *Weights) HoldBias() *float32 { return &w.Data[len(w.Data)-1] }

// Sizes gives each weight the size of a change that matters to the policy, for a search that has no
// gradient. It is 0 for the critic's weights, and for holding where that is forbidden.
func (w *Weights) Sizes() []float32 {
	sizes := make([]float32, 0, len(w.Data))
	for _, t := range w.Tensors() {
		var size float32
		switch {
		case strings.HasPrefix(t.Name, "critic."):
		case t.Name == "stage_head.hold.bias":
			if w.MayHold() {
				size = -2 * holdBias
			}
		case strings.HasSuffix(t.Name, ".weight"):
			size = rootMeanSquare(t.Data)
		default:
			// A bias is added to activations, which are of about this size.
			size = 1
		}
		sizes = append(sizes, slices.Repeat([]float32{size}, len(t.Data))...)
	}
	return sizes
}

func rootMeanSquare(values []float32) float32 {
	squares := 0.0
	for _, x := range values {
		squares += float64(float64(x) * float64(x))
	}
	return float32(math.Sqrt(squares / float64(max(1, len(values)))))
}

// Tensors lists the tensors in the order in which they lie in Data.
func (w *Weights) Tensors() []Tensor {
	_, t := layOut(w.Shape)
	tensors := make([]Tensor, len(t.slots))
	for i, s := range t.slots {
		end := s.Offset + s.Rows*s.Cols
		tensors[i] = Tensor{s.name, s.dims, w.Data[s.Offset:end:end]}
	}
	return tensors
}

// layout gives each tensor that is declared its place in Weights.Data.
type layout struct {
	slots []slot
	size  int
}

// slot is a tensor, and how its values start.
type slot struct {
	Param
	name            string
	dims            []int
	mean, deviation float64
}

func layOut(shape Shape) (*layers, *layout) {
	l, t := new(layers), new(layout)
	l.declare(t, shape)
	return l, t
}

func (t *layout) add(s slot, rows, cols int) Param {
	s.Param = Param{t.size, rows, cols}
	t.slots, t.size = append(t.slots, s), t.size+rows*cols
	return s.Param
}

func (t *layout) vector(name string, size int, mean, deviation float64) Param {
	return t.add(slot{name: name, dims: []int{size}, mean: mean, deviation: deviation}, 1, size)
}

// linear is a layer without a bias. Its weights have He's deviation for a sum of fanIn terms.
func (t *layout) linear(name string, in, out, fanIn int) Layer {
	return Layer{Weight: t.add(slot{name: name + ".weight", dims: []int{in, out}, deviation: math.Sqrt(2 / float64(fanIn))}, in, out)}
}

func (t *layout) affine(name string, in, out, fanIn int) Layer {
	l := t.linear(name, in, out, fanIn)
	l.Bias = t.vector(name+".bias", out, 0, 0)
	return l
}

func (t *layout) tail(head string, width int) tail {
	hidden := t.affine(head+".hidden", width, width, width)
	return tail{hidden, Layer{Weight: t.vector(head+".output.weight", width, 0, outputDeviation)}}
}
