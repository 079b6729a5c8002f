package text

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/dagym/dagym/internal/file/atomic"
)

// Write saves a file whole or not at all, compressed if its name ends in .gz, .zst or .zstd.
func Write(path string, fill func(io.Writer) error) error {
	return atomic.Write(path, func(w io.Writer) (err error) {
		var packer io.WriteCloser
		switch strings.ToLower(filepath.Ext(path)) {
		case ".gz":
			packer = gzip.NewWriter(w)
		case ".zst", ".zstd":
			packer, err = zstd.NewWriter(w)
			if err != nil {
				return err
			}
		default:
			return fill(w)
		}
		if err := fill(packer); err != nil {
			_ = packer.Close()
			return err
		}
		return packer.Close()
	})
}
