// Package sharedtest finds the data that tests need and the repository cannot hold.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Shared returns a path under the folder that DAGYM_SHARED names, or skips the test.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	root := os.Getenv("DAGYM_SHARED")
	if root == "" {
		t.Skip("needs third-party data: set DAGYM_SHARED to the folder that holds data/")
	}
	return filepath.Join(append([]string{root}, parts...)...)
}
