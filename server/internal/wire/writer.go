package wire

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// keptBytes is the largest buffer that outlives its frame.
const keptBytes = 16 << 20

// Writer builds frames in a buffer that it reuses. Writing to memory cannot fail.
type Writer struct {
	buffer  bytes.Buffer
	encoder *msgpack.Encoder
	raised  []int32
}

// NewWriter returns a writer with a frame begun.
func NewWriter() *Writer {
	w := &Writer{}
	w.encoder = msgpack.NewEncoder(&w.buffer)
	w.encoder.SetCustomStructTag("json")
	w.encoder.SetSortMapKeys(true)
	w.encoder.UseCompactInts(true)
	w.Begin()
	return w
}

// Begin discards what has been written.
func (w *Writer) Begin() {
	if w.buffer.Cap() > keptBytes {
		w.buffer, w.raised = bytes.Buffer{}, nil
	}
	w.buffer.Reset()
	w.buffer.Write(make([]byte, headerBytes))
}

// Len is the size of the frame so far.
func (w *Writer) Len() int { return w.buffer.Len() - headerBytes }

// Frame returns the frame with its length in front. It is valid until the next Begin.
func (w *Writer) Frame() []byte {
	binary.BigEndian.PutUint32(w.buffer.Bytes(), uint32(w.Len()))
	return w.buffer.Bytes()
}

// Value writes plain data, naming a struct's fields by their json tags.
func (w *Writer) Value(value any) {
	if err := w.encoder.Encode(value); err != nil {
		panic(err) // only a type that msgpack lacks
	}
}

// Map begins a map of n pairs.
func (w *Writer) Map(n int) { _ = w.encoder.EncodeMapLen(n) }

// List begins a list of n values.
func (w *Writer) List(n int) { _ = w.encoder.EncodeArrayLen(n) }

// Bin begins n bytes, which Floats and Ints then supply.
func (w *Writer) Bin(n int) { _ = w.encoder.EncodeBytesLen(n) }

// LongBin is Bin with a length of four bytes, however small n is.
func (w *Writer) LongBin(n int) {
	w.buffer.Write(binary.BigEndian.AppendUint32(append(w.buffer.AvailableBuffer(), msgpcode.Bin32), uint32(n)))
}

// String writes a key or a text.
func (w *Writer) String(s string) { _ = w.encoder.EncodeString(s) }

// Int writes a whole number.
func (w *Writer) Int(n int) { _ = w.encoder.EncodeInt(int64(n)) }

// Uint writes a whole number that may need all 64 bits.
func (w *Writer) Uint(n uint64) { _ = w.encoder.EncodeUint(n) }

// Float writes a number.
func (w *Writer) Float(x float64) { _ = w.encoder.EncodeFloat64(x) }

// Bool writes a flag.
func (w *Writer) Bool(b bool) { _ = w.encoder.EncodeBool(b) }

// Tensor begins a tensor whose elements have the given size, up to the start of its data.
func (w *Writer) Tensor(dtype string, elementBytes int, shape ...int) {
	w.Map(3)
	w.String("dtype")
	w.String(dtype)
	w.String("shape")
	w.List(len(shape))
	size := elementBytes
	for _, n := range shape {
		w.Int(n)
		size *= n
	}
	w.String("data")
	w.Bin(size)
}

// Byte adds one byte to a bin.
func (w *Writer) Byte(b byte) { w.buffer.WriteByte(b) }

// Floats adds numbers to a bin.
func (w *Writer) Floats(values []float32) { w.buffer.Write(bytesOf(values)) }

// Ints adds numbers to a bin, each raised by offset.
func (w *Writer) Ints(values []int32, offset int) {
	if offset != 0 {
		raised := slices.Grow(w.raised[:0], len(values))[:len(values)]
		for i, value := range values {
			raised[i] = value + int32(offset)
		}
		w.raised, values = raised, raised
	}
	w.buffer.Write(bytesOf(values))
}

// bytesOf needs no copy, since all processors that dagym supports are little-endian.
func bytesOf[T int32 | float32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// Float64 adds one number to a bin.
func (w *Writer) Float64(value float64) {
	w.buffer.Write(binary.LittleEndian.AppendUint64(w.buffer.AvailableBuffer(), math.Float64bits(value)))
}

// Int32 adds one number to a bin.
func (w *Writer) Int32(value int) {
	w.buffer.Write(binary.LittleEndian.AppendUint32(w.buffer.AvailableBuffer(), uint32(value)))
}
