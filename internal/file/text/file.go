package text

import (
	"bufio"
	"bytes"
	"errors"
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

// File is a stream of text. Its errors do not name the file: the caller adds that.
// If compressed data stops short, the text so far is delivered, and then ErrCutOff.
type File struct {
	name    string
	text    *bufio.Reader
	closers []io.Closer
	// packed counts the compressed bytes read so far. It is nil for plain text.
	packed *counter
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
	text, err := New(source)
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
func New(source io.Reader) (*File, error) {
	unpacked, err := unpack(source)
	if err != nil {
		return nil, WithoutPath(err)
	}
	text := bufio.NewReaderSize(transform.NewReader(unpacked, unicode.BOMOverride(transform.Nop)), headSize)
	// Excel's "CSV (Macintosh)" ends lines with a bare CR, which would make the file one long row.
	if head, _ := text.Peek(headSize); !bytes.Contains(head, []byte("\n")) && bytes.Contains(bytes.TrimSpace(head), []byte("\r")) {
		text = bufio.NewReaderSize(transform.NewReader(text, runes.Map(returnToNewline)), headSize)
	}
	file := &File{text: text, closers: []io.Closer{unpacked}}
	if compressed, is := unpacked.(*limited); is {
		file.packed = compressed.packed
	}
	return file, nil
}

// Afford refuses to let a reader hold this many bytes of a small compressed file. Without it,
// a few kilobytes could fill the memory before their fault shows.
func (f *File) Afford(bytes int64) error {
	if f.packed != nil && bytes > freeSize+maxHeldRatio*f.packed.count {
		return errTooDense
	}
	return nil
}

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
