package text

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	headSize   = 256 << 10
	largeInput = 16 << 20
)

// ZipMagic begins a zip file.
const ZipMagic = "PK\x03\x04"

// ErrArchive means a tar or zip file, which package archive reads.
var ErrArchive = errors.New("a tar or zip archive, where one file is wanted: unpack it first")

// File is a stream of text. Its errors do not name the file: the caller adds that.
// If compressed data stops short, the text so far is delivered, and then ErrCutOff.
type File struct {
	name    string
	text    *bufio.Reader
	closers []io.Closer
	// allowance is nil for plain text.
	allowance *Allowance
	hash      maphash.Hash
}

// Name is the file's base name. It is empty for text that came from a reader.
func (f *File) Name() string { return f.name }

// Open opens the file at a path.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, WithoutPath(err)
	}
	return adopt(file)
}

// OpenIn opens a file of a folder. It must be a regular one, since a pipe could block for ever.
func OpenIn(folder fs.FS, name string) (*File, error) {
	if info, err := fs.Stat(folder, name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, WithoutPath(err)
	}
	return adopt(file)
}

// WithoutPath strips the operation and path from an error of the file system.
func WithoutPath(err error) error {
	if inner := (*fs.PathError)(nil); errors.As(err, &inner) {
		return inner.Err
	}
	return err
}

func adopt(file fs.File) (*File, error) {
	source, closers := io.Reader(file), []io.Closer{file}
	info, statErr := file.Stat()
	if statErr == nil && info.Size() >= largeInput && term.IsTerminal(int(os.Stderr.Fd())) {
		bar := progressbar.NewOptions64(info.Size(), progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(info.Name()), progressbar.OptionShowBytes(true),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		source, closers = io.TeeReader(file, bar), append(closers, bar)
	}
	var shared *Allowance
	if m, inArchive := file.(member); inArchive {
		shared = m.Allowance()
	}
	text, err := newFile(source, shared)
	if err != nil {
		_ = (&File{closers: closers}).Close()
		return nil, err
	}
	if statErr == nil {
		text.name = info.Name()
	}
	text.closers = append(closers, text.closers...)
	return text, nil
}

// New reads text from a stream. The first bytes decide the compression and the encoding.
func New(source io.Reader) (*File, error) { return newFile(source, nil) }

func newFile(source io.Reader, shared *Allowance) (*File, error) {
	unpacked, err := unpack(source, shared)
	if err != nil {
		return nil, WithoutPath(err)
	}
	file := &File{closers: []io.Closer{unpacked}}
	if compressed, is := unpacked.(*limited); is {
		file.allowance = compressed.Allowance
	}
	file.hash.SetSeed(hashSeed)
	decoded := transform.NewReader(unpacked, unicode.BOMOverride(transform.Nop))
	file.text = bufio.NewReaderSize(io.TeeReader(decoded, &file.hash), headSize)
	head, _ := file.Head()
	if _, err := tar.NewReader(bytes.NewReader(head)).Next(); err == nil || bytes.HasPrefix(head, []byte(ZipMagic)) {
		_ = file.Close()
		return nil, ErrArchive
	}
	// Excel's "CSV (Macintosh)" ends lines with a bare CR, which would make the file one long row.
	if !bytes.Contains(head, []byte("\n")) && bytes.Contains(bytes.TrimSpace(head), []byte("\r")) {
		file.text = bufio.NewReaderSize(transform.NewReader(file.text, runes.Map(returnToNewline)), headSize)
	}
	return file, nil
}

var hashSeed = maphash.MakeSeed()

// Hash is equal, within one process, for files of which the same text has been read.
func (f *File) Hash() uint64 { return f.hash.Sum64() }

func returnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

// Read delivers UTF-8 text, with no byte order mark.
func (f *File) Read(p []byte) (int, error) { return f.text.Read(p) }

// Head returns up to 256 KB of the text to come, without consuming it. It is valid until the
// next read. The error is what stopped it early, other than the end; Read repeats it.
func (f *File) Head() ([]byte, error) {
	head, err := f.text.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// Close releases the file.
func (f *File) Close() (err error) {
	for _, closer := range slices.Backward(f.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}
