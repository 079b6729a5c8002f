//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

const wideLanes = 16

var active = supported()

func supported() instructionSet {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return plainGo
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return wideVector
	}
	return vector
}

func productVector(p *product, a []Matrix) {
	if active == wideVector && p.dst.cols%wideLanes == 0 {
		productAVX512(p, a)
		return
	}
	productAVX2(p, a)
}

func spreadVector(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool {
	if active == wideVector && dst.cols%wideLanes == 0 {
		return spreadAVX512(dst, src, links, dstField, srcField)
	}
	return spreadAVX2(dst, src, links, dstField, srcField)
}

func dotVector(dst *float32, m *Matrix, vector *float32) {
	if active == wideVector && m.cols%wideLanes == 0 {
		dotAVX512(dst, m, vector)
		return
	}
	dotAVX2(dst, m, vector)
}

// log1pVector and standardizeVector return how many leading values they have done.
func log1pVector(values []float32, scales *Cycle) int {
	if active == wideVector {
		log1pAVX512(values, scales, &logConstants)
		return len(values)
	}
	if values = whole(values); len(values) > 0 {
		log1pAVX2(values, scales, &logConstants)
	}
	return len(values)
}

func standardizeVector(dst *float32, src []float32, means, factors *Cycle) int {
	if active == wideVector {
		standardizeAVX512(dst, src, means, factors, standardLimit)
		return len(src)
	}
	if src = whole(src); len(src) > 0 {
		standardizeAVX2(dst, src, means, factors, standardLimit)
	}
	return len(src)
}

//go:noescape
func productAVX2(p *product, a []Matrix)

//go:noescape
func productAVX512(p *product, a []Matrix)

//go:noescape
func spreadAVX2(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool

//go:noescape
func spreadAVX512(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool

//go:noescape
func dotAVX2(dst *float32, m *Matrix, vector *float32)

//go:noescape
func dotAVX512(dst *float32, m *Matrix, vector *float32)

//go:noescape
func log1pAVX2(values []float32, scales *Cycle, terms *logTerms)

//go:noescape
func log1pAVX512(values []float32, scales *Cycle, terms *logTerms)

//go:noescape
func standardizeAVX2(dst *float32, src []float32, means, factors *Cycle, limit float32)

//go:noescape
func standardizeAVX512(dst *float32, src []float32, means, factors *Cycle, limit float32)
