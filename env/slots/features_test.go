package slots_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagym/dagym/env"
)

func table(rows int, columns []env.Column) env.Table {
	return env.Table{Data: make([]float32, rows*len(columns)), Stride: len(columns), Width: len(columns)}
}

func assertColumns(t *testing.T, want map[string][]float32, columns []env.Column, rows env.Table) {
	t.Helper()
	for i, column := range columns {
		var got []float32
		for row := range len(rows.Data) / rows.Stride {
			got = append(got, rows.Row(row)[i])
		}
		assert.InDeltaSlice(t, want[column.Name], got, 1e-5, column.Name)
	}
}

func TestFeaturesByHand(t *testing.T) {
	e := trace(t, map[string]string{"slots": "4"}, job(0, stage(2, 3), stage(8, 1, 0)), job(0, stage(3, 2)))
	step(t, e, env.Action{Option: 2}, 0, 2)
	view, columns := e.View(), e.Setup().Model().Columns
	global := table(1, columns.Global)
	rows := env.Rows{Stages: table(3, columns.Stage), Jobs: table(2, columns.Job), Global: global.Data}
	view.OwnFeatures(&rows)
	assertColumns(t, map[string][]float32{
		"ready": {0, 0, 1}, "share": {0.5, 0, 0}, "unstarted_time": {0, 2, 1.5}, "path_time": {7.5, 3, 3.5}, "longest_path": {0, 0, 1},
	}, columns.Stage, rows.Stages)
	assertColumns(t, map[string][]float32{
		"unstarted_time": {2, 1.5}, "unstarted_excess": {1. / 3, 0}, "least_unstarted": {0, 1}, "ready_waves": {0, 0.75},
	}, columns.Job, rows.Jobs)
	assertColumns(t, map[string][]float32{
		"free": {2}, "free_share": {0.5}, "ready_jobs": {1}, "ready_waves": {0.75}, "unstarted_time": {3.5}, "running_length": {3},
		"least_unstarted_time": {1.5}, "shortest_task": {2}, "coming_waves": {2}, "stage_delay": {0},
	}, columns.Global, global)

	c, options := view.Candidates()[0], table(3, columns.Option)
	view.OptionFeatures(c, view.OptionIDs(c), options)
	assertColumns(t, map[string][]float32{
		"share": {0.25, 0.5, 0.75}, "added": {1, 2, 3}, "job_share": {0.25, 0.5, 0.75}, "is_largest": {0, 0, 1}, "is_smallest": {1, 0, 0},
		"left_free": {1, 0, 0}, "left_free_share": {0.25, 0, 0}, "beyond_free": {0, 0, 0.25}, "stage_time": {6, 4, 2}, "task_length": {2, 2, 2},
	}, columns.Option, options)
}
