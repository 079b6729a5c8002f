package kernel

import "unsafe"

// Lanes is the number of values in a vector register. The results of products
// have a multiple of Lanes columns.
const Lanes = 8

const floatBytes = 4

// Matrix is a row-major view of float32 values. The zero Matrix is empty.
//
// It holds a pointer in place of a slice so that it fits in four words, which
// the compiler keeps in registers. Every way to make one checks its bounds.
type Matrix struct {
	first              *float32
	rows, cols, stride int
}

// View reads the start of data as a matrix.
func View(data []float32, rows, cols int) Matrix {
	mustFit(rows|cols >= 0 && rows*cols <= len(data))
	return Matrix{unsafe.SliceData(data), rows, cols, cols}
}

// Rows returns the number of rows.
func (m Matrix) Rows() int { return m.rows }

// Cols returns the number of columns.
func (m Matrix) Cols() int { return m.cols }

// Row returns the values of row i.
func (m Matrix) Row(i int) []float32 {
	mustFit(uint(i) < uint(m.rows))
	return unsafe.Slice(m.at(i*m.stride), m.cols)
}

// Flat returns all rows, one after the other. There must be no gaps between them.
func (m Matrix) Flat() []float32 {
	mustFit(m.stride == m.cols)
	return unsafe.Slice(m.first, m.rows*m.cols)
}

// RowRange returns a view of rows from to to-1.
func (m Matrix) RowRange(from, to int) Matrix {
	mustFit(uint(from) <= uint(to) && uint(to) <= uint(m.rows))
	if from < to {
		m.first = m.at(from * m.stride)
	}
	m.rows = to - from
	return m
}

// ColRange returns a view of columns from to to-1.
func (m Matrix) ColRange(from, to int) Matrix {
	mustFit(uint(from) <= uint(to) && uint(to) <= uint(m.cols))
	if from == to {
		m.stride = 0
	} else if m.rows > 0 {
		m.first = m.at(from)
	}
	m.cols = to - from
	return m
}

func (m Matrix) at(offset int) *float32 {
	return (*float32)(unsafe.Add(unsafe.Pointer(m.first), offset*floatBytes))
}

func (m Matrix) empty() bool { return m.rows == 0 || m.cols == 0 }

func mustFit(fits bool) {
	if !fits {
		panic("kernel: shape or index out of range")
	}
}
