package kernel

import "math"

// standardLimit bounds a standardised value on both sides.
const standardLimit = 10

// maxColumns is the longest row that the vector forms in this file take.
const maxColumns = 64

// cycle holds a value for each column and then starts over, so that one load
// finds the values for any Lanes neighbours in a row-major table.
type cycle [maxColumns + Lanes]float32

func (c *cycle) fill(columns []float32) {
	for n := copy(c[:], columns); n < len(columns)+Lanes; n++ {
		c[n] = c[n-len(columns)]
	}
}

// vectorPart returns how many leading values of a table go to a vector kernel.
func vectorPart(values, columns int) int {
	mustFit(values == 0 || columns > 0)
	if !vectorized || columns > maxColumns {
		return 0
	}
	return values &^ (Lanes - 1)
}

// Log1pColumns replaces each value v >= 0 of a row-major table by
// log(1 + v*scale[c]) in the columns c whose scale is positive. Zero stays zero.
// The error is under 1e-6 for results up to 16, and under one part in 1e7 above.
func Log1pColumns(rows, scale []float32) {
	done, column := vectorPart(len(rows), len(scale)), 0
	if done > 0 {
		var scales cycle
		scales.fill(scale)
		column = log1pAVX2(rows[:done], &scales, len(scale), &logConstants)
	}
	for i := done; i < len(rows); i++ {
		if scale[column] > 0 {
			rows[i] = log(1 + float32(rows[i]*scale[column]))
		}
		if column++; column == len(scale) {
			column = 0
		}
	}
}

// logTerms are the constants of log, which the assembly reads too.
type logTerms struct {
	one, rootHalf, c1, c3, c5, c7, ln2High, ln2Low float32
}

// ln2High has so few bits that its product with an exponent is exact.
var logConstants = logTerms{
	one: 1, rootHalf: math.Sqrt2 / 2,
	c1: 2, c3: 2.0 / 3, c5: 2.0 / 5, c7: 2.0 / 7,
	ln2High: 355.0 / 512, ln2Low: math.Ln2 - 355.0/512,
}

// log splits v into 2^exponent * m with m near 1, and sums the series of
// log m = 2 atanh((m-1)/(m+1)). The conversions keep products from fusing with sums.
func log(v float32) float32 {
	const mantissaBits = 23
	k := &logConstants
	bits := math.Float32bits(v)
	exponent := int32(bits-math.Float32bits(k.rootHalf)) >> mantissaBits
	m := math.Float32frombits(bits - uint32(exponent)<<mantissaBits)
	s := (m - 1) / (m + 1)
	square := s * s
	series := float32(square*k.c7) + k.c5
	series = float32(square*series) + k.c3
	series = float32(square*series) + k.c1
	e := float32(exponent)
	return float32(e*k.ln2High) + (float32(e*k.ln2Low) + float32(s*series))
}

// Standardize sets dst to (src - mean[c]) * invDeviation[c], kept within ±10, for
// a row-major table with len(mean) columns. Dst may be src.
func Standardize(dst, src, mean, invDeviation []float32) {
	mustFit(len(dst) >= len(src) && len(mean) == len(invDeviation))
	done, column := vectorPart(len(src), len(mean)), 0
	if done > 0 {
		var means, factors cycle
		means.fill(mean)
		factors.fill(invDeviation)
		column = standardizeAVX2(&dst[0], src[:done], &means, &factors, len(mean), standardLimit)
	}
	for i := done; i < len(src); i++ {
		v := (src[i] - mean[column]) * invDeviation[column]
		if v > standardLimit {
			v = standardLimit
		} else if v < -standardLimit {
			v = -standardLimit
		}
		dst[i] = v
		if column++; column == len(mean) {
			column = 0
		}
	}
}

// Add adds src to dst, which has the same length.
func Add(dst, src []float32) {
	mustFit(len(dst) == len(src))
	done := vectorPart(len(src), 1)
	if done > 0 {
		addAVX2(&dst[0], src[:done])
	}
	addGo(dst[done:], src[done:])
}

func addGo(dst, src []float32) {
	for i, v := range src {
		dst[i] += v
	}
}
