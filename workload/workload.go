package workload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/settings"
)

// Workload is a set of checked jobs, in order of arrival. It is shared, and must not change.
type Workload struct {
	Jobs []*Job
	// Skipped counts what a reader or a model left out, by reason.
	Skipped map[string]int
	// Notes counts what was kept, but altered or not understood in full.
	Notes map[string]int
	// Warnings are what a reader has to tell besides, such as that a file was cut off.
	Warnings []string
	// Origin is nil unless the jobs come from a known kind of cluster.
	Origin *Origin
}

// Origin is the model and the settings that a workload plays with where none are given.
type Origin struct {
	Env string            `json:"env"`
	Set map[string]string `json:"set,omitempty"`
}

// New checks the jobs and sorts them by arrival, keeping the order of equals.
// Jobs that have been checked before, as those of another workload have, are not touched.
func New(jobs []*Job) (*Workload, error) {
	if len(jobs) == 0 {
		return nil, errors.New("the workload has no jobs")
	}
	for i, job := range jobs {
		if job.order != nil {
			continue
		}
		if err := job.Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", job.Label(i), err)
		}
	}
	jobs = slices.Clone(jobs)
	slices.SortStableFunc(jobs, func(a, b *Job) int { return cmp.Compare(a.Arrival, b.Arrival) })
	return &Workload{Jobs: jobs, Skipped: map[string]int{}, Notes: map[string]int{}}, nil
}

// Holdout sets a share of the jobs aside. The choice depends only on the share and the
// number of jobs, so that training and scoring agree on it.
func (w *Workload) Holdout(share float64) (training, heldOut *Workload, err error) {
	if !(share > 0 && share < 1) {
		return nil, nil, fmt.Errorf("holdout is %g; it must be above 0 and below 1", share)
	}
	if len(w.Jobs) < 2 {
		return nil, nil, errors.New("holding jobs out needs a workload of at least 2")
	}
	isHeld := make([]bool, len(w.Jobs))
	for i := range min(max(1, int(float64(share*float64(len(w.Jobs)))+0.5)), len(w.Jobs)-1) {
		isHeld[i] = true
	}
	random := rng.New(rng.Key(0, rng.Holdout))
	rng.Shuffle(&random, isHeld)
	training = &Workload{Skipped: w.Skipped, Notes: w.Notes}
	heldOut = &Workload{Skipped: w.Skipped, Notes: w.Notes}
	for i, job := range w.Jobs {
		if isHeld[i] {
			heldOut.Jobs = append(heldOut.Jobs, job)
		} else {
			training.Jobs = append(training.Jobs, job)
		}
	}
	return training, heldOut, nil
}

// Generator makes a built-in workload: a fixed pool of jobs, from which episodes draw.
type Generator struct {
	Name     string
	About    string
	Settings []settings.Setting
	// Version changes whenever the same settings give other jobs.
	Version int
	// Generate is given the size of the cluster that the jobs are for, or 0 if there is none.
	Generate func(values *settings.Values, clusterSize int) (*Workload, error)
}
