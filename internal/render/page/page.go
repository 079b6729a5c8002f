package page

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/dagym/dagym"
	"github.com/dagym/dagym/internal/render/chart"
)

//go:embed page.html page.css timeline.js
var assets embed.FS

// Write writes the page.
func (r *Report) Write(w io.Writer) error {
	drawing, err := newDrawing(r.Timelines)
	if err != nil {
		return err
	}
	charts := r.Charts()
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"chart":  func(name string) (template.HTML, error) { return inline(charts[name]) },
		"style":  asset[template.CSS],
		"script": asset[template.JS],
		"swatch": r.swatch,
	}).ParseFS(assets, "page.html")
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{
		"Command": r.Command, "Version": dagym.Version, "Sweep": r.Sweep, "Sections": r.Points,
		"Last": r.last(), "Every": r.Sample.every, "Drawing": drawing, "Cut": drawing.cut, "Moves": drawing.moves,
		"SeriesCut": slices.ContainsFunc(r.Timelines, func(e Episode) bool { return e.seriesCut }),
	})
}

// swatch is the colour that a policy has in the charts.
func (r *Report) swatch(label string) string {
	for i, other := range r.last().Labels {
		if c := chart.Colour(i); other == label {
			return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
		}
	}
	return "transparent"
}

func asset[T ~string](name string) (T, error) {
	contents, err := assets.ReadFile(name)
	return T(contents), err
}

// inline drops the XML prologue. The SVG writer escapes all text.
func inline(c *chart.Chart) (template.HTML, error) {
	var svg strings.Builder
	err := c.Write(&svg, chart.SVG)
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<figure><svg" + element + "</figure>"), err
}
