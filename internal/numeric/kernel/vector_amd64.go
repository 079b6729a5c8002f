//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var active = supported()

func supported() instructionSet {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return plainGo
	}
	return vector
}

func productVector(p *product, a []Matrix) {
	productAVX2(p, a)
}

func spreadVector(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool {
	return spreadAVX2(dst, src, links, dstField, srcField)
}

func dotVector(dst *float32, m *Matrix, vector *float32) {
	dotAVX2(dst, m, vector)
}

// log1pVector and standardizeVector return how many leading values they have done.
func log1pVector(values []float32, scales *Cycle) int {
	if values = whole(values); len(values) > 0 {
		log1pAVX2(values, scales, &logConstants)
	}
	return len(values)
}

func standardizeVector(dst *float32, src []float32, means, factors *Cycle) int {
	if src = whole(src); len(src) > 0 {
		standardizeAVX2(dst, src, means, factors, standardLimit)
	}
	return len(src)
}

//go:noescape
func productAVX2(p *product, a []Matrix)

//go:noescape
func spreadAVX2(dst, src *Matrix, links []Link, dstField, srcField uintptr) bool

//go:noescape
func dotAVX2(dst *float32, m *Matrix, vector *float32)

//go:noescape
func log1pAVX2(values []float32, scales *Cycle, terms *logTerms)

//go:noescape
func standardizeAVX2(dst *float32, src []float32, means, factors *Cycle, limit float32)
