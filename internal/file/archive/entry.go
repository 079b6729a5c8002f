package archive

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/dagym/dagym/internal/file/text"
)

// entry is a file or folder of an archive, and its own fs.FileInfo.
type entry struct {
	name     string
	mode     fs.FileMode
	size     int64
	open     func() (io.ReadCloser, error)
	children []fs.DirEntry
}

func (e *entry) Name() string      { return e.name }
func (e *entry) Size() int64       { return e.size }
func (e *entry) Mode() fs.FileMode { return e.mode }
func (e *entry) IsDir() bool       { return e.mode.IsDir() }
func (*entry) ModTime() time.Time  { return time.Time{} }
func (*entry) Sys() any            { return nil }

// file is an entry that has been opened.
type file struct {
	entry    *entry
	folder   *Folder
	contents io.ReadCloser
}

func (f *file) Stat() (fs.FileInfo, error) { return f.entry, nil }

// Allowance makes package text hold all the archive's files to one limit.
func (f *file) Allowance() *text.Allowance { return f.folder.allowance }

func (f *file) Read(p []byte) (int, error) {
	if !f.entry.mode.IsRegular() {
		return 0, errors.New("not a regular file")
	}
	if f.contents == nil {
		f.folder.reading.Lock()
		contents, err := f.entry.open()
		if err != nil {
			f.folder.reading.Unlock()
			return 0, err
		}
		f.contents = contents
	}
	return f.contents.Read(p)
}

func (f *file) Close() error {
	if f.contents == nil {
		return nil
	}
	defer f.folder.reading.Unlock()
	contents := f.contents
	f.contents = nil
	return contents.Close()
}
