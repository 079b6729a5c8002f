//go:build (amd64 || arm64) && !purego

package kernel

import "unsafe"

// The assembly takes no empty input, and trusts its callers to check shapes. These kernels have
// one form for each architecture, and vector_*.go dispatches the others.

//go:noescape
func addRowSumVector(dst, src *Matrix)

//go:noescape
func transposeVector(dst, src *Matrix)

// gatherVector, like spreadVector, stops and returns false at a row that does not exist.
//
//go:noescape
func gatherVector(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool

//go:noescape
func rectifyVector(values []float32)

// addVector takes a multiple of Lanes values.
//
//go:noescape
func addVector(dst *float32, src []float32)

//go:noescape
func prefetchVector(first unsafe.Pointer, bytes int)
