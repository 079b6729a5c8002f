// Package archive reads tar and zip files as folders. It writes nothing to disk.
package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/dagym/dagym/internal/file/text"
)

const (
	maxEntries = 200_000
	maxPath    = 512
)

// Folder is the contents of an archive. One file is read at a time: the first read of a file
// waits until the one before has been closed. It lists files in the archive's own order, in which
// they are quickest to read.
type Folder struct {
	entries   map[string]*entry
	allowance *text.Allowance
	tape      *tape
	reading   sync.Mutex
}

// Open reads the list of the files in a zip file, or in a tar file, which may be compressed.
func Open(source io.ReaderAt, size int64) (*Folder, error) {
	f := &Folder{entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}, allowance: text.NewAllowance(size)}
	var magic [len(text.ZipMagic)]byte
	if _, err := source.ReadAt(magic[:], 0); err != nil {
		return nil, err
	}
	var err error
	if string(magic[:]) == text.ZipMagic {
		err = f.listZip(source, size)
	} else {
		f.tape = &tape{source: source, size: size}
		err = f.tape.list(f)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close releases what a compressed tar file holds. The source stays open.
func (f *Folder) Close() {
	if f.tape != nil {
		f.tape.stop()
	}
}

func (f *Folder) listZip(source io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(source, size)
	if err != nil {
		return fmt.Errorf("the archive is damaged or cut off: %w", err)
	}
	for _, file := range archive.File {
		const encrypted = 1
		switch {
		case file.Name == "[Content_Types].xml":
			return errors.New("a spreadsheet or another office document: save the table as CSV")
		case file.Flags&encrypted != 0:
			return errors.New("the archive has a password: unpack it first")
		}
		if err := f.add(file.Name, &entry{mode: file.Mode().Type(), size: file.FileInfo().Size(), open: file.Open}); err != nil {
			return err
		}
	}
	return nil
}

// add files an entry under its path, which cannot lead out of the archive. Of two, the later stands.
func (f *Folder) add(name string, e *entry) error {
	switch {
	case len(name) > maxPath:
		return fmt.Errorf("the path %.80q is longer than the limit of %d bytes", name, maxPath)
	case len(f.entries) > maxEntries:
		return fmt.Errorf("holds more files and folders than the limit of %d", maxEntries)
	}
	name = strings.ToValidUTF8(path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:], "?")
	if name == "" {
		return nil
	}
	e.name = path.Base(name)
	if old := f.entries[name]; old != nil {
		if !old.IsDir() {
			*old = *e
		}
		return nil
	}
	if err := f.addFolder(path.Dir(name)); err != nil {
		return err
	}
	parent := f.entries[path.Dir(name)]
	f.entries[name], parent.children = e, append(parent.children, fs.FileInfoToDirEntry(e))
	return nil
}

func (f *Folder) addFolder(name string) error {
	switch folder := f.entries[name]; {
	case folder == nil:
		return f.add(name, &entry{mode: fs.ModeDir})
	case !folder.IsDir():
		return fmt.Errorf("%.80q is both a file and a folder", name)
	}
	return nil
}

// Open implements fs.FS. Nothing is unpacked before the first read.
func (f *Folder) Open(name string) (fs.File, error) {
	e := f.entries[name]
	if e == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return &file{entry: e, folder: f}, nil
}

// ReadDir implements fs.ReadDirFS, but does not sort.
func (f *Folder) ReadDir(name string) ([]fs.DirEntry, error) {
	e := f.entries[name]
	if e == nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrNotExist}
	}
	return slices.Clone(e.children), nil
}
