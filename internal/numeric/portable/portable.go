// Package portable has the functions of package math whose last bits differ between
// processors, written so that they do not. Every product is rounded by a conversion
// before it meets a sum, which forbids the compiler to fuse the two.
package portable

import "math"

// Sqrt is exact by IEEE 754 everywhere.
func Sqrt(x float64) float64 { return math.Sqrt(x) }

// Log is the natural logarithm, within about 1e-15 of the true value, relatively.
func Log(x float64) float64 {
	if !(x > 0) || math.IsInf(x, 1) {
		return math.Log(x)
	}
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = mantissa+mantissa, exponent-1
	}
	// log m = 2 atanh s, and |s| < 0.172 lets the series end early.
	s := (mantissa - 1) / (mantissa + 1)
	square := float64(s * s)
	sum := 0.0
	for _, term := range [...]float64{1. / 19, 1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1} {
		sum = float64(sum*square) + term
	}
	return float64(float64(exponent)*math.Ln2) + float64((s+s)*sum)
}

// Exp is e to the power x, within about 1e-13 of the true value, relatively.
func Exp(x float64) float64 {
	if !(math.Abs(x) < 746) {
		return math.Exp(x)
	}
	twos := math.Floor(float64(x*math.Log2E) + 0.5)
	rest := x - float64(twos*math.Ln2)
	sum := 0.0
	for _, term := range [...]float64{
		1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040,
		1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1,
	} {
		sum = float64(sum*rest) + term
	}
	return math.Ldexp(sum, int(twos))
}

// Pow is x to the power y, for x >= 0. The powers 0, 1 and -1 are exact.
func Pow(x, y float64) float64 {
	switch y {
	case 0:
		return 1
	case 1:
		return x
	case -1:
		return 1 / x
	}
	return Exp(float64(y * Log(x)))
}
