// Package catalog knows the cluster models, baselines and generators by name, and turns
// the names that users give into setups and policies. A Go program can add its own.
package catalog

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// Entry is a cluster model with its baselines and its defaults.
type Entry struct {
	Model *env.Model
	// Baselines are in the order of a comparison, so the first is the yardstick.
	Baselines []agent.Baseline
	// Strong names the baselines that a learned policy is held against while it trains.
	Strong []string
	// Safe, if not empty, names the baseline that guards a network in place of a Strong one, since
	// it is never far behind on other jobs and clusters.
	Safe string
	// FairBaseline, if not empty, names the baseline that unfairness is measured from.
	FairBaseline string
	// FaintDecisions says that a decision pays only if many others agree with it, so that
	// noise drowns its effect. train then has other defaults, which docs/reference/training.md lists.
	FaintDecisions bool
	// Inputs, if not nil, chooses the columns that a new network reads, in place of all.
	Inputs func(setup *env.Setup) env.Columns
	// Shapes, if not nil, names generators whose jobs training mixes with those of its scenario.
	Shapes func(setup *env.Setup) []string

	// Ignores lists the keys of a workload file, among "demand", "priority", "inputs" and "probes",
	// that the model does not read. Jobs that have one get a warning.
	Ignores []string

	// Workload names the default generator.
	Workload string
	// Scenario is the default when neither a load nor an interval is given. FileScenario, if
	// not empty, takes its place for a user's own jobs.
	Scenario, FileScenario workload.ScenarioKind
	StreamJobs, BatchJobs  int
	// Load, or Interval on the default cluster, replaces the default load for the default
	// workload if it is not 0. Another cluster gets the gap that keeps that load.
	Load     float64
	Interval workload.Time
	// Set has settings that are the defaults with the default generator. If it has
	// estimates=requested, so has any workload with requested times.
	Set map[string]string
}

var table = struct {
	sync.RWMutex
	entries    []Entry
	generators []workload.Generator
}{entries: builtInModels(), generators: builtInGenerators()}

// Models lists the cluster models. The first is the default.
func Models() []Entry {
	table.RLock()
	defer table.RUnlock()
	return slices.Clone(table.entries)
}

// Generators lists the built-in workloads.
func Generators() []workload.Generator {
	table.RLock()
	defer table.RUnlock()
	return slices.Clone(table.generators)
}

// AddModel adds a cluster model. One that has the name of another replaces it, which is
// also how to give a model more baselines.
func AddModel(entry Entry) {
	table.Lock()
	defer table.Unlock()
	table.entries = put(table.entries, entry, entryName)
}

// AddGenerator adds a workload generator, or replaces the one of its name.
func AddGenerator(generator workload.Generator) {
	table.Lock()
	defer table.Unlock()
	table.generators = put(table.generators, generator, generatorName)
}

// Model finds a cluster model. The empty name means the default one.
func Model(name string) (Entry, error) {
	if name == "" {
		return Models()[0], nil
	}
	return find("env", name, Models(), entryName)
}

// Baseline finds one of the model's baselines.
func (e Entry) Baseline(name string) (agent.Baseline, error) {
	return find(e.Model.Name+" baseline", name, e.Baselines, func(b agent.Baseline) string { return b.Name })
}

// StrongFor names the baselines that a learned policy is held against in a setup: Strong, and
// those that are made for its objective.
func (e Entry) StrongFor(setup *env.Setup) []string {
	names := slices.Clone(e.Strong)
	for _, baseline := range e.Baselines {
		if baseline.Suits != nil && baseline.Suits(setup) && baseline.Fits(setup) && !slices.Contains(names, baseline.Name) {
			names = append(names, baseline.Name)
		}
	}
	return names
}

func entryName(e Entry) string                  { return e.Model.Name }
func generatorName(g workload.Generator) string { return g.Name }

func put[T any](list []T, item T, nameOf func(T) string) []T {
	if at := slices.IndexFunc(list, func(old T) bool { return nameOf(old) == nameOf(item) }); at >= 0 {
		list[at] = item
		return list
	}
	return append(list, item)
}

func find[T any](kind, name string, list []T, nameOf func(T) string) (found T, err error) {
	names := make([]string, len(list))
	for i, item := range list {
		if names[i] = nameOf(item); strings.EqualFold(names[i], name) {
			return item, nil
		}
	}
	return found, SpecError{fmt.Errorf("unknown %s %q: the known ones are %s", kind, name, strings.Join(names, ", "))}
}

// SpecError is a name or a value that is wrong in itself, as against a file that is bad.
type SpecError struct{ error }

// Unwrap returns the cause.
func (e SpecError) Unwrap() error { return e.error }
