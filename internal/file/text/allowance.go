package text

import (
	"errors"
	"fmt"
	"io"
)

// Compressed input may unpack to freeSize plus maxRatio times its own size, up to maxUnpacked.
// Real logs shrink about 10 to 100 times. maxHeldRatio is maxRatio for what a reader keeps in memory.
const (
	freeSize     = 128 << 20
	maxRatio     = 500
	maxHeldRatio = 1000
	maxUnpacked  = 64 << 30
)

// Growth is how many times its final size a list takes while it grows, old copies included.
const Growth = 4

var (
	// ErrTooLarge means that compressed data unpacks past the limit.
	ErrTooLarge = fmt.Errorf("unpacks past the limit of %d MB plus %d times its size, and %d GB in all: "+
		"if the file is sound, unpack it first", freeSize>>20, maxRatio, maxUnpacked>>30)

	errTooDense = fmt.Errorf("would take more memory than the limit of %d MB plus %d times its compressed size: "+
		"if the file is sound, unpack it first", freeSize>>20, maxHeldRatio)
)

// Allowance holds what has been unpacked in proportion to the compressed bytes behind it.
type Allowance struct{ packed, unpacked int64 }

// NewAllowance returns one for all the files of an archive of this size to share.
func NewAllowance(size int64) *Allowance { return &Allowance{packed: size} }

// member is a file of an archive.
type member interface{ Allowance() *Allowance }

// Afford refuses to let a reader hold this many bytes of a small compressed file. Without it,
// a few kilobytes could fill the memory before their fault shows.
func (f *File) Afford(bytes int64) error {
	if f.allowance != nil && bytes > freeSize+maxHeldRatio*f.allowance.packed {
		return errTooDense
	}
	return nil
}

type counter struct {
	source io.Reader
	count  *int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	*c.count += int64(n)
	return n, err
}

// limited is an unpacked stream that draws on an allowance.
type limited struct {
	stream io.ReadCloser
	*Allowance
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.stream.Read(p)
	l.unpacked += int64(n)
	if l.unpacked > min(freeSize+maxRatio*l.packed, maxUnpacked) {
		return 0, ErrTooLarge
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = unpackError(err)
	}
	return n, err
}

// Close drops the stream's error, which Read has already told.
func (l *limited) Close() error {
	_ = l.stream.Close()
	return nil
}

// maxValue bounds a value that a JSON decoder holds whole.
const maxValue = 32 << 20

// JSON returns the text for a streaming JSON decoder, and stops it at a value past the limit.
func (f *File) JSON() io.Reader { return jsonText{f} }

type jsonText struct{ file *File }

func (j jsonText) Read(p []byte) (int, error) {
	// The decoder doubles its buffer when one value fills it, and then asks for the new half.
	if len(p) > maxValue*3/4 {
		return 0, fmt.Errorf("a value is longer than the limit of %d MB", maxValue>>20)
	}
	return j.file.Read(p)
}
