package ppo

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagym/dagym/env"
)

func TestAColumnThatHardlyVariesIsLeftOut(t *testing.T) {
	columns := []env.Column{{Name: "fixed"}, {Name: "nearly"}, {Name: "small"}, {Name: "wide"}}
	sums := columnSums{columns: columns, sum: make([]float64, 4), squares: make([]float64, 4)}
	sums.add([]float32{3, 1.20, 0, 1, 3, 1.21, 0.01, 2})

	assert.Equal(t, []string{"small", "wide"}, sums.input("stage", nil).Columns)
}
