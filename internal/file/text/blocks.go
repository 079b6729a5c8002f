package text

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
	"github.com/pierrec/xxHash/xxHash32"
)

const (
	maxBlock = 32 << 20

	snappyMagic  = "\x82SNAPPY\x00"
	snappyHeader = 16

	lz4Magic  = "LZ4Block"
	lz4Stored = 1
	lz4Packed = 2
	lz4Seed   = 0x9747b28c
)

// blocks joins the blocks of a container into a stream.
type blocks struct {
	next func() ([]byte, error)
	left []byte
}

func (b *blocks) Read(p []byte) (n int, err error) {
	// An empty block ends a stream, but another stream may follow.
	for len(b.left) == 0 {
		b.left, err = b.next()
		if err != nil {
			return 0, err
		}
	}
	n = copy(p, b.left)
	b.left = b.left[n:]
	return n, nil
}

// readBlock reads the bytes that a header has announced, into the memory of the last block.
func readBlock(source io.Reader, last []byte, size uint32) ([]byte, error) {
	block := slices.Grow(last[:0], int(size))[:size]
	_, err := io.ReadFull(source, block)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return block, err
}

// snappyBlocks reads the container of snappy-java, which Spark writes: a header, and then blocks
// that each follow their length.
type snappyBlocks struct {
	source        io.Reader
	packed, block []byte
}

func (b *snappyBlocks) next() (_ []byte, err error) {
	var length [4]byte
	if _, err := io.ReadFull(b.source, length[:]); err != nil {
		return nil, err
	}
	if string(length[:]) == snappyMagic[:len(length)] {
		b.packed, err = readBlock(b.source, b.packed, snappyHeader-uint32(len(length)))
		return nil, err
	}
	size := binary.BigEndian.Uint32(length[:])
	if size > maxBlock {
		return nil, errors.New("bad snappy block header")
	}
	b.packed, err = readBlock(b.source, b.packed, size)
	if err != nil {
		return nil, err
	}
	if unpacked, err := snappy.DecodedLen(b.packed); err != nil || unpacked > maxBlock {
		return nil, errors.New("bad snappy block header")
	}
	b.block, err = snappy.Decode(b.block[:cap(b.block)], b.packed)
	return b.block, err
}

// lz4Blocks reads the container of lz4-java, which Spark writes in place of the LZ4 frame format.
type lz4Blocks struct {
	source        io.Reader
	packed, block []byte
}

func (b *lz4Blocks) next() (_ []byte, err error) {
	var header struct {
		Magic                      [len(lz4Magic)]byte
		Method                     byte
		Packed, Unpacked, Checksum uint32
	}
	if err := binary.Read(b.source, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	method := header.Method >> 4
	if string(header.Magic[:]) != lz4Magic || method != lz4Stored && method != lz4Packed ||
		max(header.Packed, header.Unpacked) > maxBlock {
		return nil, errors.New("bad lz4 block header")
	}
	if header.Packed == 0 && header.Unpacked == 0 {
		return nil, nil
	}
	b.packed, err = readBlock(b.source, b.packed, header.Packed)
	if err != nil {
		return nil, err
	}
	block := b.packed
	if method == lz4Packed {
		b.block = slices.Grow(b.block[:0], int(header.Unpacked))[:header.Unpacked]
		n, err := lz4.UncompressBlock(b.packed, b.block)
		if err != nil {
			return nil, err
		}
		block = b.block[:n]
	}
	if len(block) != int(header.Unpacked) || xxHash32.Checksum(block, lz4Seed)&(1<<28-1) != header.Checksum {
		return nil, errors.New("an lz4 block fails its checksum")
	}
	return block, nil
}
