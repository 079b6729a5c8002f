// Package atomic writes a file whole or not at all.
package atomic

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what fill writes. On any failure the old file stays.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		// The temporary name would only confuse.
		if inner := (*fs.PathError)(nil); errors.As(err, &inner) && filepath.Ext(inner.Path) == suffix {
			err = inner.Err
		}
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// WriteBytes replaces the file at path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// IsReadOnly reports whether a file's owner has protected it from writing.
func IsReadOnly(info fs.FileInfo) bool { return info.Mode().Perm()&0o200 == 0 }

const suffix = ".partial"

// RemoveLeftovers deletes what killed writers left in a folder.
func RemoveLeftovers(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name[0] == '.' && filepath.Ext(name) == suffix {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}

func write(path string, fill func(io.Writer) error) error {
	// A rename would replace a device or a pipe, such as /dev/stdout.
	old, err := os.Stat(path)
	replacing := err == nil
	if replacing && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(buffered(file, fill), file.Close())
	}
	// A rename asks only whether the folder may be written.
	if replacing && IsReadOnly(old) {
		return errors.New("the file is read-only")
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// Unlike os.CreateTemp, this gives a new file the mode that the user's umask asks for.
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text()+suffix)
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	if replacing {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := buffered(file, fill); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func buffered(file *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 1<<16)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}
