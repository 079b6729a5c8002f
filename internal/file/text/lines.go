package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"iter"
)

// Line is a line that is not blank, without the white space at its ends.
type Line struct {
	Number int
	// Text is valid until the next line is read.
	Text []byte
}

// Lines yields the lines that are not blank, and last any error. A line may have up to limit bytes.
// Before ErrCutOff comes the part of a line that there was.
func (f *File) Lines(limit int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		scanner := bufio.NewScanner(f.text)
		scanner.Buffer(make([]byte, min(limit, 64<<10)), limit)
		scanner.Split(f.scanLinesOnce())
		number := 1
		for ; scanner.Scan(); number++ {
			if text := bytes.TrimSpace(scanner.Bytes()); len(text) > 0 && !yield(Line{number, text}, nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{Number: number}, fmt.Errorf("line %d is longer than the limit of %d bytes", number, limit))
		} else if err != nil {
			yield(Line{Number: number}, err)
		}
	}
}

// scanLinesOnce is bufio.ScanLines, but does not search a line from its start after every
// read, which takes minutes on a line of 100 MB.
func (f *File) scanLinesOnce() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, f.Afford(Growth * int64(len(data)))
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}
