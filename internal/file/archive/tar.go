package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/dagym/dagym/internal/file/text"
)

const (
	maxKept = 64 << 20
	// maxPasses bounds the time: the files that are wound past may add up to this many archives.
	maxPasses  = 50
	headerSize = 512
)

// ErrOutOfOrder means that a tar file would have to be unpacked too many times.
var ErrOutOfOrder = errors.New("the files of its logs lie too far out of order: unpack the archive first")

// tape reads a tar file, which can only be wound forward. It keeps some of the files that it
// winds past, since the parts of a log are seldom stored in order, and else starts again.
type tape struct {
	source io.ReaderAt
	size   int64

	stream io.ReadCloser
	reader *tar.Reader
	// next is the index of the header that comes next.
	next int

	kept               map[int][]byte
	opened             map[int]bool
	keptBytes, mayWind int64
}

func (t *tape) rewind() (err error) {
	t.stop()
	t.stream, err = text.Unpack(io.NewSectionReader(t.source, 0, t.size))
	t.reader, t.next = tar.NewReader(t.stream), 0
	return err
}

func (t *tape) stop() {
	if t.stream != nil {
		_ = t.stream.Close()
		t.stream = nil
	}
}

// list reads the whole archive, so damage shows before any of its files is used.
func (t *tape) list(folder *Folder) error {
	t.kept, t.opened = map[int][]byte{}, map[int]bool{}
	if err := t.rewind(); err != nil {
		return err
	}
	for {
		header, err := t.reader.Next()
		if errors.Is(err, io.EOF) {
			// The checksum of the compression comes after the archive's end.
			_, err = io.Copy(io.Discard, t.stream)
			return err
		}
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, tar.ErrHeader) {
			return fmt.Errorf("the archive is damaged or cut off: %w", err)
		} else if err != nil {
			return err
		}
		index := t.next
		t.next++
		t.mayWind += maxPasses * (headerSize + min(header.Size, 1<<36))
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		e := &entry{mode: header.FileInfo().Mode().Type(), size: header.Size, open: func() (io.ReadCloser, error) { return t.open(index) }}
		if header.Typeflag == tar.TypeLink {
			e.mode = fs.ModeSymlink
		}
		if err := folder.add(header.Name, e); err != nil {
			return err
		}
	}
}

func (t *tape) open(index int) (io.ReadCloser, error) {
	t.opened[index] = true
	if data, isKept := t.kept[index]; isKept {
		delete(t.kept, index)
		t.keptBytes -= int64(len(data))
		return io.NopCloser(bytes.NewReader(data)), nil
	}
	if index < t.next {
		if err := t.rewind(); err != nil {
			return nil, err
		}
	}
	for {
		header, err := t.reader.Next()
		if err != nil {
			return nil, err
		}
		t.next++
		if t.next > index {
			return io.NopCloser(t.reader), nil
		}
		if err := t.windPast(t.next-1, header.Size); err != nil {
			return nil, err
		}
	}
}

func (t *tape) windPast(index int, size int64) error {
	t.mayWind -= headerSize + size
	if t.mayWind < 0 {
		return ErrOutOfOrder
	}
	if _, isKept := t.kept[index]; isKept || t.opened[index] || size <= 0 || size > maxKept-t.keptBytes {
		return nil
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(t.reader, data); err != nil {
		return err
	}
	t.kept[index], t.keptBytes = data, t.keptBytes+size
	return nil
}
