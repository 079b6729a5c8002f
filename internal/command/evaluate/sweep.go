package evaluate

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/render/page"
)

// sweep is a comparison for each value of a setting. With no setting it is a single comparison.
type sweep struct {
	Setting string       `json:"sweep"`
	Points  []sweepPoint `json:"points"`
}

type sweepPoint struct {
	page.Point
	lineup *Lineup
	sample *page.Sample
}

// newSweep reads "KEY=VALUE,VALUE,..." and opens every point, so that a bad one fails at once.
func newSweep(text string, spec catalog.Spec, policies []string) (*sweep, error) {
	if text == "" {
		lineup, err := NewLineup(spec, policies)
		return &sweep{Points: []sweepPoint{{lineup: lineup}}}, err
	}
	key, list, _ := strings.Cut(text, "=")
	s := &sweep{Setting: strings.TrimSpace(key)}
	for value := range strings.SplitSeq(list, ",") {
		if value = strings.TrimSpace(value); value == "" || s.Setting == "" {
			return nil, cli.Usagef("--sweep %s: give a setting and its values, as in load=0.5,0.7,0.9", text)
		}
		changed, err := vary(spec, s.Setting, value)
		if err != nil {
			return nil, err
		}
		lineup, err := NewLineup(changed, policies)
		if err != nil {
			return nil, fmt.Errorf("--sweep %s=%s: %w", s.Setting, value, err)
		}
		s.Points = append(s.Points, sweepPoint{Point: page.Point{Value: value}, lineup: lineup})
	}
	return s, nil
}

func vary(spec catalog.Spec, key, value string) (catalog.Spec, error) {
	number, err := strconv.ParseFloat(value, 64)
	want, valid, given := "a number above 0", err == nil && number > 0, false
	switch key {
	case "load":
		given, spec.Load = spec.Load != 0, number
	case "interval":
		given, spec.Interval = spec.Interval != 0, number
	case "jobs":
		want, valid = "a whole number above 0", valid && number == math.Trunc(number) && number <= math.MaxInt32
		given, spec.Jobs = spec.Jobs != 0, int(number)
	default:
		_, given = spec.Set[key]
		spec, valid = withSetting(spec, key, value), true
	}
	switch {
	case given:
		return spec, cli.Usagef("%s is both set and swept", key)
	case !valid:
		return spec, cli.Usagef("--sweep %s=%s: must be %s", key, value, want)
	}
	return spec, nil
}

func (s *sweep) heading(point sweepPoint) string {
	if s.Setting == "" {
		return ""
	}
	return s.Setting + " = " + point.Value
}

func (s *sweep) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if s.Setting == "" {
		return encoder.Encode(s.Points[0].Comparison)
	}
	return encoder.Encode(s)
}

func (s *sweep) writeText(w io.Writer) error {
	var parts []string
	for _, point := range s.Points {
		parts = append(parts, strings.TrimPrefix(s.heading(point)+"\n"+point.String(), "\n"))
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}
