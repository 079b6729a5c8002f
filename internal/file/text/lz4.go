package text

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/pierrec/lz4/v4"
	"github.com/pierrec/xxHash/xxHash32"
)

const (
	lz4Magic    = "LZ4Block"
	lz4Stored   = 1
	lz4Packed   = 2
	lz4MaxBlock = 32 << 20
	lz4Seed     = 0x9747b28c
)

// lz4Blocks reads the container of lz4-java, which Spark writes in place of the LZ4 frame format.
type lz4Blocks struct {
	source              io.Reader
	packed, block, left []byte
}

func (b *lz4Blocks) Read(p []byte) (int, error) {
	// An empty block ends a stream, but another stream may follow.
	for len(b.left) == 0 {
		if err := b.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, b.left)
	b.left = b.left[n:]
	return n, nil
}

func (b *lz4Blocks) next() error {
	var header struct {
		Magic                      [len(lz4Magic)]byte
		Method                     byte
		Packed, Unpacked, Checksum uint32
	}
	if err := binary.Read(b.source, binary.LittleEndian, &header); err != nil {
		return err
	}
	method := header.Method >> 4
	if string(header.Magic[:]) != lz4Magic || method != lz4Stored && method != lz4Packed ||
		max(header.Packed, header.Unpacked) > lz4MaxBlock {
		return errors.New("bad lz4 block header")
	}
	if header.Packed == 0 && header.Unpacked == 0 {
		return nil
	}
	b.packed = slices.Grow(b.packed[:0], int(header.Packed))[:header.Packed]
	if _, err := io.ReadFull(b.source, b.packed); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	block := b.packed
	if method == lz4Packed {
		b.block = slices.Grow(b.block[:0], int(header.Unpacked))[:header.Unpacked]
		n, err := lz4.UncompressBlock(b.packed, b.block)
		if err != nil {
			return err
		}
		block = b.block[:n]
	}
	if len(block) != int(header.Unpacked) || xxHash32.Checksum(block, lz4Seed)&(1<<28-1) != header.Checksum {
		return errors.New("an lz4 block fails its checksum")
	}
	b.left = block
	return nil
}
