package text

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// ErrNotNumber means that a field is empty, missing or plainly no finite number.
var ErrNotNumber = errors.New("not a number")

// The ways to write a number with a decimal point and with a decimal comma, thousands
// grouped or not. "1,234" and "1.234" fit both.
var (
	pointStyle = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([, '’\x{a0}\x{202f}]\d{3})+)(\.\d+)?([eE][-+]?\d+)?$`)
	commaStyle = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([. '’\x{a0}\x{202f}]\d{3})+)(,\d+)?([eE][-+]?\d+)?$`)
	ungroup    = strings.NewReplacer(" ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "")
)

// markEvidence notes the fields that can be read in one style only.
type markEvidence struct{ point, comma bool }

func (e *markEvidence) add(field string) {
	if strings.ContainsAny(field, ".,") {
		point, comma := pointStyle.MatchString(field), commaStyle.MatchString(field)
		e.point, e.comma = e.point || point && !comma, e.comma || comma && !point
	}
}

const (
	noMark    = 0
	bothMarks = '?'
)

func (e *markEvidence) verdict() byte {
	switch {
	case e.point && e.comma:
		return bothMarks
	case e.point:
		return '.'
	case e.comma:
		return ','
	}
	return noMark
}

// Number reads a field, counted from 0. It understands decimal commas and grouped thousands.
// The error is ErrNotNumber itself, or else names a number that the file leaves ambiguous,
// such as 1,234, and must stop the reading.
func (r Row) Number(column int) (float64, error) {
	if column >= len(r.Fields) || r.Fields[column] == "" {
		return 0, ErrNotNumber
	}
	field := r.Fields[column]
	if r.decimalMark == noMark && !r.Semicolons || r.decimalMark == '.' || !strings.Contains(field, ".") {
		if x, err := finite(field); err == nil {
			return x, nil
		}
	}
	point, comma := pointStyle.MatchString(field), commaStyle.MatchString(field)
	if point && comma && strings.ContainsAny(field, ".,") {
		point, comma = r.decimalMark == '.', r.decimalMark == ','
		if !point && !comma {
			return 0, fmt.Errorf("line %d, column %d: %q may have a decimal mark or grouped thousands: "+
				"save the file with decimal points, no grouping and no semicolons", r.Line, column+1, field)
		}
	}
	switch field = ungroup.Replace(field); {
	case point:
		return finite(strings.ReplaceAll(field, ",", ""))
	case comma:
		return finite(strings.Replace(strings.ReplaceAll(field, ".", ""), ",", ".", 1))
	}
	return 0, ErrNotNumber
}

func finite(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, ErrNotNumber
	}
	return x, nil
}
