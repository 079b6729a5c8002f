package wire

import (
	"bytes"
	"encoding/binary"
	"maps"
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
	keys    byte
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

// Begin discards what has been written, and begins a reply.
func (w *Writer) Begin() {
	if w.buffer.Cap() > keptBytes {
		w.buffer = bytes.Buffer{}
	}
	w.buffer.Reset()
	w.buffer.Write(make([]byte, headerBytes+1))
	w.keys = 0
}

// Len is the size of the frame so far.
func (w *Writer) Len() int { return w.buffer.Len() - headerBytes }

// Frame returns the frame with its length in front. It is valid until the next Begin.
func (w *Writer) Frame() []byte {
	frame := w.buffer.Bytes()
	if frame[headerBytes] = msgpcode.FixedMapLow | w.keys; w.keys > msgpcode.FixedMapMask {
		frame = slices.Concat(frame[:headerBytes], []byte{msgpcode.Map16, 0, w.keys}, frame[headerBytes+1:])
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-headerBytes))
	return frame
}

// Key begins a pair of the reply.
func (w *Writer) Key(key string) {
	w.keys++
	w.String(key)
}

// Object is a map in a reply.
type Object = map[string]any

// Pairs adds to the reply.
func (w *Writer) Pairs(pairs Object) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		w.Key(key)
		w.Value(pairs[key])
	}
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

// Bin writes a bin of the bytes that fill adds. Its length always takes four bytes.
func (w *Writer) Bin(fill func()) {
	w.buffer.Write([]byte{msgpcode.Bin32, 0, 0, 0, 0})
	start := w.buffer.Len()
	fill()
	binary.BigEndian.PutUint32(w.buffer.Bytes()[start-4:], uint32(w.buffer.Len()-start))
}

// String writes a key or a text.
func (w *Writer) String(s string) { _ = w.encoder.EncodeString(s) }

// Int writes a whole number.
func (w *Writer) Int(n int) { _ = w.encoder.EncodeInt(int64(n)) }

// Float writes a number.
func (w *Writer) Float(x float64) { _ = w.encoder.EncodeFloat64(x) }

// Bool writes a flag.
func (w *Writer) Bool(b bool) { _ = w.encoder.EncodeBool(b) }

// Tensor writes a tensor of the data that fill adds.
func (w *Writer) Tensor(dtype string, fill func(), shape ...int) {
	w.Map(3)
	w.String("dtype")
	w.String(dtype)
	w.String("shape")
	w.Value(shape)
	w.String("data")
	w.Bin(fill)
}

// Zeros adds so many bytes to a bin, and returns them to be filled before anything else is written.
func (w *Writer) Zeros(n int) []byte {
	added := w.room(n)
	clear(added)
	return added
}

// room is Zeros with arbitrary contents.
func (w *Writer) room(n int) []byte {
	w.buffer.Grow(n)
	added := w.buffer.AvailableBuffer()[:n]
	w.buffer.Write(added) // copying memory onto itself costs nothing
	return added
}

// Flag adds one byte to a bin.
func (w *Writer) Flag(set bool) {
	var b byte
	if set {
		b = 1
	}
	w.buffer.WriteByte(b)
}

// Floats adds numbers to a bin.
func (w *Writer) Floats(values []float32) { w.buffer.Write(BytesOf(values)) }

// Ints adds numbers to a bin, each raised by offset.
func (w *Writer) Ints(values []int32, offset int) {
	data := w.room(4 * len(values))
	for i, value := range values {
		binary.LittleEndian.PutUint32(data[4*i:], uint32(value+int32(offset)))
	}
}

// BytesOf returns numbers as a bin has them. It needs no copy, since all processors that dagym supports are little-endian.
func BytesOf[T int32 | float32](values []T) []byte {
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
