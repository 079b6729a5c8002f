package kernel

import "unsafe"

// Prefetch asks the processor to bring the start of values into its cache, and
// does not wait. The processor finds the rest of a long list by itself.
func Prefetch[T any](values []T) {
	const most = 4096
	if vectorized() && len(values) > 0 {
		prefetchVector(unsafe.Pointer(&values[0]), min(len(values)*int(unsafe.Sizeof(values[0])), most))
	}
}
