package cli

import (
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// EnvFlags choose an environment. Embed them.
type EnvFlags struct {
	Env      string            `yaml:"env,omitempty" placeholder:"NAME" help:"The cluster model: spark (default), packing, queues or sharing."`
	Workload string            `yaml:"workload,omitempty" placeholder:"NAME|PATH" help:"A built-in generator, or a file or folder of jobs. Each model has a default."`
	Scenario string            `yaml:"scenario,omitempty" placeholder:"NAME" help:"stream (Poisson arrivals), batch (all at time 0) or trace (the workload's own times)."`
	Jobs     *int              `yaml:"jobs,omitempty" placeholder:"N" help:"Jobs in an episode."`
	Interval *float64          `yaml:"interval,omitempty" placeholder:"SECONDS" help:"The mean gap between arrivals."`
	Load     *float64          `yaml:"load,omitempty" placeholder:"FRACTION" help:"The share of the cluster that arriving work fills, in place of --interval (default 0.75)."`
	Set      map[string]string `yaml:"set,omitempty" placeholder:"KEY=VALUE" mapsep:"none" help:"A setting of the model, such as executors=50. Repeat it for more."`
	Holdout  float64           `yaml:"holdout,omitempty" placeholder:"FRACTION" help:"Set this share of the jobs aside: training and tuning never see them, and scoring sees only them."`
}

// Spec turns the flags into a spec, with its workload read.
func (f *EnvFlags) Spec() (catalog.Spec, error) {
	spec := catalog.Spec{Env: f.Env, Workload: f.Workload, Scenario: f.Scenario, Set: f.Set, Holdout: f.Holdout}
	for _, err := range []error{
		positive("jobs", f.Jobs, &spec.Jobs), positive("interval", f.Interval, &spec.Interval), positive("load", f.Load, &spec.Load),
	} {
		if err != nil {
			return spec, err
		}
	}
	spec, err := spec.Preload()
	if spec.Inline != nil {
		PrintWarnings(spec.Inline.Warnings)
	}
	return spec, err
}

// NamesGenerator reports whether a workload is a built-in one, which wins over a file of that name.
func NamesGenerator(text string) bool {
	name, _, _ := strings.Cut(text, ":")
	return slices.ContainsFunc(catalog.Generators(), func(g workload.Generator) bool { return strings.EqualFold(g.Name, name) })
}

// positive refuses an explicit 0, which a spec would take for "the default".
func positive[T int | float64](name string, given, into *T) error {
	if given == nil {
		return nil
	}
	if *into = *given; *given <= 0 || math.IsNaN(float64(*given)) {
		return Usagef("--%s is %v; it must be above 0", name, *given)
	}
	return nil
}

// Workers resolves the flag --workers, whose default of 0 means all cores.
func Workers(flag int) (int, error) {
	switch {
	case flag < 0 || flag > 4096:
		return 0, Usagef("--workers is %d; it must be from 1 to 4096", flag)
	case flag == 0:
		return runtime.GOMAXPROCS(0), nil
	}
	return flag, nil
}

// Warn tells on standard error what was left out of a setup's workload, and if it is overloaded.
func Warn(setup *env.Setup) {
	PrintCounts(setup.Workload().Skipped, setup.Workload().Notes)
	if load := setup.Load(); load >= 1 {
		fmt.Fprintf(os.Stderr, "warning: the load is %.2f, more than the cluster can carry: "+
			"the backlog grows through the episode, and completion times depend on its length\n", load)
	}
}

// PrintCounts tells on standard error what a reader skipped and noted.
func PrintCounts(skipped, notes map[string]int) {
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		fmt.Fprintf(os.Stderr, "skipped: %s %d\n", reason, skipped[reason])
	}
	for _, note := range slices.Sorted(maps.Keys(notes)) {
		fmt.Fprintf(os.Stderr, "note: %s %d\n", note, notes[note])
	}
}

// PrintWarnings tells a reader's warnings on standard error.
func PrintWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
}
