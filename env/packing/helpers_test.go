package packing

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/settings"
	"github.com/dagym/dagym/workload"
)

// Open plays jobs as a trace, on the cluster file's hosts if its text is not empty.
func Open(set map[string]string, clusterFile string, jobs ...*workload.Job) (*env.Setup, error) {
	model, given := Model(), map[string]string{}
	for key, value := range set {
		given[key] = value
	}
	if clusterFile != "" {
		given["cluster"] = "hosts.json"
	}
	values, err := settings.Resolve(model.AllSettings(), given)
	if err != nil {
		return nil, err
	}
	values.Attach("cluster", []byte(clusterFile))
	c, err := model.Configure(values)
	if err != nil {
		return nil, err
	}
	w, err := workload.New(jobs)
	if err != nil {
		return nil, err
	}
	return env.NewSetup(model, c, values, w)
}

// LastLaunch is the time, job, stage, task and host of this instant's latest placement.
func LastLaunch(view *env.View) (launch [5]int64, ok bool) {
	s := view.Own().(*View).sim
	if s.last == (task{}) {
		return launch, false
	}
	id := s.core.AtSlot(int(s.last.slot)).ID()
	return [5]int64{int64(view.Now()), int64(id), int64(s.last.stage), int64(s.last.index), int64(s.last.host)}, true
}

// Split is deal, for the vectors.
func Split(all chunks, tasks int) []chunks {
	inputs := make([]chunks, tasks)
	deal(all, inputs)
	return inputs
}

// NewStage makes a stage from a demand in whole units.
func NewStage(tasks int, seconds float64, demand [4]float64, inputs ...[][]int32) workload.Stage {
	needs := &workload.Needs{Priority: 1, Inputs: inputs}
	for r, units := range demand {
		needs.Demand[r] = int64(units * perUnit)
	}
	return workload.Stage{Tasks: tasks, Duration: workload.Round(seconds), Needs: needs}
}

// NewJob makes a job that arrives at time 0.
func NewJob(stages ...workload.Stage) *workload.Job { return &workload.Job{Stages: stages} }

// Start begins an episode of Open's setup.
func Start(t *testing.T, set map[string]string, clusterFile string, jobs ...*workload.Job) *env.Env {
	t.Helper()
	setup, err := Open(set, clusterFile, jobs...)
	require.NoError(t, err)
	e := env.New(setup)
	e.Trace(true)
	e.Reset(0)
	return e
}

// SetFree leaves a host with the given whole units free.
func SetFree(view *env.View, host int, free [4]float64) {
	s := view.Own().(*View).sim
	taken := s.free[host]
	taken.add((*amounts)(&NewStage(1, 1, free).Needs.Demand), -1)
	s.change(host, &taken, -1)
	s.states[host].fresh = false
}
