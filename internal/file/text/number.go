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

// grouped fits 1,234 and 1.234,5 and 1 234, whose first mark may group thousands.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.,'’\pZ]\d{3})+([.,]\d+)?$`)

// Number reads a field, counted from 0, which may have a decimal point or a decimal comma.
// The error is ErrNotNumber itself, or else names a number that may have grouped thousands,
// and must stop the reading.
func (r Row) Number(column int) (float64, error) {
	if column >= len(r.Fields) {
		return 0, ErrNotNumber
	}
	field := r.Fields[column]
	x, err := strconv.ParseFloat(field, 64)
	if (err != nil || r.Semicolons) && grouped.MatchString(field) {
		return 0, fmt.Errorf("line %d, column %d: %q may have grouped thousands: "+
			"save the file with decimal points, no grouping and no semicolons", r.Line, column+1, field)
	}
	if err != nil {
		x, err = strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	}
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, ErrNotNumber
	}
	return x, nil
}
