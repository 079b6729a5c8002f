package server

import (
	"encoding/binary"
	"math"
	"slices"
)

// tensor is for the ops that are not on the hot path.
type tensor struct {
	Dtype string `json:"dtype"`
	Shape []int  `json:"shape"`
	Data  []byte `json:"data"`
}

func newMatrix(height, width int) *tensor {
	return &tensor{Dtype: "float64", Shape: []int{height, width}, Data: make([]byte, 0, 8*height*width)}
}

func (t *tensor) addRow(values ...float64) {
	for _, value := range values {
		t.Data = binary.LittleEndian.AppendUint64(t.Data, math.Float64bits(value))
	}
}

func (t *tensor) at(row, column int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(t.Data[8*(row*t.Shape[1]+column):]))
}

func (t *tensor) isMatrix(width int) bool {
	return t != nil && t.Dtype == "float64" && len(t.Data)%(8*width) == 0 &&
		slices.Equal(t.Shape, []int{len(t.Data) / (8 * width), width})
}
