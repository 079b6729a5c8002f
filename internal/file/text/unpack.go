package text

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const maxWindow = 128 << 20

var (
	// ErrCutOff means that compressed data ends in the middle, as a running application's log can.
	ErrCutOff = errors.New("the compressed data is cut off")
	// ErrUnsupported means a kind of compression that is known but not read.
	ErrUnsupported = errors.New("which dagym does not read: unpack it first, " +
		"or use gzip or zstd (for Spark, spark.eventLog.compression.codec=zstd)")
)

var unsupported = []struct{ magic, name string }{
	{"ZV\x00", "lzf"}, {"ZV\x01", "lzf"}, {"\xff\x06\x00\x00sNaPpY", "the Snappy frame format"},
	{"\x04\x22\x4d\x18", "the LZ4 frame format"}, {"\xfd7zXZ\x00", "xz"}, {"7z\xbc\xaf", "7-Zip"},
}

// Unpack undoes the compression that a stream's first bytes show, if any, within the limits.
func Unpack(source io.Reader) (io.ReadCloser, error) { return unpack(source, nil) }

// unpack draws on the allowance of an archive, or if that is nil, on one of the stream's own.
func unpack(source io.Reader, shared *Allowance) (io.ReadCloser, error) {
	own := &Allowance{}
	buffered := bufio.NewReaderSize(counter{source, &own.packed}, 16<<10)
	stream, err := decompressor(buffered)
	switch {
	case err != nil:
		return nil, err
	case stream == nil && shared == nil:
		return io.NopCloser(buffered), nil
	case stream == nil:
		return &limited{io.NopCloser(buffered), shared}, nil
	case shared == nil:
		return &limited{stream, own}, nil
	}
	return &limited{stream, shared}, nil
}

// decompressor returns nil for a stream that is not compressed.
func decompressor(source *bufio.Reader) (io.ReadCloser, error) {
	first, err := source.Peek(16)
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
		stream, err := gzip.NewReader(source)
		if err != nil {
			return nil, unpackError(err)
		}
		return stream, nil
	case starts("\x28\xb5\x2f\xfd"):
		stream, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxWindow))
		if err != nil {
			return nil, unpackError(err)
		}
		return stream.IOReadCloser(), nil
	case starts("BZh") && bytes.Contains(first, []byte("1AY&SY")):
		return io.NopCloser(bzip2.NewReader(source)), nil
	case starts(lz4Magic):
		return io.NopCloser(&blocks{next: (&lz4Blocks{source: source}).next}), nil
	case starts(snappyMagic):
		return io.NopCloser(&blocks{next: (&snappyBlocks{source: source}).next}), nil
	}
	return nil, nil
}

func unpackError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutOff
	}
	return fmt.Errorf("the compressed data is damaged: %w", err)
}
