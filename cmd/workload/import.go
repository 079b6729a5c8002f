package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/jobs/format"
	"github.com/dagym/dagym/internal/jobs/survey"
	"github.com/dagym/dagym/workload"
)

// Input has the flags of the commands that read traces.
type Input struct {
	Format     string  `placeholder:"NAME" help:"Read this format only. By default the contents tell it."`
	HostMemory float64 `default:"24576" placeholder:"MB" help:"The host that Alibaba's percentages of memory refer to (default 24576)."`
}

func (in *Input) open(paths []string, filter format.Filter) (*format.Stream, error) {
	if in.Format != "" && !slices.Contains(format.Names(), strings.ToLower(in.Format)) {
		return nil, cli.Usagef("unknown format %q: the known ones are %s", in.Format, strings.Join(format.Names(), ", "))
	}
	if !(in.HostMemory >= 1 && in.HostMemory <= 1e9) {
		return nil, cli.Usagef("--host-memory is %g; it must be from 1 to 1e9 MB", in.HostMemory)
	}
	return format.Open(paths, format.Options{Format: in.Format, HostMemory: in.HostMemory, Filter: filter})
}

type importCommand struct {
	Paths []string `arg:"" name:"path" help:"Files, or folders of them."`
	Destination
	Input
	Filter format.Filter `embed:"" group:"Filters"`
}

func (*importCommand) Help() string {
	return "The formats are " + strings.Join(format.Names(), ", ") + `.

Examples:

	workload import spark-events/ -o jobs.json
	workload import runs/*.json --format wfformat -o flows.json.gz
	workload import batch_task.csv --from 86400 --to 90000 --max-tasks 1000 -o hour.json.zst`
}

func (c *importCommand) Run() error {
	if err := c.Filter.Check(); err != nil {
		return cli.Usagef("%w", err)
	}
	if err := c.spareInputs(); err != nil {
		return err
	}
	stream, err := c.open(c.Paths, c.Filter)
	if err != nil {
		return err
	}
	var totals survey.Totals
	var readErr error
	err = save(c.Output, func(w io.Writer) error {
		err := workload.WriteWithOrigin(w, stream.Origin, func(yield func(*workload.Job) bool) {
			for job, err := range stream.Jobs() {
				if readErr = err; err != nil || !yield(job) {
					return
				}
				totals.Add(job)
			}
		})
		return cmp.Or(readErr, err)
	})
	if err != nil {
		return cmp.Or(readErr, err)
	}
	cli.PrintWarnings(stream.Warnings)
	cli.PrintCounts(stream.Skipped, stream.Notes)
	fmt.Fprintf(os.Stderr, "wrote %s: %s\n", c.Output, &totals)
	return nil
}

// spareInputs refuses to write over a trace, which holds more than the import keeps, or over an
// earlier output among the inputs, whose jobs would then come twice.
func (c *importCommand) spareInputs() error {
	for _, path := range c.Paths {
		if cli.SameFile(path, c.Output) {
			return cli.Usagef("%s is both an input and the output", path)
		}
		if holds(path, c.Output) {
			return cli.Usagef("%s is in the folder %s, so it is both an input and the output: remove it, or write elsewhere", c.Output, path)
		}
	}
	return nil
}

// holds reports whether a regular file lies in a folder, at any depth.
func holds(folder, file string) bool {
	wanted, folderErr := os.Stat(folder)
	info, fileErr := os.Lstat(file)
	path, pathErr := filepath.Abs(file)
	if cmp.Or(folderErr, fileErr, pathErr) != nil || !info.Mode().IsRegular() {
		return false
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if parent, err := os.Stat(filepath.Dir(path)); err == nil && os.SameFile(parent, wanted) {
			return true
		}
	}
	return false
}
