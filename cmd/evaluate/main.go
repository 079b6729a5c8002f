// Command evaluate compares scheduling policies on the same seeds.
package main

import (
	"context"
	"errors"
	"math"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/command/evaluate"
)

const description = `Compare scheduling policies on the same seeds, with paired confidence intervals.

Examples:

	evaluate
	evaluate --policy fair,srpt,runs/a/best.safetensors --episodes 100
	evaluate --workload jobs.json --policy srpt,pretrained --tune
	evaluate --env packing --report report.html
	evaluate --policy fair,srpt --sweep load=0.5,0.7,0.9 --plots figures`

type flags struct {
	cli.Common
	cli.EnvFlags

	Policy   []string `placeholder:"NAME" help:"Baselines (with settings after colons), pretrained, or checkpoints' paths. Ratios are to the first. The default is all that fit the model."`
	Episodes int      `default:"30" help:"Episodes for each policy."`
	Seed     uint64   `default:"1000" help:"Episode i has this seed plus i."`
	Workers  int      `placeholder:"N" help:"Episodes to play at once. The default is all cores; the results do not depend on it."`
	Tune     bool     `help:"First fit the baselines' settings to the workload, on other seeds."`
	Sweep    string   `placeholder:"KEY=A,B,..." help:"Compare at each value of load, interval, jobs or a setting of the model."`

	JSON       bool   `group:"Output" help:"Print JSON in place of the table."`
	JobsCSV    string `group:"Output" name:"jobs-csv" placeholder:"FILE" help:"Write every job's arrival, start and finish."`
	Report     string `group:"Output" placeholder:"FILE.html" help:"Write one self-contained page with the tables, plots and timelines."`
	Plots      string `group:"Output" placeholder:"DIR" help:"Save the page's plots in a folder."`
	PlotFormat string `group:"Output" enum:"svg,png" default:"svg" help:"The format of those plots: svg or png."`
	Trace      string `group:"Output" placeholder:"FILE.json" help:"Write the first episode as a Chrome trace, for Perfetto."`
}

func main() { cli.Main("evaluate", description, &flags{}) }

func (f *flags) Run(ctx context.Context) error {
	switch {
	case f.Episodes < 1 || f.Episodes > evaluate.MaxEpisodes:
		return cli.Usagef("--episodes is %d; it must be from 1 to %d", f.Episodes, evaluate.MaxEpisodes)
	case f.Seed > math.MaxInt64-uint64(f.Episodes-1):
		return cli.Usagef("--seed is %d; seeds from 2^63 on are kept for training and tuning", f.Seed)
	case slices.ContainsFunc(f.Policy, func(name string) bool { return strings.TrimSpace(name) == "" }):
		return cli.Usagef("--policy has an empty name")
	}
	workers, err := cli.Workers(f.Workers)
	if err != nil {
		return err
	}
	spec, err := f.Spec()
	if err != nil {
		return err
	}
	request := evaluate.Request{
		Spec: spec, Policies: f.Policy, Seed: f.Seed, Episodes: f.Episodes, Workers: workers,
		Tune: f.Tune, Sweep: f.Sweep, JSON: f.JSON, JobsCSV: f.JobsCSV,
		Report: f.Report, Plots: f.Plots, PlotFormat: f.PlotFormat, Trace: f.Trace, Command: commandLine(os.Args[1:]),
	}
	// The first Ctrl-C lets the episodes under way end, so that no part of a file is left behind.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	if err = request.Run(ctx, os.Stdout); errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	return err
}

// commandLine quotes the arguments for a POSIX shell.
func commandLine(args []string) string {
	plain := regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	line := "evaluate"
	for _, arg := range args {
		if !plain.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		line += " " + arg
	}
	return line
}
