package chart

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot"
	"pgregory.net/rapid"
)

// texts parses an SVG and returns what it says.
func texts(t require.TestingT, svg []byte) []string {
	var picture struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &picture))
	return picture.Texts
}

func TestLearningCurve(t *testing.T) {
	curve := LearningCurve{
		Title: "run", XLabel: "minutes", YLabel: "mean JCT", Name: "<script>&",
		Points: []Point{{X: 0, Y: 400}, {X: 1, Y: 60}, {X: 2, Y: 48}}, Baselines: []Level{{"fair", 60}, {"srpt", 51}},
	}
	var svg, raster bytes.Buffer
	require.NoError(t, curve.Write(&svg, SVG))
	require.Subset(t, texts(t, svg.Bytes()), []string{"run", "minutes", "<script>&", "fair", "srpt", "50", "100", "200"})
	require.NoError(t, curve.Write(&raster, PNG))
	config, err := png.DecodeConfig(&raster)
	require.NoError(t, err)
	require.Equal(t, 1075, config.Width)
	require.EqualError(t, curve.Write(&svg, "gif"), `unknown picture format "gif": the known ones are svg, png`)
}

func TestAnyPointsCanBeDrawn(t *testing.T) {
	number := rapid.SampledFrom([]float64{0, 1, -1, 1e-9, 1e16, 1.0000001, math.NaN(), math.Inf(1)})
	rapid.Check(t, func(t *rapid.T) {
		axis := func() Axis { return Axis{Log: rapid.Bool().Draw(t, "log"), FromZero: rapid.Bool().Draw(t, "zero")} }
		c := Chart{X: axis(), Y: axis(), Lines: []Line{{Name: "line"}}, Markers: true}
		for range rapid.IntRange(0, 3).Draw(t, "points") {
			c.Lines[0].Points = append(c.Lines[0].Points, Point{number.Draw(t, "x"), number.Draw(t, "y"), number.Draw(t, "margin")})
		}
		var svg bytes.Buffer
		require.NoError(t, c.Write(&svg, SVG))
		require.NotRegexp(t, "NaN|Inf", svg.String())
	})
}

func TestTicks(t *testing.T) {
	labels := func(ticks []plot.Tick) (all []string) {
		for _, tick := range ticks {
			all = append(all, tick.Label)
		}
		return all
	}
	require.Equal(t, []string{"0", "0.1", "0.2", "0.3", "0.4"}, labels(roundTicks(-0.01, 0.42)))
	require.Equal(t, []string{"0", "500000", "1M", "1.5M", "2M"}, labels(roundTicks(0, 2e6)))
	require.Equal(t, []string{"10", "20", "50", "100"}, labels(logTicks(0.9, 2.1)))
	require.Equal(t, []string{"0.01", "0.1", "1", "10"}, labels(logTicks(-2, 1.5)))
}
