package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/lineup/tune"
	"github.com/dagym/dagym/report"
	"github.com/dagym/dagym/settings"
	"github.com/dagym/dagym/workload"
)

// Lineup is the policies of a comparison, ready to play.
type Lineup struct {
	// Plan lacks only its seeds and workers.
	Plan report.Plan
	// Settings names the workload too.
	Settings report.Settings

	entrants []entrant
	labels   []string // the names without the tuned values
	notes    []string
}

// entrant is a policy and the spec that it runs under.
type entrant struct {
	catalog.Contender
	spec catalog.Spec
}

// NewLineup finds the named policies, or with no names all that fit the spec.
// If the spec holds jobs out, those are the ones played.
func NewLineup(spec catalog.Spec, names []string) (*Lineup, error) {
	entry, err := catalog.Model(spec.Env)
	if err != nil {
		return nil, err
	}
	if spec, err = spec.Preload(); err != nil {
		return nil, err
	}
	spec.HeldOut = spec.Holdout != 0
	setup, err := spec.Open()
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = entry.Policies(setup)
	}
	l := &Lineup{Plan: report.Plan{Setup: setup}}
	for _, name := range names {
		if err := l.enter(spec, name); err != nil {
			return nil, err
		}
	}
	l.shareSettings()
	if entry.FairBaseline != "" {
		fair, err := spec.Policy(entry.FairBaseline)
		if err != nil {
			return nil, err
		}
		l.Plan.Fair = &report.Contender{Name: fair.Name, New: fair.New}
	}
	l.Settings = report.Describe(l.Plan.Setup)
	l.Settings.Workload, l.Settings.Holdout = spec.Workload, spec.Holdout
	if spec.Inline == nil {
		l.Settings.Workload = cmp.Or(spec.Workload, entry.Workload)
	}
	return l, nil
}

func (l *Lineup) enter(spec catalog.Spec, name string) error {
	found, err := spec.Policy(name)
	if err != nil {
		return err
	}
	setup := l.Plan.Setup
	if found.Baseline != nil && !found.Baseline.Fits(setup) {
		for _, key := range slices.Sorted(maps.Keys(found.Baseline.Requires)) {
			value := found.Baseline.Requires[key]
			if given, ok := spec.Set[key]; ok && !strings.EqualFold(given, value) {
				return cli.Usagef("policy %s needs %s=%s, but %s=%s is set", found.Name, key, value, key, given)
			}
			spec, setup = withSetting(spec, key, value), nil
		}
	}
	if setup == nil {
		if setup, err = spec.Open(); err != nil {
			return fmt.Errorf("policy %s: %w", found.Name, err)
		}
		// A setting may change the gap that a load stands for, and pairs need the same arrivals.
		if setup, err = setup.WithScenario(l.Plan.Setup.Scenario()); err != nil {
			return fmt.Errorf("policy %s: %w", found.Name, err)
		}
	}
	l.entrants, l.labels = append(l.entrants, entrant{found, spec}), append(l.labels, found.Name)
	l.Plan.Contenders = append(l.Plan.Contenders, report.Contender{Name: found.Name, New: found.New, Setup: setup})
	return nil
}

func withSetting(spec catalog.Spec, key, value string) catalog.Spec {
	set := map[string]string{}
	maps.Copy(set, spec.Set)
	set[key], spec.Set = value, set
	return spec
}

// shareSettings makes settings that every policy needs those of the whole comparison.
func (l *Lineup) shareSettings() {
	first := l.Plan.Contenders[0].Setup
	differs := func(c report.Contender) bool { return !maps.Equal(c.Setup.Settings(), first.Settings()) }
	if !slices.ContainsFunc(l.Plan.Contenders, differs) {
		l.Plan.Setup = first
	}
}

// Tune fits the settings that the baselines' names leave open, and renames them to match.
// It calls tuned with each new name.
func (l *Lineup) Tune(ctx context.Context, workers int, tuned func(name string)) error {
	for i, e := range l.entrants {
		_, fixed, err := settings.Split(e.Name)
		if e.Baseline == nil || err != nil || len(fixed) == len(e.Baseline.Params) {
			continue
		}
		contender := &l.Plan.Contenders[i]
		setup := contender.Setup
		if e.spec.HeldOut {
			e.spec.HeldOut = false
			if setup, err = e.spec.Open(); err != nil {
				return err
			}
		} else if setup.Scenario().Kind == workload.Trace {
			l.notes = []string{"The baselines were tuned on the trace that they are scored on; --holdout keeps the two apart."}
		}
		name, err := tune.Baseline(ctx, setup, *e.Baseline, fixed, workers)
		if err != nil {
			return fmt.Errorf("tuning %s: %w", e.Name, err)
		}
		found, err := e.spec.Policy(name)
		if err != nil {
			return err
		}
		contender.Name, contender.New, l.labels[i] = found.Name, found.New, e.Name+" (tuned)"
		tuned(name)
	}
	return nil
}

// Compare scores records of the lineup's episodes, wherever they were played.
func (l *Lineup) Compare(records *report.Records) (*report.Comparison, error) {
	named := *records
	named.Settings = l.Settings
	comparison, err := report.Compare(&named)
	if err != nil {
		return nil, err
	}
	comparison.Notes = append(comparison.Notes, l.notes...)
	return comparison, nil
}
