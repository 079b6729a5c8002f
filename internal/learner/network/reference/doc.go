// Package reference is the network of package network written in gorgonia, with
// automatic differentiation in place of a backward pass written by hand.
//
// It is the oracle in tests and the baseline in benchmarks. It is also the place
// to try another architecture: change the expressions in model.go, and list any
// new tensor in the network's weights.
//
// Gorgonia is slow to compile, so no default binary may import this package.
package reference
