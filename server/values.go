package server

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

var errWrongType = errors.New("wrong type")

// seed refuses the negative numbers that the library would wrap around.
type seed uint64

// DecodeMsgpack implements msgpack.CustomDecoder.
func (s *seed) DecodeMsgpack(d *msgpack.Decoder) error {
	first, _ := d.PeekCode()
	value, err := d.DecodeUint64()
	if first != msgpcode.Uint64 && value > math.MaxInt64 {
		return errWrongType
	}
	*s = seed(value)
	return err
}

// positions decode without reflection, since every step has them.
type positions []position

// DecodeMsgpack implements msgpack.CustomDecoder.
func (p *positions) DecodeMsgpack(d *msgpack.Decoder) error {
	if code, _ := d.PeekCode(); msgpcode.IsBin(code) {
		return p.decodeBin(d)
	}
	count, err := d.DecodeArrayLen()
	if err != nil {
		return err
	}
	for range count {
		if n, err := d.DecodeArrayLen(); err != nil || n != 2 {
			return errWrongType
		}
		candidate, badCandidate := decodeWhole(d)
		option, badOption := decodeWhole(d)
		if badCandidate != nil || badOption != nil {
			return errWrongType
		}
		*p = append(*p, position{candidate, option})
	}
	return nil
}

// decodeBin reads pairs of little-endian int64, as an array library has them.
func (p *positions) decodeBin(d *msgpack.Decoder) error {
	const pairBytes = 16
	data, err := d.DecodeBytes()
	if err != nil || len(data)%pairBytes != 0 {
		return errWrongType
	}
	for pair := range slices.Chunk(data, pairBytes) {
		*p = append(*p, position{int(binary.LittleEndian.Uint64(pair)), int(binary.LittleEndian.Uint64(pair[8:]))})
	}
	return nil
}

// indices are a list of whole numbers.
type indices []int

// DecodeMsgpack implements msgpack.CustomDecoder.
func (list *indices) DecodeMsgpack(d *msgpack.Decoder) error {
	count, err := d.DecodeArrayLen()
	*list = make(indices, max(count, 0))
	for i := 0; i < count && err == nil; i++ {
		(*list)[i], err = decodeWhole(d)
	}
	return err
}

// decodeWhole refuses what the library would misread: nil as 0, and a huge number as a negative one.
func decodeWhole(d *msgpack.Decoder) (int, error) {
	first, _ := d.PeekCode()
	value, err := d.DecodeInt()
	if first == msgpcode.Nil || first == msgpcode.Uint64 && value < 0 {
		return 0, errWrongType
	}
	return value, err
}
