package network

import "github.com/dagym/dagym/internal/numeric/kernel"

// negligible is the size under which an output's gradient counts as zero. A
// softmax gives such values, and their products would be slow denormal numbers.
const negligible = 1e-18

// scratch is the memory that the steps of a backward pass use in turn.
type scratch struct {
	dScores, dHidden, dFirst kernel.Buffer
	dJobs, dClusters, dInput kernel.Buffer
	transposed               kernel.Buffer
}

// transpose returns weightᵀ, valid until the next call.
func (s *scratch) transpose(weight kernel.Matrix) kernel.Matrix {
	transposed := s.transposed.Resize(weight.Cols(), weight.Rows())
	kernel.Transpose(transposed, weight)
	return transposed
}

// spreadBack takes dSum, the gradient of input·weight, and adds that of the input
// to the rows of dSource from which links made it.
func (s *scratch) spreadBack(dSource, dSum, weight kernel.Matrix, links []kernel.Link) {
	dInput := s.dInput.Resize(dSum.Rows(), weight.Rows())
	kernel.Dense(dInput, dSum, s.transpose(weight), kernel.Matrix{}, kernel.Identity)
	kernel.SpreadBack(dSource, dInput, links)
}

// withoutNegligible returns dOut as a column.
func (s *scratch) withoutNegligible(dOut []float32) kernel.Matrix {
	column := s.dScores.Resize(len(dOut), 1)
	values := s.dScores.Values()
	for i, d := range dOut {
		if float64(d)*float64(d) < negligible*negligible {
			d = 0
		}
		values[i] = d
	}
	return column
}

// accumulate adds to a layer of gradients, given dSum for input·weight + bias.
func (grad *layer) accumulate(input, dSum kernel.Matrix) {
	kernel.AddTransposed(grad.weight, input, dSum)
	kernel.AddRowSum(grad.bias, dSum)
}
