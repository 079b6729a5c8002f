package workload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dagym/dagym/internal/file/text"
)

const maxAmount = 1e12

// decoder reads the values of a workload file from a stream of JSON tokens. Unlike decoding
// into structs, that holds no second copy of the jobs, and knows the place of every fault.
type decoder struct {
	json   *jsontext.Decoder
	lines  lineCounter
	memory budget
	// faultAt is the offset of a syntax error, which lies ahead of the tokens that were read.
	faultAt int64
}

type lineCounter struct {
	source io.Reader
	ends   int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.ends += bytes.Count(p[:n], []byte{'\n'})
	return n, err
}

func newDecoder(source *text.File) *decoder {
	d := &decoder{lines: lineCounter{source: source.JSON()}, memory: budget{source: source}}
	d.json = jsontext.NewDecoder(&d.lines)
	return d
}

func (d *decoder) line() int {
	unread := d.json.UnreadBuffer()
	ahead := min(max(0, d.faultAt-d.json.InputOffset()), int64(len(unread)))
	return 1 + d.lines.ends - bytes.Count(unread[ahead:], []byte{'\n'})
}

func within(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", place, err)
}

func (d *decoder) token() (jsontext.Token, error) {
	token, err := d.json.ReadToken()
	return token, d.explain(err)
}

func (d *decoder) explain(err error) error {
	if err == nil {
		return nil
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	if isSyntax {
		d.faultAt = syntax.ByteOffset
	}
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the file is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut off")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %.80q is given twice", syntax.JSONPointer.LastToken())
	case isSyntax:
		return fmt.Errorf("not valid JSON: %w", syntax.Err)
	}
	return cmp.Or(errors.Unwrap(err), err)
}

// unexpected describes the next value, which is not of the wanted kind.
func (d *decoder) unexpected(want string) error {
	token, err := d.token()
	switch kind := token.Kind(); {
	case err != nil:
		return err
	case kind == '[':
		return fmt.Errorf("is a list; it must be %s", want)
	case kind == '{':
		return fmt.Errorf("is an object; it must be %s", want)
	case kind == '"':
		return fmt.Errorf("is the text %.80q; it must be %s", token.String(), want)
	}
	return fmt.Errorf("is %.80s; it must be %s", token.String(), want)
}

// object calls member at the value of each key. A null stands for a key that is left out.
func (d *decoder) object(keys []string, member func(key string) error) error {
	if d.json.PeekKind() != '{' {
		return d.unexpected("an object")
	}
	return d.each(func() error {
		token, err := d.token()
		if err != nil {
			return err
		}
		key := token.String()
		at := slices.Index(keys, key)
		if at < 0 {
			return fmt.Errorf("unknown key %.80q: the known ones are %s", strings.Clone(key), strings.Join(keys, ", "))
		}
		if d.json.PeekKind() == 'n' {
			_, err = d.token()
			return within(keys[at], err)
		}
		return member(keys[at])
	})
}

// each enters the list or object that is next, and calls item until it ends.
func (d *decoder) each(item func() error) error {
	_, err := d.token()
	for err == nil {
		if kind := d.json.PeekKind(); kind == ']' || kind == '}' || kind == 0 {
			_, err = d.token()
			break
		}
		err = item()
	}
	return err
}

func list[T any](d *decoder, item func() (T, error)) ([]T, error) {
	if d.json.PeekKind() != '[' {
		return nil, d.unexpected("a list")
	}
	items := []T{}
	err := d.each(func() error {
		value, err := item()
		if err != nil {
			return fmt.Errorf("entry %d: %w", len(items), err)
		}
		items = append(items, value)
		return d.memory.take(sizeOf[T]())
	})
	return items, err
}

func (d *decoder) end() error {
	_, err := d.json.ReadToken()
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax || err == nil {
		return errors.New("more text follows the end of the workload")
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return d.explain(err)
}

func (d *decoder) text() (string, error) {
	if d.json.PeekKind() != '"' {
		return "", d.unexpected("text in quotes")
	}
	token, err := d.token()
	if err != nil {
		return "", err
	}
	value := token.String()
	return value, d.memory.take(len(value))
}

// number returns a number both as it was written and as its value.
func (d *decoder) number() (digits []byte, value float64, err error) {
	if d.json.PeekKind() != '0' {
		return nil, 0, d.unexpected("a number")
	}
	digits, err = d.json.ReadValue()
	if err != nil {
		return nil, 0, d.explain(err)
	}
	// The only error is overflow, and the infinity that comes with it fails every range.
	value, _ = strconv.ParseFloat(string(digits), 64)
	return digits, value, nil
}

func (d *decoder) whole(least, most int) (int, error) {
	digits, x, err := d.number()
	if err == nil && (x < float64(least) || x > float64(most) || x != math.Trunc(x)) {
		return 0, fmt.Errorf("is %.40s; it must be a whole number from %d to %d", digits, least, most)
	}
	return int(x), err
}

func (d *decoder) amount(least, most float64) (float64, error) {
	digits, x, err := d.number()
	if err == nil && (x < least || x > most) {
		return 0, fmt.Errorf("is %.40s; it must be from %g to %g", digits, least, most)
	}
	return x, err
}

func (d *decoder) indices() ([]int32, error) {
	return list(d, func() (int32, error) {
		index, err := d.whole(0, math.MaxInt32)
		return int32(index), err
	})
}

func (d *decoder) time() (Time, error) {
	digits, seconds, err := d.number()
	if err != nil {
		return 0, err
	}
	t, err := FromSeconds(seconds)
	if err != nil || seconds < 1e9 || bytes.ContainsAny(digits, "eE") {
		return t, err
	}
	// A float64 is too coarse for the microseconds of a Unix time, so the fraction is read apart.
	whole, fraction, _ := strings.Cut(string(digits), ".")
	wholeSeconds, _ := strconv.ParseInt(whole, 10, 64)
	rest, _ := strconv.ParseFloat("0."+fraction, 64)
	return Time(wholeSeconds)*Second + Round(rest), nil
}

func (d *decoder) thousandths() (int64, error) {
	digits, x, err := d.number()
	scaled := float64(x * 1000)
	// The tolerance admits what floating-point sums leave behind, such as 0.30000000000000004.
	if err == nil && (x < 0 || x > maxAmount || math.Abs(scaled-math.Round(scaled)) > 1e-6+float64(scaled*1e-15)) {
		return 0, fmt.Errorf("is %.40s; it must be from 0 to %g, with at most three decimals", digits, maxAmount)
	}
	return int64(math.Round(scaled)), err
}
