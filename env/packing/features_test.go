package packing

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/workload"
)

// requireRow checks the last columns of an observed row, in plain units.
func requireRow(t *testing.T, columns []env.Column, row []float32, want map[string]float64) {
	t.Helper()
	got := map[string]float64{}
	for i, column := range columns {
		got[column.Name] = float64(row[len(row)-len(columns)+i])
		if column.Unit == env.Count || column.Unit == env.Seconds {
			got[column.Name] = math.Expm1(got[column.Name])
		}
	}
	require.InDeltaMapValues(t, want, got, 1e-3)
}

func TestFeaturesByName(t *testing.T) {
	on0 := chunks{{0}}
	e := Start(t, twoRacks, "", NewJob(NewStage(3, 4, [4]float64{6144, 6, 32, 8}, on0, chunks{{0}, {3}}, on0)))
	step(t, e, env.Action{Option: 0})
	observer, view, own := features.NewObserver(Model(), workload.Second), e.View(), Model().Columns
	var obs features.Observation
	observer.Observe(view, &obs)
	requireRow(t, own.Stage, obs.Stages, map[string]float64{
		"memory_demand": .25, "cpu_demand": .5, "disk_demand": .125, "network_demand": .0625, "dominant_demand": .5,
		"tasks_unstarted": 2, "hosts_wanted": 1, "volume": 6, "priority": 1, "chunks_per_task": 1.5,
		"fit_share": 1, "fits_local": 1, "wait": 0, "nearest_read": 0,
	})
	requireRow(t, own.Job, obs.Jobs, map[string]float64{
		"memory_share": .25 / 6, "cpu_share": .5 / 6, "disk_share": .125 / 6, "network_share": 0,
		"hosts_held": .5, "volume": 6, "unstarted_volume": 4, "queue_used": .25/6 - 1, "queue_room": 1 - .25/6,
	})
	requireRow(t, own.Global, obs.Global, map[string]float64{
		"memory_used": .25 / 6, "cpu_used": .5 / 6, "disk_used": .125 / 6, "network_used": 0,
		"ready_tasks_per_host": 2.0 / 6, "backlog": 4.0 / 6, "demand_entropy": 0, "open_share": 1,
	})
	requireRow(t, own.Option, observer.Options(view, view.Candidates()[0], []int32{1}, nil), map[string]float64{
		"memory_free": 1, "cpu_free": 1, "disk_free": 1, "network_free": 1,
		"memory_after": .75, "cpu_after": .5, "disk_after": .875, "network_after": .9375, "least_after": .5,
		"any": 0, "local": 0, "remote": 1, "in_rack": 0, "read_ratio": 11.0 / 4, "read_time": 11,
		"dot": .9 * .875, "cos": .9, "entropy": 0, "source_disk_free": .875, "source_network_free": 1, "default": 1, "nearest": 0,
	})
}

func TestAdoptedStateIsObservedAlike(t *testing.T) {
	for seed := range uint64(20) {
		setup := RandomSetup(t, seed)
		e, policy, observer := env.New(setup), agent.Random().New(nil), features.NewObserver(Model(), workload.Second)
		agent.Begin(e, policy, seed)
		for n := 0; !e.Over(); n++ {
			if view := e.View(); n%23 == 3 {
				text, err := json.Marshal(view.Describe())
				require.NoError(t, err)
				var described env.Description
				require.NoError(t, json.Unmarshal(text, &described))
				adopted, err := setup.Adopt(&described)
				require.NoError(t, err)
				var want, got features.Observation
				observer.Observe(view, &want)
				observer.Observe(adopted, &got)
				require.Equal(t, want, got)
				for i, c := range view.Candidates() {
					ids := view.OptionIDs(c)
					require.Equal(t, observer.Options(view, c, ids, nil), observer.Options(adopted, adopted.Candidates()[i], ids, nil))
				}
			}
			step(t, e, policy.Act(e.View()))
		}
	}
}

func TestBadDescriptions(t *testing.T) {
	e := Start(t, twoRacks, "", NewJob(NewStage(1, 1, small, chunks{{0}})))
	for want, spoil := range map[string]func(*env.Description){
		"free_cpu has 0 values for 6 hosts": func(d *env.Description) { delete(d.Lists, "free_cpu") },
		"free_disk of host 2 is 999":        func(d *env.Description) { d.Lists["free_disk"][2] = 999 },
		"unknown host 6":                    func(d *env.Description) { d.Lists["replica_host"][0] = 6 },
		"with an unstarted task 1":          func(d *env.Description) { d.Lists["replica_task"][0] = 1 },
		"last_host is -1":                   func(d *env.Description) { d.Facts["last_host"] = -1 },
		"stage 0: cpu: NaN":                 func(d *env.Description) { d.Jobs[0].Stages[0].Facts["cpu"] = math.NaN() },
	} {
		d := e.View().Describe()
		spoil(d)
		_, err := e.Setup().Adopt(d)
		require.ErrorContains(t, err, want)
	}
}
