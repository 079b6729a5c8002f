package text

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/pierrec/xxHash/xxHash32"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var sample = strings.Repeat("größe 1\n", 50)

func readAll(data []byte) (string, error) {
	file, err := New(bytes.NewReader(data))
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	// A look at the head must lose neither text nor an error.
	_, _ = file.Head()
	text, err := io.ReadAll(file)
	return string(text), err
}

func saved(t testing.TB, name, text string) []byte {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func lz4Block(method byte, text string) []byte {
	data := []byte(text)
	if method == lz4Packed {
		packed := make([]byte, lz4.CompressBlockBound(len(data)))
		n, _ := lz4.CompressBlock(data, packed, nil)
		data = packed[:n]
	}
	checksum := xxHash32.Checksum([]byte(text), lz4Seed) & 0x0fffffff
	block, _ := binary.Append(append([]byte(lz4Magic), method<<4), binary.LittleEndian, []uint32{uint32(len(data)), uint32(len(text)), checksum})
	return append(block, data...)
}

func TestEveryFormGivesTheSameText(t *testing.T) {
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, data := range map[string][]byte{
		"plain": saved(t, "a.txt", sample), "BOM": []byte("\ufeff" + sample), "UTF-16": []byte(little),
		"gzip of UTF-16": saved(t, "a.GZ", big),
		"zstd frames":    append(saved(t, "a.zst", sample[:7]), saved(t, "b.zst", sample[7:])...),
		"snappy":         xerial.Encode(xerial.Encode(nil, []byte(sample[:7])), []byte(sample[7:])),
		"snappy streams": append(xerial.Encode(nil, []byte(sample[:7])), xerial.Encode(nil, []byte(sample[7:]))...),
		"bzip2":          []byte("\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x00\x6e\xe7\x20\x00\x00\x7c\xd9\xac\x00\x10\x40\x00\x20\x00\x02\x80\x10\x00\x00\x00\x81\x00\x08\x00\x20\x00\x40\x52\xa1\x34\x7a\x84\x19\x31\x1b\x45\xc4\x5c\x45\xea\x2f\x11\x75\x16\x11\x62\x2c\x45\xf8\xbb\x92\x29\xc2\x84\x80\x03\x77\x39\x00"),
		"lz4":            bytes.Join([][]byte{lz4Block(lz4Stored, sample[:7]), lz4Block(lz4Packed, sample[7:]), lz4Block(lz4Stored, "")}, nil),
	} {
		text, err := readAll(data)
		require.NoError(t, err, name)
		assert.Equal(t, sample, text, name)
	}
}

func TestACutKeepsTheTextBeforeIt(t *testing.T) {
	for _, part := range [][]byte{saved(t, "a.gz", sample), saved(t, "a.zst", sample), lz4Block(lz4Packed, sample)} {
		for _, cut := range []int{12, 21, len(part) - 1} {
			text, err := readAll(append(bytes.Clone(part), part[:cut]...))
			assert.ErrorIs(t, err, ErrCutOff)
			assert.True(t, strings.HasPrefix(text, sample))
		}
	}
}

func TestDamageAndOtherCompressionsAreNamed(t *testing.T) {
	block := lz4Block(lz4Stored, sample)
	block[len(block)-1]++
	_, err := readAll(block)
	assert.EqualError(t, err, "the compressed data is damaged: an lz4 block fails its checksum")
	_, err = readAll([]byte("ZV\x00 and more"))
	assert.ErrorContains(t, err, "compressed with lzf")
}

func TestASmallFileMayNotUnpackWithoutEnd(t *testing.T) {
	packer, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	megabyte := packer.EncodeAll(make([]byte, 1<<20), nil)
	file, err := New(bytes.NewReader(bytes.Repeat(megabyte, 10_000)))
	require.NoError(t, err)
	count, err := io.Copy(io.Discard, file)
	assert.ErrorIs(t, err, ErrTooLarge)
	assert.Less(t, count, int64(2*freeSize))
}

func TestLines(t *testing.T) {
	file, err := New(strings.NewReader("a\r\n\n  \n b \n" + strings.Repeat("c", 20)))
	require.NoError(t, err)
	var got []any
	for line, err := range file.Lines(10) {
		if got = append(got, line.Number, string(line.Text)); err != nil {
			got = append(got, err.Error())
		}
	}
	assert.Equal(t, []any{1, "a", 4, "b", 5, "", "line 5 is longer than the limit of 10 bytes"}, got)
}

func FuzzUnpack(f *testing.F) {
	f.Add(lz4Block(lz4Packed, sample))
	f.Add(lz4Block(lz4Stored, "\xff\xfea\x00"))
	f.Add([]byte("a\r0"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := readAll(data)
		if err != nil || len(data) == 0 || data[0] != 'a' {
			return
		}
		// Plain text is unchanged, but for lines that end in a bare CR.
		want := string(data)
		if !strings.Contains(want, "\n") && strings.Contains(strings.TrimSpace(want), "\r") {
			want = strings.ReplaceAll(string([]rune(want)), "\r", "\n")
		}
		require.Equal(t, want, text)
	})
}
