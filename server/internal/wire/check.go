package wire

import (
	"errors"
	"fmt"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Limits on the shape of a frame.
const (
	MaxDepth  = 16
	MaxValues = 1_000_000
)

var errCutOff = errors.New("the frame ends in the middle of a value")

// Check makes sure that a frame is exactly one msgpack map, within the limits, and that every
// length in it is backed by bytes. The decoder trusts lengths and recurses, so it comes second.
func Check(frame []byte) error {
	if len(frame) == 0 || !isMap(frame[0]) {
		return errors.New("a frame must hold one msgpack map")
	}
	c := checker{rest: frame}
	if err := c.value(0); err != nil {
		return err
	}
	if len(c.rest) > 0 {
		return fmt.Errorf("%d bytes follow the frame's map", len(c.rest))
	}
	return nil
}

type checker struct {
	rest   []byte
	values int64
}

func (c *checker) value(depth int) error {
	if len(c.rest) == 0 {
		return errCutOff
	}
	code := c.rest[0]
	width, length, ok := header(code)
	if !ok {
		return fmt.Errorf("the msgpack type 0x%02x has no use here", code)
	}
	if len(c.rest) <= width {
		return errCutOff
	}
	for _, b := range c.rest[1 : 1+width] {
		length = length<<8 | int64(b)
	}
	if c.rest = c.rest[1+width:]; length > int64(len(c.rest)) {
		return errCutOff
	}
	switch {
	case isMap(code):
		return c.items(2*length, depth+1)
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		return c.items(length, depth+1)
	}
	c.rest = c.rest[length:]
	return nil
}

func (c *checker) items(count int64, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("the frame is nested deeper than the limit of %d", MaxDepth)
	}
	if c.values += count; c.values > MaxValues {
		return fmt.Errorf("the frame has more values than the limit of %d", MaxValues)
	}
	for range count {
		if err := c.value(depth); err != nil {
			return err
		}
	}
	return nil
}

func isMap(code byte) bool {
	return msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32
}

// header gives the length, in bytes or items, that a code implies, or else the width of the
// length that follows it.
func header(code byte) (width int, length int64, ok bool) {
	switch {
	case msgpcode.IsFixedNum(code):
		return 0, 0, true
	case msgpcode.IsFixedMap(code), msgpcode.IsFixedArray(code):
		return 0, int64(code & msgpcode.FixedMapMask), true
	case msgpcode.IsFixedString(code):
		return 0, int64(code & msgpcode.FixedStrMask), true
	}
	switch code {
	case msgpcode.Nil, msgpcode.False, msgpcode.True:
		return 0, 0, true
	case msgpcode.Uint8, msgpcode.Int8:
		return 0, 1, true
	case msgpcode.Uint16, msgpcode.Int16:
		return 0, 2, true
	case msgpcode.Uint32, msgpcode.Int32, msgpcode.Float:
		return 0, 4, true
	case msgpcode.Uint64, msgpcode.Int64, msgpcode.Double:
		return 0, 8, true
	case msgpcode.Str8, msgpcode.Bin8:
		return 1, 0, true
	case msgpcode.Str16, msgpcode.Bin16, msgpcode.Array16, msgpcode.Map16:
		return 2, 0, true
	case msgpcode.Str32, msgpcode.Bin32, msgpcode.Array32, msgpcode.Map32:
		return 4, 0, true
	}
	return 0, 0, false
}
