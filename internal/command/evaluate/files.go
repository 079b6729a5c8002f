package evaluate

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/file/atomic"
	"github.com/dagym/dagym/internal/numeric/parallel"
	"github.com/dagym/dagym/internal/render/chart"
	"github.com/dagym/dagym/internal/render/page"
	"github.com/dagym/dagym/internal/render/timeline"
)

// checkOutputs finds a path that cannot be written, or that is an input, before the long work.
func (r *Request) checkOutputs() error {
	inputs := slices.Concat([]string{r.Spec.Workload}, r.Policies, slices.Collect(maps.Values(r.Spec.Set)))
	var outputs []string
	for _, path := range []string{r.JobsCSV, r.Report, r.Trace} {
		if path == "" {
			continue
		}
		absolute, _ := filepath.Abs(path)
		if slices.Contains(outputs, absolute) {
			return cli.Usagef("%s is named for two outputs", path)
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return cli.SameFile(input, path) }) {
			return cli.Usagef("%s is an input, and would be overwritten", path)
		}
		outputs = append(outputs, absolute)
	}
	if r.Plots != "" {
		if err := os.MkdirAll(r.Plots, 0o755); err != nil {
			return err
		}
	}
	for _, path := range []string{r.JobsCSV, r.Report, r.Trace, r.plotPath("timeline")} {
		if err := checkWritable(path); err != nil {
			return err
		}
	}
	return nil
}

// checkWritable begins to write a file, and gives up.
func checkWritable(path string) error {
	// Opening a pipe and closing it again would end its reader.
	if info, err := os.Stat(path); path == "" || err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil
	}
	enough := errors.New("enough")
	if err := atomic.Write(path, func(io.Writer) error { return enough }); !errors.Is(err, enough) {
		return err
	}
	return nil
}

func (r *Request) plotPath(name string) string {
	if r.Plots == "" {
		return ""
	}
	return filepath.Join(r.Plots, name+"."+r.PlotFormat)
}

func (r *Request) draws() bool { return r.Report != "" || r.Plots != "" }

// explain writes the page, the plots and the trace, for which it plays the first seed again.
func (r *Request) explain(s *sweep) error {
	last := s.Points[len(s.Points)-1]
	if r.Trace != "" {
		if err := atomic.Write(r.Trace, func(w io.Writer) error { return r.writeTrace(w, last.lineup) }); err != nil {
			return err
		}
	}
	if !r.draws() {
		return nil
	}
	report := &page.Report{Command: r.Command, Sweep: s.Setting, Sample: last.sample, Timelines: make([]page.Episode, len(last.Labels))}
	for _, point := range s.Points {
		report.Points = append(report.Points, point.Point)
	}
	// A whole timeline can take 200 MB, so few are made at once.
	err := parallel.For(min(r.Workers, 2), len(report.Timelines), func(_, i int) error {
		t, err := last.lineup.timeline(i, r.Seed)
		if err == nil {
			report.Timelines[i] = page.Summarize(t)
		}
		return err
	})
	if err == nil && r.Report != "" {
		err = atomic.Write(r.Report, report.Write)
	}
	if err == nil && r.Plots != "" {
		err = r.writePlots(report)
	}
	return err
}

func (l *Lineup) timeline(policy int, seed uint64) (*timeline.Timeline, error) {
	contender := l.Plan.Contenders[policy]
	return timeline.Play(contender.Setup, contender.Name, contender.New(), seed)
}

func (r *Request) writeTrace(w io.Writer, lineup *Lineup) error {
	trace := timeline.NewChromeTrace(w)
	for i := range lineup.Plan.Contenders {
		t, err := lineup.timeline(i, r.Seed)
		if err != nil {
			return err
		}
		if t.Cut {
			fmt.Fprintf(os.Stderr, "note: the episode is long, so the trace of %s has its first %.0f s\n", t.Policy, (t.End - t.Begin).Seconds())
		}
		trace.Add(t)
	}
	return trace.Close()
}

func (r *Request) writePlots(report *page.Report) error {
	format := chart.Format(r.PlotFormat)
	for name, c := range report.Charts() {
		if err := atomic.Write(r.plotPath(name), func(w io.Writer) error { return c.Write(w, format) }); err != nil {
			return err
		}
	}
	timelines := make([]*timeline.Timeline, len(report.Timelines))
	for i, episode := range report.Timelines {
		timelines[i] = episode.Timeline
	}
	return atomic.Write(r.plotPath("timeline"), func(w io.Writer) error { return timeline.Draw(w, format, timelines...) })
}
