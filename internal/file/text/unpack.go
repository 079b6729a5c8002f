package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Compressed input may unpack to freeSize plus maxRatio times its own size, up to maxUnpacked.
// Real logs shrink about 10 to 100 times.
const (
	freeSize    = 128 << 20
	maxRatio    = 500
	maxUnpacked = 64 << 30
	// maxHeldRatio is maxRatio for what a reader keeps in memory.
	maxHeldRatio = 1000
	maxWindow    = 128 << 20
)

var (
	// ErrCutOff means that compressed data ends in the middle, as a running application's log can.
	ErrCutOff = errors.New("the compressed data is cut off")
	// ErrUnsupported means a kind of compression that is known but not read.
	ErrUnsupported = errors.New("which dagym does not read: unpack it first, " +
		"or use gzip or zstd (for Spark, spark.eventLog.compression.codec=zstd)")
	// ErrTooLarge means that compressed data unpacks past the limit.
	ErrTooLarge = fmt.Errorf("unpacks past the limit of %d MB plus %d times its size, and %d GB in all: "+
		"if the file is sound, unpack it first", freeSize>>20, maxRatio, maxUnpacked>>30)

	errTooDense = fmt.Errorf("would take more memory than the limit of %d MB plus %d times its compressed size: "+
		"if the file is sound, unpack it first", freeSize>>20, maxHeldRatio)
)

var unsupported = []struct{ magic, name string }{
	{"ZV\x00", "lzf"}, {"ZV\x01", "lzf"}, {"\x82SNAPPY\x00", "snappy"}, {"\xff\x06\x00\x00sNaPpY", "snappy"},
	{"\x04\x22\x4d\x18", "the LZ4 frame format"}, {"PK\x03\x04", "zip"}, {"\xfd7zXZ\x00", "xz"}, {"BZh91AY", "bzip2"},
}

func unpack(source io.Reader) (io.ReadCloser, error) {
	packed := &counter{source: source}
	buffered := bufio.NewReaderSize(packed, 16<<10)
	first, err := buffered.Peek(16)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	starts := func(magic string) bool { return bytes.HasPrefix(first, []byte(magic)) }
	for _, kind := range unsupported {
		if starts(kind.magic) {
			return nil, fmt.Errorf("compressed with %s, %w", kind.name, ErrUnsupported)
		}
	}
	switch {
	case starts("\x1f\x8b"):
		stream, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, unpackError(err)
		}
		return &limited{stream: stream, packed: packed}, nil
	case starts("\x28\xb5\x2f\xfd"):
		stream, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxWindow))
		if err != nil {
			return nil, unpackError(err)
		}
		return &limited{stream: stream.IOReadCloser(), packed: packed}, nil
	case starts(lz4Magic):
		return &limited{stream: io.NopCloser(&lz4Blocks{source: buffered}), packed: packed}, nil
	}
	return io.NopCloser(buffered), nil
}

func unpackError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutOff
	}
	return fmt.Errorf("the compressed data is damaged: %w", err)
}

type counter struct {
	source io.Reader
	count  int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.count += int64(n)
	return n, err
}

type limited struct {
	stream   io.ReadCloser
	packed   *counter
	unpacked int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.stream.Read(p)
	if l.unpacked += int64(n); l.unpacked > min(freeSize+maxRatio*l.packed.count, maxUnpacked) {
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
