package train

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/command/evaluate"
	"github.com/dagym/dagym/internal/file/atomic"
)

// The files of a run folder, beside the checkpoints.
const (
	configFile  = "config.yaml"
	metricsFile = "metrics.csv"
	curveFile   = "curve.png"
	eventFiles  = "events.out.tfevents.*"

	configHeading = "# dagym.run/1: the flags of this run, as train --config reads them.\n"
)

// SavedConfig returns the path of the config.yaml of the run that is to be resumed, if there is one.
func (f *Flags) SavedConfig() (string, bool) {
	path := filepath.Join(f.Out, configFile)
	return path, f.Resume && f.Out != "" && exists(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// runFiles lists what a run has left in a folder. The last checkpoint comes first, so that
// a folder half emptied is not resumed from.
func runFiles(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, pattern := range []string{ppo.LastFile, ppo.BestFile, metricsFile, curveFile, eventFiles, configFile} {
		for _, entry := range entries {
			if ok, _ := filepath.Match(pattern, entry.Name()); ok {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

// checkFolder refuses to touch a run unasked, or to resume one with other flags.
func (f *Flags) checkFolder() error {
	_, saved := f.SavedConfig()
	files := runFiles(f.Out)
	switch {
	case f.Out == "":
		return cli.Usagef("--out DIR is required")
	case f.Resume && f.Overwrite:
		return cli.Usagef("give either --resume or --overwrite, not both")
	case f.Episodes < 0 || f.Episodes > evaluate.MaxEpisodes:
		return cli.Usagef("--episodes is %d; it must be from 0 to %d", f.Episodes, evaluate.MaxEpisodes)
	case f.Overwrite && slices.ContainsFunc(files, func(path string) bool { return cli.SameFile(path, f.Imitate) }):
		// Every resume reads the teacher again.
		return cli.Usagef("--overwrite would delete %s, which --imitate needs: copy it elsewhere, or give another --out", f.Imitate)
	case len(files) == 0 || f.Overwrite:
		return nil
	case !f.Resume:
		return fmt.Errorf("%s already holds a run: give --resume to go on with it, --overwrite to replace it, or another --out", f.Out)
	case !saved:
		return fmt.Errorf("%s has no %s, so its run cannot be resumed; --init starts a new one from its weights", f.Out, configFile)
	case slices.Contains(files, filepath.Join(f.Out, ppo.BestFile)) && !exists(filepath.Join(f.Out, ppo.LastFile)):
		return fmt.Errorf("%s has no %s, so its run cannot be resumed; --init starts a new one from its weights", f.Out, ppo.LastFile)
	}
	return f.checkSameRecipe()
}

func (f *Flags) checkSameRecipe() error {
	path, saved := filepath.Join(f.Out, configFile), Flags{}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(text, &saved); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	before, now := saved.byName(), f.anchored().byName()
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(now))) {
		if !reflect.DeepEqual(before[name], now[name]) {
			return cli.Usagef("--%s differs from %s; a resumed run can change only its budget, and --init starts a new run from its weights", name, path)
		}
	}
	return nil
}

func (r *Recipe) byName() map[string]any {
	values := map[string]any{}
	text, _ := yaml.Marshal(r)
	_ = yaml.Unmarshal(text, &values)
	return values
}

// anchored returns the flags with their paths made absolute, so that a run can be resumed
// from any folder.
func (f *Flags) anchored() *Flags {
	anchor := func(path string) string {
		if absolute, err := filepath.Abs(path); err == nil && exists(path) {
			return absolute
		}
		return path
	}
	twin := *f
	if !cli.NamesGenerator(f.Workload) {
		twin.Workload = anchor(f.Workload)
	}
	for _, policy := range []*string{&twin.Init, &twin.Imitate} {
		if filepath.Ext(*policy) != "" {
			*policy = anchor(*policy)
		}
	}
	twin.Set = maps.Clone(f.Set)
	if entry, err := catalog.Model(f.Env); err == nil {
		for _, setting := range entry.Model.Settings {
			if path, ok := f.Set[setting.Name]; ok && setting.File {
				twin.Set[setting.Name] = anchor(path)
			}
		}
	}
	return &twin
}

// claimFolder empties the folder of an old run if asked to, and writes config.yaml.
func (f *Flags) claimFolder() error {
	atomic.RemoveLeftovers(f.Out)
	if f.Overwrite {
		for _, path := range runFiles(f.Out) {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	text, err := yaml.Marshal(f.anchored())
	if err != nil {
		return err
	}
	return atomic.WriteBytes(filepath.Join(f.Out, configFile), append([]byte(configHeading), text...))
}

// recorded is what a checkpoint says of its training. Checkpoints get shared, so paths lose
// their folders.
func (f *Flags) recorded(setup *env.Setup) map[string]string {
	values := setup.Settings()
	for name, value := range f.byName() {
		if name != "set" {
			values[name] = fmt.Sprint(value)
		}
	}
	scenario := setup.Scenario()
	values["scenario"], values["jobs"] = string(scenario.Kind), strconv.Itoa(scenario.Jobs)
	values["interval"] = fmt.Sprint(scenario.Interval.Seconds())
	for name, value := range values {
		if value != "" {
			values[name] = filepath.Base(value)
		}
	}
	return values
}
