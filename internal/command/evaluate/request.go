package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/file/atomic"
	"github.com/dagym/dagym/internal/render/page"
)

// MaxEpisodes bounds the episodes that a command plays for each policy.
const MaxEpisodes = 1_000_000

// Request is one use of the command evaluate. The fields follow its flags.
type Request struct {
	Spec              catalog.Spec
	Policies          []string
	Seed              uint64
	Episodes, Workers int
	Tune, JSON        bool
	Sweep             string
	// The outputs are paths, or empty.
	JobsCSV, Report, Trace, Plots string
	PlotFormat                    string
	// Command is the command line, for the page.
	Command string
}

// Run plays the comparison, prints it to out, and writes the files.
func (r *Request) Run(ctx context.Context, out io.Writer) error {
	s, err := newSweep(r.Sweep, r.Spec, r.Policies)
	if err != nil {
		return err
	}
	if err := r.checkOutputs(); err != nil {
		return err
	}
	if err := r.playAndLog(ctx, s); err != nil {
		return err
	}
	write := s.writeText
	if r.JSON {
		write = s.writeJSON
	}
	if err := write(out); err != nil {
		return err
	}
	return r.explain(s)
}

// playAndLog plays with the file of jobs open, since its rows are too many to keep.
func (r *Request) playAndLog(ctx context.Context, s *sweep) error {
	if r.JobsCSV == "" {
		return r.play(ctx, s, nil)
	}
	var failure error
	err := atomic.Write(r.JobsCSV, func(w io.Writer) error {
		jobs := newJobsFile(w, s.Setting)
		failure = r.play(ctx, s, jobs)
		if err := jobs.rows.Error(); err != nil {
			failure = nil
			return err
		}
		return failure
	})
	// A failure of the play is not one of the file.
	return cmp.Or(failure, err)
}

func (r *Request) play(ctx context.Context, s *sweep, jobs *jobsFile) error {
	for i := range s.Points {
		point := &s.Points[i]
		cli.Warn(point.lineup.Plan.Setup)
		if r.Tune {
			if err := point.lineup.Tune(ctx, r.Workers, func(name string) { fmt.Fprintln(os.Stderr, "tuned:", name) }); err != nil {
				return err
			}
		}
		if r.draws() && i == len(s.Points)-1 {
			point.sample = page.NewSample(point.lineup.Plan.Setup, len(point.lineup.labels), r.Episodes)
		}
		if err := r.playPoint(ctx, point, s.heading(*point), jobs); err != nil {
			return err
		}
	}
	return nil
}

func (r *Request) playPoint(ctx context.Context, point *sweepPoint, heading string, jobs *jobsFile) error {
	plan := point.lineup.Plan
	plan.Seed, plan.Episodes, plan.Workers = r.Seed, r.Episodes, r.Workers
	bar := progressbar.NewOptions(len(plan.Contenders)*r.Episodes,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(heading), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	plan.Each = func(contender int, seed uint64, result env.Result) error {
		_ = bar.Add(1)
		if point.sample != nil {
			point.sample.Add(contender, int(seed-r.Seed), result)
		}
		if jobs == nil {
			return nil
		}
		return jobs.add(point.Value, plan.Contenders[contender].Name, seed, result)
	}
	records, err := plan.Play(ctx)
	if err != nil {
		return err
	}
	point.Labels = point.lineup.labels
	point.Comparison, err = point.lineup.Compare(records)
	return err
}
