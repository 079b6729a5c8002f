package train

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/internal/command/evaluate"
)

// reportingSeed is where evaluate begins, too.
const reportingSeed = 1000

// compare prints the closing comparison of the best checkpoint with the baselines.
func (f *Flags) compare(ctx context.Context, spec catalog.Spec, config ppo.Config, stdout io.Writer) error {
	var names []string
	for _, baseline := range config.Baselines {
		names = append(names, baseline.Name)
	}
	names = append(names, filepath.Join(f.Out, ppo.BestFile))
	lineup, err := evaluate.NewLineup(spec, names)
	if err != nil {
		return err
	}
	notes := []string{"The baselines have their default settings; evaluate --tune fits them to the workload."}
	short, err := ppo.Shorten(ctx, lineup.Plan.Setup, config.Baselines[0].New())
	if err != nil {
		return err
	}
	if whole, jobs := lineup.Plan.Setup.Scenario().Jobs, short.Scenario().Jobs; jobs < whole {
		notes = append(notes, fmt.Sprintf("Only the first %d of the %d jobs were played; evaluate plays them all.", jobs, whole))
		spec.Scenario, spec.Jobs = string(short.Scenario().Kind), jobs
		if lineup, err = evaluate.NewLineup(spec, names); err != nil {
			return err
		}
	}
	lineup.Plan.Seed, lineup.Plan.Episodes, lineup.Plan.Workers = reportingSeed, f.Episodes, config.Workers
	records, err := lineup.Plan.Play(ctx)
	if err != nil {
		return err
	}
	comparison, err := lineup.Compare(records)
	if err != nil {
		return err
	}
	comparison.Notes = append(comparison.Notes, notes...)
	_, err = fmt.Fprint(stdout, comparison)
	return err
}

// checkHeldOut finds before the training what would stop the closing comparison.
func (f *Flags) checkHeldOut(spec catalog.Spec) error {
	if spec.HeldOut = true; spec.Holdout == 0 || f.Episodes == 0 {
		return nil
	}
	if _, err := spec.Open(); err != nil {
		return fmt.Errorf("the held-out jobs: %w", err)
	}
	return nil
}
