package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/jobs/format"
	"github.com/dagym/dagym/internal/jobs/survey"
	"github.com/dagym/dagym/internal/render/dag"
	"github.com/dagym/dagym/workload"
)

type showCommand struct {
	Path string `arg:"" help:"A file or folder in any format that dagym reads, or a built-in generator."`
	JSON bool   `help:"Print the totals as JSON."`
	Input

	Env      string            `group:"Cluster" placeholder:"NAME" help:"The cluster model: spark (default), packing, queues or sharing."`
	Set      map[string]string `group:"Cluster" placeholder:"KEY=VALUE" mapsep:"none" help:"A setting of the model, such as executors=50. Repeat it for more."`
	Interval *float64          `group:"Cluster" placeholder:"SECONDS" help:"Tell the load of a stream with this mean gap between arrivals."`
	Load     *float64          `group:"Cluster" placeholder:"FRACTION" help:"Tell the gap that gives a stream this load (default 0.75)."`

	Draw string `group:"Picture" placeholder:"FILE" help:"Draw a job's DAG into FILE.svg or FILE.dot; - prints DOT."`
	Job  string `group:"Picture" placeholder:"NAME|INDEX" help:"The job to draw (default: the first, which has index 0)."`
}

func (*showCommand) Help() string {
	return `Examples:

	workload show jobs.json --json
	workload show spark-events/ --set executors=200
	workload show analytics --job 5 --draw job.svg`
}

func (c *showCommand) Run() error {
	draw, err := c.painter()
	if err != nil {
		return err
	}
	w, jobs, err := c.source()
	if err != nil {
		return err
	}
	// Only the distributions and the load need all the jobs in memory.
	describe := !c.JSON && draw == nil
	totals, choice := survey.Totals{Skipped: w.Skipped, Notes: w.Notes}, jobChoice{wanted: c.Job}
	for job, err := range jobs {
		if err != nil {
			return err
		}
		choice.offer(job, totals.Jobs)
		if totals.Add(job); describe {
			w.Jobs = append(w.Jobs, job)
		}
	}
	cli.PrintWarnings(w.Warnings)
	if draw != nil {
		if choice.job == nil {
			return cli.Usagef("--job is %q, but no job has that name, and the indices run from 0 to %d", c.Job, totals.Jobs-1)
		}
		err = save(c.Draw, func(out io.Writer) error { return draw(out, choice.job) })
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(totals)
	case describe:
		return c.describe(w)
	}
	return nil
}

// painter returns what draws the picture that the flags ask for, or nil.
func (c *showCommand) painter() (func(io.Writer, *workload.Job) error, error) {
	switch extension := strings.ToLower(filepath.Ext(c.Draw)); {
	case c.Draw == "" && c.Job != "":
		return nil, cli.Usagef("--job chooses the job to draw, so it needs --draw")
	case c.Draw == "":
		return nil, nil
	case c.Draw == "-" && c.JSON:
		return nil, cli.Usagef("--json and --draw - cannot share the standard output")
	case extension == ".svg":
		return dag.SVG, nil
	case extension == ".dot" || extension == ".gv" || c.Draw == "-":
		return dag.DOT, nil
	}
	return nil, cli.Usagef("--draw is %s; it must end in .svg or .dot", c.Draw)
}

// source returns the jobs apart from the rest of the workload, so that they need not all be kept.
func (c *showCommand) source() (*workload.Workload, iter.Seq2[*workload.Job, error], error) {
	if !cli.NamesGenerator(c.Path) {
		stream, err := c.open([]string{c.Path}, format.Filter{})
		if err != nil {
			return nil, nil, err
		}
		return &workload.Workload{Skipped: stream.Skipped, Notes: stream.Notes, Warnings: stream.Warnings}, stream.Jobs(), nil
	}
	pool, err := c.generate()
	if err != nil {
		return nil, nil, err
	}
	return &workload.Workload{Skipped: pool.Skipped, Notes: pool.Notes}, func(yield func(*workload.Job, error) bool) {
		for i := 0; i < len(pool.Jobs) && yield(pool.Jobs[i], nil); i++ {
		}
	}, nil
}

// generate gives a generator the size of the cluster, if one is named, since its jobs may follow it.
func (c *showCommand) generate() (*workload.Workload, error) {
	if c.Env == "" {
		return catalog.Generate(c.Path, 0)
	}
	setup, err := catalog.Spec{Env: c.Env, Set: c.Set, Workload: c.Path}.Open()
	if err != nil {
		return nil, err
	}
	return catalog.Generate(c.Path, setup.Size())
}

func (c *showCommand) describe(w *workload.Workload) error {
	cluster := cli.EnvFlags{Env: c.Env, Set: c.Set, Scenario: string(workload.Stream), Interval: c.Interval, Load: c.Load}
	spec, err := cluster.Spec()
	if err != nil {
		return err
	}
	spec.Workload, spec.Inline = c.Path, w
	setup, err := spec.Open()
	if err != nil && c.Env == "" && !errors.As(err, &catalog.SpecError{}) {
		// No one asked for the default model, so its refusal costs only the load.
		cli.PrintWarnings([]string{fmt.Sprintf("%v; give --env to see the load", err)})
		return survey.Describe(os.Stdout, w)
	}
	if err != nil {
		return err
	}
	// The cluster's model may have left out or altered more than the reader did.
	w.Skipped, w.Notes = setup.Workload().Skipped, setup.Workload().Notes
	if err := survey.Describe(os.Stdout, w); err != nil {
		return err
	}
	return survey.DescribeLoad(os.Stdout, setup)
}

// jobChoice finds the first job of the wanted name or, failing that, the one of that index.
type jobChoice struct {
	wanted string
	job    *workload.Job
	byName bool
}

func (c *jobChoice) offer(job *workload.Job, index int) {
	switch {
	case c.byName:
	case c.wanted == "" || c.wanted == job.Name:
		c.job, c.byName = job, true
	case c.wanted == strconv.Itoa(index):
		c.job = job
	}
}
