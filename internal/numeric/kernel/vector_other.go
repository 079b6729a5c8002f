//go:build !amd64 || purego

package kernel

import "unsafe"

// vectorized is false in this build, so nothing reaches the functions below.
var vectorized = false

const noAssembly = "kernel: built without assembly"

func productAVX2(*product)                                                  { panic(noAssembly) }
func addRowSumAVX2(_, _ *Matrix)                                            { panic(noAssembly) }
func dotAVX2(*float32, *Matrix, *float32)                                   { panic(noAssembly) }
func transposeAVX2(_, _ *Matrix)                                            { panic(noAssembly) }
func copyAVX2(_, _ *Matrix)                                                 { panic(noAssembly) }
func gatherAVX2(_, _ *Matrix, _ []Link, _, _ uintptr) bool                  { panic(noAssembly) }
func spreadAVX2(_, _ *Matrix, _ []Link, _, _ uintptr) bool                  { panic(noAssembly) }
func log1pAVX2([]float32, *cycle, int, *logTerms) int                       { panic(noAssembly) }
func standardizeAVX2(*float32, []float32, *cycle, *cycle, int, float32) int { panic(noAssembly) }
func addAVX2(*float32, []float32)                                           { panic(noAssembly) }
func prefetchAVX2(unsafe.Pointer, int)                                      { panic(noAssembly) }
