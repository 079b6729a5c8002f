// Package kernel holds the float32 arithmetic of the policy network.
//
// Every kernel exists twice: in AVX2 and FMA assembly, and in Go. The Go twin
// runs on processors without those extensions, on other architectures, and under
// the build tag purego. The two agree to rounding; [Log1pColumns], [Standardize]
// and [Add] agree to the bit, because observations pass through them.
//
// Shapes that do not fit are a fault of the caller, and panic.
package kernel
