// Package kernel holds the float32 arithmetic of the policy network.
//
// Every kernel has a twin in Go and one in assembly for each of amd64 (AVX2 and FMA) and arm64
// (NEON). The Go twin runs on other processors and under
// the build tag purego. The twins agree to rounding; [Log1pColumns], [Standardize] and [Add]
// agree to the bit, because observations pass through them.
//
// A row of a result depends only on its own inputs, and never on how many rows there are.
// Shapes that do not fit are a fault of the caller, and panic.
package kernel

// instructionSet says which twins run. Each architecture's vector_*.go sets the variable active,
// which only tests change.
type instructionSet int

const (
	plainGo instructionSet = iota
	vector                 // AVX2 or NEON
)

func vectorized() bool { return active != plainGo }
