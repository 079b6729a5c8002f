// Package wire reads and writes the server's frames: a length, then one msgpack map.
// It knows nothing of what they mean.
package wire
