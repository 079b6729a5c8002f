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

// Buffer is a matrix that owns its memory and reuses it.
type Buffer struct {
	Matrix
	data []float32
}

// Resize gives the buffer a new shape and returns it. Its values are arbitrary.
func (b *Buffer) Resize(rows, cols int) Matrix {
	if rows*cols > cap(b.data) {
		b.grow(rows * cols)
	}
	b.data = b.data[:rows*cols]
	m := Matrix{unsafe.SliceData(b.data), rows, cols, cols}
	b.Matrix = m
	return m
}

// Zeros is like Resize, but clears the values.
func (b *Buffer) Zeros(rows, cols int) Matrix {
	m := b.Resize(rows, cols)
	clear(b.data)
	return m
}

// Values returns all rows, one after the other.
func (b *Buffer) Values() []float32 { return b.data }

// grow leaves room to spare, in a size that the allocator aligns for vectors.
func (b *Buffer) grow(size int) {
	const block = 256
	b.data = make([]float32, (size+size/2+block)/block*block)
}

func mustFit(fits bool) {
	if !fits {
		panic("kernel: shape or index out of range")
	}
}
