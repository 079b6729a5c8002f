// Package dagym names the release. To use dagym from Go, start from package catalog.
package dagym

// Version is the release of the commands, the server and the Python package.
const Version = "0.1.0"
