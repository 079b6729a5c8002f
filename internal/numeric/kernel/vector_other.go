//go:build !(amd64 || arm64) || purego

package kernel

import "unsafe"

// This build has no assembly, so nothing reaches the functions below.
var active = plainGo

const noAssembly = "kernel: built without assembly"

func productVector(*product, []Matrix)                          { panic(noAssembly) }
func addRowSumVector(_, _ *Matrix)                              { panic(noAssembly) }
func dotVector(*float32, *Matrix, *float32)                     { panic(noAssembly) }
func transposeVector(_, _ *Matrix)                              { panic(noAssembly) }
func gatherVector(_, _ *Matrix, _ []Link, _, _ uintptr) bool    { panic(noAssembly) }
func spreadVector(_, _ *Matrix, _ []Link, _, _ uintptr) bool    { panic(noAssembly) }
func log1pVector([]float32, *Cycle) int                         { panic(noAssembly) }
func standardizeVector(*float32, []float32, *Cycle, *Cycle) int { panic(noAssembly) }
func rectifyVector([]float32)                                   { panic(noAssembly) }
func addVector(*float32, []float32)                             { panic(noAssembly) }
func prefetchVector(unsafe.Pointer, int)                        { panic(noAssembly) }
