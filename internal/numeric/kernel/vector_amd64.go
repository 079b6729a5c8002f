//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// vectorized says whether the assembly runs. Only tests change it.
var vectorized = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// The assembly takes no empty input, and trusts its callers to check shapes.

//go:noescape
func productAVX2(p *product)

//go:noescape
func addRowSumAVX2(dst, src *Matrix)

//go:noescape
func dotAVX2(dst *float32, m *Matrix, vector *float32)

//go:noescape
func transposeAVX2(dst, src *Matrix)

//go:noescape
func copyAVX2(dst, src *Matrix)

// gatherAVX2 and spreadAVX2 stop and return false at a row that does not exist.
//
//go:noescape
func gatherAVX2(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool

//go:noescape
func spreadAVX2(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool

// log1pAVX2 and standardizeAVX2 return the column of the value after their last.
//
//go:noescape
func log1pAVX2(values []float32, scales *cycle, columns int, terms *logTerms) int

//go:noescape
func standardizeAVX2(dst *float32, src []float32, means, factors *cycle, columns int, limit float32) int

//go:noescape
func addAVX2(dst *float32, src []float32)

//go:noescape
func prefetchAVX2(first unsafe.Pointer, bytes int)
