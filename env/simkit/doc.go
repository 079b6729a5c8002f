// Package simkit has what any simulator needs: an event queue, draws that follow from a key,
// arithmetic that is the same on every processor, lists that keep their memory, and checks of
// described facts. The built-in models use nothing else that a model of your own could not.
package simkit
