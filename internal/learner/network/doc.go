// Package network is the graph network of the learned scheduler: its weights, and
// forward and backward passes written by hand on the kernels of package kernel.
//
// A [Backend] serves training, a batch of decisions at a time, and an [Actor]
// plays. Softmax and losses belong to the caller. docs/network.md has the
// equations, and package reference has the same network in gorgonia.
package network
