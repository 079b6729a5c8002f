package reference

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/dagym/dagym/internal/learner/network"
)

type backend struct {
	weights *network.Weights
	batch   *batch
}

// NewBackend returns a backend that builds a gorgonia graph for each call, since
// each batch has its own shape.
func NewBackend() network.Backend { return new(backend) }

func (b *backend) Forward(w *network.Weights, graphs []*network.Graph) *network.Outputs {
	b.weights, b.batch = w, newBatch(w.Shape, graphs)
	x := newExpressions(w)
	stage, option, job := model(x, b.batch, w.Shape)
	run(gorgonia.NewTapeMachine(x.graph))
	return &network.Outputs{Stage: values(stage), Option: values(option), Job: values(job)}
}

// Backward computes the forward pass again, because a tape runs from its start.
func (b *backend) Backward(dOut *network.Outputs, grad []float32) {
	x, gradients := b.differentiate(dOut)
	run(gorgonia.NewTapeMachine(x.graph))
	for i, p := range x.parameters {
		for k, d := range values(gradients[i]) {
			grad[p.offset+k] += d
		}
	}
}

// differentiate builds both passes, and returns a gradient for each parameter.
func (b *backend) differentiate(dOut *network.Outputs) (*expressions, gorgonia.Nodes) {
	x := newExpressions(b.weights)
	stage, option, job := model(x, b.batch, b.weights.Shape)
	cost := add(x.weightedSum(stage, dOut.Stage), x.weightedSum(job, dOut.Job))
	if option != nil {
		cost = add(cost, x.weightedSum(option, dOut.Option))
	}
	var nodes gorgonia.Nodes
	for _, p := range x.parameters {
		nodes = append(nodes, p.node)
	}
	gradients, err := gorgonia.Grad(cost, nodes...)
	check(err)
	return x, gradients
}

func run(machine gorgonia.VM) {
	check(machine.RunAll())
	check(machine.Close())
}

func values(n node) []float32 {
	if n == nil {
		return nil
	}
	return slices.Clone(floats(n.Value()))
}

// check panics because only a fault in the model makes gorgonia fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
