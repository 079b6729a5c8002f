package simkit

import (
	"github.com/dagym/dagym/internal/numeric/portable"
	"github.com/dagym/dagym/internal/numeric/rng"
)

// Rand is a sequence of draws: Uint64, IntN, Float64, Exponential and Normal. A key gives the
// same ones on every processor, and a copy continues as the original would.
type Rand = rng.Rand

// NewRand starts the sequence of a key, such as one from Core.Draw.
func NewRand(key uint64) Rand { return rng.New(key) }

// Mix derives the n-th subkey of a key. It serves as a random number, too.
func Mix(key, n uint64) uint64 { return rng.Mix(key, n) }

// Below maps a random number to [0, n).
func Below(random uint64, n int) int { return rng.Below(random, n) }

// Shuffle puts a list in a uniformly random order.
func Shuffle[T any](r *Rand, list []T) { rng.Shuffle(r, list) }

// GeneratorKey is the key from which a workload generator draws, given its seed.
func GeneratorKey(seed uint64) uint64 { return rng.Key(seed, rng.Generator) }

// PolicyKey is the key from which a policy draws, given the episode's seed.
func PolicyKey(seed uint64) uint64 { return rng.Key(seed, rng.Policy) }

// Log is math.Log with the same last bits on every processor.
func Log(x float64) float64 { return portable.Log(x) }

// Exp is math.Exp with the same last bits on every processor.
func Exp(x float64) float64 { return portable.Exp(x) }

// Pow is math.Pow, for x >= 0, with the same last bits on every processor.
func Pow(x, y float64) float64 { return portable.Pow(x, y) }
