package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/workload"
)

// Run trains, and prints the closing comparison. When ctx ends it saves and returns no error.
func Run(ctx context.Context, f *Flags, stdout, stderr io.Writer) error {
	lock := newFolderLock(f.Out)
	defer lock.release()
	if err := cmp.Or(lock.takeIfPresent(), f.checkFolder()); err != nil {
		return err
	}
	spec, err := f.Spec()
	if err != nil {
		return err
	}
	config, err := f.config(spec, f.Resume && exists(filepath.Join(f.Out, ppo.LastFile)))
	if err != nil {
		return err
	}
	cli.Warn(config.Setup)
	if config.Setup.Objective() == env.Makespan && config.Setup.Scenario().Kind == workload.Stream {
		fmt.Fprintln(stderr, "warning: a stream's makespan is set mostly by its last arrival; --scenario batch gives more to learn")
	}
	whole := config.Setup.Scenario().Jobs
	if config.Setup, err = ppo.Shorten(ctx, config.Setup, config.Baselines[0].New()); err != nil {
		return unlessStopped(err)
	}
	if jobs := config.Setup.Scenario().Jobs; jobs < whole {
		fmt.Fprintf(stderr, "note: validation plays only the first %d of the %d jobs, to leave time for training\n", jobs, whole)
	}
	if err := os.MkdirAll(f.Out, 0o755); err != nil {
		return err
	}
	// Another trainer may have come while the workload was read.
	if err := cmp.Or(lock.take(stderr), f.checkFolder()); err != nil {
		return err
	}
	if f.Overwrite && len(runFiles(f.Out)) > 0 {
		if err := rehearse(ctx, config); errors.Is(err, context.Canceled) {
			fmt.Fprintf(stderr, "stopped before training began; %s keeps its old run\n", f.Out)
			return nil
		} else if err != nil {
			return err
		}
	}
	_, resumed := f.SavedConfig()
	if err := f.claimFolder(); err != nil {
		return err
	}

	curves, screen := newCurves(f.Out, config.Baselines), newScreen(stderr, config.Baselines)
	iterated := false
	config.Report = func(p ppo.Progress) error {
		iterated = true
		screen.show(p)
		return curves.add(p)
	}
	err = ppo.Train(ctx, config)
	screen.finish()
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(stderr, "stopped and saved; to go on: train --out %s --resume\n", f.Out)
		return curves.close()
	}
	if err == nil && !iterated {
		fmt.Fprintln(stderr, "note: this run has used its budget, which counts its earlier parts too; to go on, give a larger --time or --steps")
	}
	if err != nil && !resumed && !exists(filepath.Join(f.Out, ppo.LastFile)) {
		// The run never began, so the mended command must not find the folder taken.
		_ = os.Remove(filepath.Join(f.Out, configFile))
	}
	if closing := curves.close(); err != nil || closing != nil || f.Episodes == 0 {
		return cmp.Or(err, closing)
	}
	return unlessStopped(f.compare(ctx, spec, config, stdout))
}

func unlessStopped(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// rehearse plays a run's first iteration in a scratch folder. Some faults of the input show
// only in play, and they must not cost the run that is to be replaced.
func rehearse(ctx context.Context, config ppo.Config) (err error) {
	if config.Dir, err = os.MkdirTemp("", "dagym-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(config.Dir) }()
	passed := errors.New("the rehearsal has passed")
	config.Report = func(p ppo.Progress) error {
		if p.Steps == 0 {
			return nil
		}
		return passed
	}
	if err = ppo.Train(ctx, config); errors.Is(err, passed) {
		return nil
	}
	return err
}
