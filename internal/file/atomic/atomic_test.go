package atomic

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, WriteBytes(path, []byte("old")))
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return errors.New("disk full")
	})
	require.EqualError(t, err, "writing "+path+": disk full")
	kept, _ := os.ReadFile(path)
	require.Equal(t, "old", string(kept))
	entries, _ := os.ReadDir(filepath.Dir(path))
	require.Len(t, entries, 1)
}

func TestModesAreThoseOfAPlainWrite(t *testing.T) {
	mode := func(path string) os.FileMode {
		info, err := os.Stat(path)
		require.NoError(t, err)
		return info.Mode()
	}
	plain, whole := filepath.Join(t.TempDir(), "plain"), filepath.Join(t.TempDir(), "whole")
	file, err := os.Create(plain)
	require.NoError(t, errors.Join(err, file.Close(), WriteBytes(whole, nil)))
	require.Equal(t, mode(plain), mode(whole))

	require.NoError(t, errors.Join(os.Chmod(plain, 0o600), os.Chmod(whole, 0o600), WriteBytes(whole, nil)))
	require.Equal(t, mode(plain), mode(whole), "a private file stays private")
}
