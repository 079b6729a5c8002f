package env_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
)

func TestAdoptTakesRealStates(t *testing.T) {
	setup, err := catalog.Spec{Env: "slots", Inline: parse(t, run("a", 0, 7)+`,{"stages": [{"tasks": 1, "duration": 1}]}`)}.Open()
	require.NoError(t, err)
	type stages = []env.StageDescription
	d := &env.Description{Time: 5, Jobs: []env.JobDescription{
		{ID: 1, Name: "between two adaptive stages", Stages: stages{{Tasks: 4}}},
		{ID: 2, Name: "after a fetch failure", Stages: stages{
			{Tasks: 4, Unstarted: 1}, {Tasks: 4, Parents: []int32{0}}, {Tasks: 4, Unstarted: 2, Running: 1, Parents: []int32{1}},
		}},
		{ID: 3, Name: "speculating", Stages: stages{{Tasks: 2, Running: 3}}},
		{ID: math.MaxInt32, Template: "q", Stages: stages{{Tasks: 1, Unstarted: 1}, {Parents: []int32{0}}, {Tasks: 1, Unstarted: 1, Parents: []int32{1}}}},
	}}
	view, err := setup.Adopt(d)
	require.NoError(t, err)
	assert.Nil(t, view.Job(1))
	assert.False(t, view.Job(2).Stage(2).Unblocked())
	assert.Equal(t, 3, view.Job(3).Running())
	last := view.Job(math.MaxInt32)
	assert.False(t, last.Stage(2).Unblocked(), "an empty stage passes its parents on")
	assert.Equal(t, 7*second, last.Stage(0).Estimate(), "its template's")
	assert.Equal(t, 4*second, last.Stage(2).Estimate(), "the mean task")
	var obs features.Observation
	features.NewObserver(setup.Model(), setup.TimeScale()).Observe(view, &obs)
	assert.Equal(t, []int32{0, 3}, obs.Candidates)

	d.Jobs = d.Jobs[:1]
	_, err = setup.Adopt(d)
	require.ErrorIs(t, err, env.ErrNoChoice)
}
