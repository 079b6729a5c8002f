package env

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// FactNames are those that a model's descriptions may hold, by place.
type FactNames struct{ Lists, State, Job, Stage []string }

// Check refuses any other name, since a misspelt fact would silently take its default.
func (n FactNames) Check(d *Description) error {
	if err := cmp.Or(only("list", d.Lists, n.Lists), only("fact", d.Facts, n.State)); err != nil {
		return err
	}
	for _, job := range d.Jobs {
		if err := only("fact", job.Facts, n.Job); err != nil {
			return fmt.Errorf("job %d: %w", job.ID, err)
		}
		for i, stage := range job.Stages {
			if err := only("fact", stage.Facts, n.Stage); err != nil {
				return fmt.Errorf("job %d: stage %d: %w", job.ID, i, err)
			}
		}
	}
	return nil
}

func only[V any](kind string, given map[string]V, known []string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if len(known) == 0 {
			return fmt.Errorf("unknown %s %.80q: this model has none here", kind, name)
		}
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown %s %.80q: the known ones are %s", kind, name, strings.Join(known, ", "))
		}
	}
	return nil
}
