package reference

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dagym/dagym/internal/learner/network"
)

// node is a matrix in a gorgonia graph. Nil stands for one without columns.
type node = *gorgonia.Node

// expressions is a gorgonia graph and the weights that it reads.
type expressions struct {
	graph      *gorgonia.ExprGraph
	weights    []float32
	tensors    map[string]span
	nodes      map[span]node
	parameters []parameter
	inputs     int
}

// span is a part of the flat weights.
type span struct{ offset, size int }

type parameter struct {
	node   node
	offset int
}

func newExpressions(w *network.Weights) *expressions {
	m := &expressions{graph: gorgonia.NewGraph(), weights: w.Data, tensors: map[string]span{}, nodes: map[span]node{}}
	offset := 0
	for _, t := range w.Tensors() {
		m.tensors[t.Name] = span{offset, len(t.Data)}
		offset += len(t.Data)
	}
	return m
}

// input copies data, because gorgonia may write over what it has used.
func (m *expressions) input(data []float32, rows, cols int) node {
	if cols == 0 {
		return nil
	}
	m.inputs++ // gorgonia takes inputs of one name and shape for the same node
	value := matrix(slices.Clone(data), rows, cols)
	return gorgonia.NewMatrix(m.graph, tensor.Float32, gorgonia.WithName(fmt.Sprint("input", m.inputs)), gorgonia.WithValue(value))
}

func (m *expressions) parameter(s span, rows int) node {
	if m.nodes[s] == nil {
		m.nodes[s] = m.input(m.weights[s.offset:][:s.size], rows, s.size/rows)
		m.parameters = append(m.parameters, parameter{m.nodes[s], s.offset})
	}
	return m.nodes[s]
}

// linear multiplies the inputs, side by side, by the layer's weight. Each meets
// its own rows of the weight, which spares a concatenation.
func (m *expressions) linear(layer string, inputs ...node) node {
	inputs = slices.DeleteFunc(inputs, func(n node) bool { return n == nil })
	weight, total := m.tensors[layer+".weight"], 0
	for _, input := range inputs {
		total += cols(input)
	}
	var sum node
	for _, input := range inputs {
		part := span{weight.offset, weight.size / total * cols(input)}
		sum = add(sum, gorgonia.Must(gorgonia.Mul(input, m.parameter(part, cols(input)))))
		weight.offset += part.size
	}
	return sum
}

// affine is linear plus the layer's bias. Its first input is not nil.
func (m *expressions) affine(layer string, inputs ...node) node {
	bias := m.repeat(layer+".bias", rows(inputs[0]))
	return add(m.linear(layer, inputs...), bias)
}

// repeat returns n rows that each hold the named vector.
func (m *expressions) repeat(name string, n int) node {
	return gather(m.parameter(m.tensors[name], 1), make([]int, n))
}

func (m *expressions) weightedSum(column node, weights []float32) node {
	products := gorgonia.Must(gorgonia.HadamardProd(column, m.input(weights, len(weights), 1)))
	return gorgonia.Must(gorgonia.Sum(products))
}

func add(a, b node) node {
	if a == nil {
		return b
	}
	return gorgonia.Must(gorgonia.Add(a, b))
}

func relu(n node) node { return gorgonia.Must(gorgonia.Rectify(n)) }

func softsign(n node) node {
	divisor := add(gorgonia.Must(gorgonia.Abs(n)), gorgonia.NewConstant(float32(1)))
	return gorgonia.Must(gorgonia.HadamardDiv(n, divisor))
}

func rows(n node) int { return n.Shape()[0] }
func cols(n node) int { return n.Shape()[1] }

func matrix(data []float32, rows, cols int) *tensor.Dense {
	return tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(data))
}

func floats(v gorgonia.Value) []float32 {
	if single, ok := v.Data().(float32); ok {
		return []float32{single}
	}
	return v.Data().([]float32)
}
