package evaluate

import (
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/internal/lineup"
	"github.com/dagym/dagym/report"
)

// MaxEpisodes is lineup.MaxEpisodes.
const MaxEpisodes = lineup.MaxEpisodes

// Lineup is for callers that have yet to move to package lineup.
type Lineup struct{ Plan report.Plan }

// NewLineup finds the named policies.
func NewLineup(spec catalog.Spec, names []string) (*Lineup, error) {
	spec.HeldOut = spec.Holdout != 0
	l, err := lineup.New(spec, lineup.Named(names...))
	if err != nil {
		return nil, err
	}
	plan := report.Plan{Setup: l.Setup}
	for _, e := range l.Entrants() {
		plan.Contenders = append(plan.Contenders, report.Contender{Name: e.Name, New: e.New})
	}
	return &Lineup{plan}, nil
}

// Compare scores the records.
func (*Lineup) Compare(records *report.Records) (*report.Comparison, error) {
	return report.Compare(records)
}
