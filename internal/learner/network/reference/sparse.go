package reference

import (
	"fmt"
	"hash"
	"hash/fnv"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// gather returns the given rows of n.
func gather(n node, from []int) node {
	if n == nil {
		return nil
	}
	op := &sparseProduct{rows: len(from)}
	for to, row := range from {
		op.entries = append(op.entries, entry{row, to, 1})
	}
	return gorgonia.Must(gorgonia.ApplyOp(op, n))
}

// scatter puts the rows of n at the given places in a matrix of zeros.
func scatter(n node, to []int, total int) node {
	op := &sparseProduct{rows: total}
	for from, row := range to {
		op.entries = append(op.entries, entry{from, row, 1})
	}
	return gorgonia.Must(gorgonia.ApplyOp(op, n))
}

// mean returns the mean of the rows of n in each group. Groups are in order.
func mean(n node, groups []int) node {
	op := &sparseProduct{rows: groups[len(groups)-1] + 1}
	sizes := make([]float32, op.rows)
	for _, group := range groups {
		sizes[group]++
	}
	for from, group := range groups {
		op.entries = append(op.entries, entry{from, group, 1 / sizes[group]})
	}
	return gorgonia.Must(gorgonia.ApplyOp(op, n))
}

// sparseProduct is a gorgonia operation that multiplies a constant sparse matrix
// by its input. With dense constants the cost would be quadratic in the batch.
type sparseProduct struct {
	rows    int
	entries []entry
}

type entry struct {
	from, to int
	weight   float32
}

var _ gorgonia.SDOp = (*sparseProduct)(nil)

func (op *sparseProduct) Do(inputs ...gorgonia.Value) (gorgonia.Value, error) {
	src, width := floats(inputs[0]), inputs[0].Shape()[1]
	dst := make([]float32, op.rows*width)
	for _, e := range op.entries {
		row := dst[e.to*width:][:width]
		for c, v := range src[e.from*width:][:width] {
			row[c] += e.weight * v
		}
	}
	return matrix(dst, op.rows, width), nil
}

func (op *sparseProduct) SymDiff(inputs gorgonia.Nodes, _, grad node) (gorgonia.Nodes, error) {
	transposed := &sparseProduct{rows(inputs[0]), make([]entry, len(op.entries))}
	for i, e := range op.entries {
		transposed.entries[i] = entry{e.to, e.from, e.weight}
	}
	n, err := gorgonia.ApplyOp(transposed, grad)
	return gorgonia.Nodes{n}, err
}

func (op *sparseProduct) InferShape(inputs ...gorgonia.DimSizer) (tensor.Shape, error) {
	width, err := inputs[0].DimSize(1)
	return tensor.Shape{op.rows, width}, err
}

func (op *sparseProduct) Type() hm.Type {
	return hm.NewFnType(hm.TypeVariable('a'), hm.TypeVariable('a'))
}

// String tells operations apart by address, and gorgonia merges those that hash alike.
func (op *sparseProduct) String() string { return fmt.Sprintf("sparse %p", op) }

func (op *sparseProduct) WriteHash(h hash.Hash) { h.Write([]byte(op.String())) }

func (op *sparseProduct) Hashcode() uint32 {
	h := fnv.New32a()
	op.WriteHash(h)
	return h.Sum32()
}

func (op *sparseProduct) Arity() int           { return 1 }
func (op *sparseProduct) DiffWRT(int) []bool   { return []bool{true} }
func (op *sparseProduct) ReturnsPtr() bool     { return false }
func (op *sparseProduct) CallsExtern() bool    { return false }
func (op *sparseProduct) OverwritesInput() int { return -1 }
