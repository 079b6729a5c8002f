package kernel

import "math"

// standardLimit bounds a standardised value on both sides.
const standardLimit = 10

// Cycle holds a value for each column of a table and then starts over, so that one load finds
// the values for any neighbours in the table's row-major order.
type Cycle struct {
	values  []float32
	columns int
	// step is how far a column moves on over Lanes values.
	step int
}

// Set gives the cycle a value for each column. It reuses its memory.
func (c *Cycle) Set(columns []float32) {
	c.values, c.columns = append(c.values[:0], columns...), len(columns)
	if c.columns > 0 {
		for i := range Lanes {
			c.values = append(c.values, c.values[i])
		}
		c.step = Lanes % c.columns
	}
}

// whole cuts values to a multiple of Lanes.
func whole(values []float32) []float32 { return values[:len(values)&^(Lanes-1)] }

// Log1pColumns replaces each value v >= 0 of a row-major table by
// log(1 + v*scale[c]) in the columns c whose scale is positive. Zero stays zero.
// The error is under 1e-6 for results up to 16, and under one part in 1e7 above.
func Log1pColumns(rows []float32, scales *Cycle) {
	mustFit(len(rows) == 0 || scales.columns > 0)
	done := 0
	if vectorized() && len(rows) > 0 {
		done = log1pVector(rows, scales)
	}
	if done == len(rows) {
		return
	}
	column := done % scales.columns
	for i := done; i < len(rows); i++ {
		if scale := scales.values[column]; scale > 0 {
			rows[i] = log(1 + float32(rows[i]*scale))
		}
		if column++; column == scales.columns {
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

// Standardize sets dst to (src - mean[c]) * factor[c], kept within ±10, for a row-major table.
// Dst may be src.
func Standardize(dst, src []float32, means, factors *Cycle) {
	mustFit(len(dst) >= len(src) && means.columns == factors.columns && (len(src) == 0 || means.columns > 0))
	done := 0
	if vectorized() && len(src) > 0 {
		done = standardizeVector(&dst[0], src, means, factors)
	}
	if done == len(src) {
		return
	}
	column := done % means.columns
	for i := done; i < len(src); i++ {
		v := (src[i] - means.values[column]) * factors.values[column]
		if v > standardLimit {
			v = standardLimit
		} else if v < -standardLimit {
			v = -standardLimit
		}
		dst[i] = v
		if column++; column == means.columns {
			column = 0
		}
	}
}

// Add adds src to dst, which has the same length.
func Add(dst, src []float32) {
	mustFit(len(dst) == len(src))
	done := 0
	if vectorized() && len(src) >= Lanes {
		done = len(whole(src))
		addVector(&dst[0], src[:done])
	}
	addGo(dst[done:], src[done:])
}

func addGo(dst, src []float32) {
	for i, v := range src {
		dst[i] += v
	}
}
