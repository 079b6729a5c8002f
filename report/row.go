package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// row is one line of the table: a run, or the runs of a group.
type row struct {
	name    string
	members []*Run
	grows   bool
}

func (r *Records) rows() ([]*row, error) {
	var rows []*row
	for i := range r.Runs {
		run := &r.Runs[i]
		at := slices.IndexFunc(rows, func(other *row) bool { return run.Group != "" && other.members[0].Group == run.Group })
		switch {
		case at < 0:
			rows = append(rows, &row{name: cmp.Or(run.Group, run.Name), members: []*Run{run}})
		case maps.Equal(rows[at].members[0].Set, run.Set):
			rows[at].members = append(rows[at].members, run)
		default:
			return nil, fmt.Errorf("the members of %s play under different settings", run.Group)
		}
	}
	return rows, nil
}

func (r *row) sample(of func(*Episode) float64) sample {
	return r.indexed(func(_ int, e *Episode) float64 { return of(e) })
}

func (r *row) indexed(of func(index int, e *Episode) float64) sample {
	values := make(sample, len(r.members))
	for k, run := range r.members {
		values[k] = make([]float64, len(run.Episodes))
		for i := range run.Episodes {
			values[k][i] = of(i, &run.Episodes[i])
		}
	}
	return values
}

func (r *row) mean(of func(*Episode) float64) Figure { return Figure(r.sample(of).mean()) }

// episodes visits those of all members.
func (r *row) episodes(yield func(*Episode) bool) {
	for _, run := range r.members {
		for i := range run.Episodes {
			if !yield(&run.Episodes[i]) {
				return
			}
		}
	}
}
