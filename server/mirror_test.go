package server

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/numeric/rng"
)

// mirror plays locally what a server is asked to, and checks the replies.
type mirror struct {
	t        require.TestingT
	envs     []*env.Env
	observer *features.Observer
	options  bool
}

func newMirror(t require.TestingT, setup *env.Setup, n int, seed uint64) *mirror {
	m := &mirror{t: t, observer: features.NewObserver(setup.Model(), setup.TimeScale())}
	for i := range n {
		m.envs = append(m.envs, env.New(setup))
		m.envs[i].Reset(seed + uint64(i))
	}
	return m
}

// live lists the environments with a decision, last first, so that order is tested too.
func (m *mirror) live() (indices []int) {
	for i, e := range slices.Backward(m.envs) {
		if !e.Over() {
			indices = append(indices, i)
		}
	}
	return indices
}

// step takes random actions, here and on the server.
func (m *mirror) step(c client, indices []int, random *rng.Rand) {
	var actions [][2]int
	var steps []env.Step
	for _, i := range indices {
		view := m.envs[i].View()
		candidate := random.IntN(len(view.Candidates()))
		option := random.IntN(view.Candidates()[candidate].Options)
		action, err := view.Choose(candidate, option)
		require.NoError(m.t, err)
		if view.CanHold() && random.IntN(5) == 0 {
			action, candidate = env.Action{Hold: true}, -1
		}
		step, err := m.envs[i].Step(action)
		require.NoError(m.t, err)
		actions, steps = append(actions, [2]int{candidate, option}), append(steps, step)
	}
	a := c.call("step", object{"envs": indices, "actions": actions})
	m.checkObservation(a, indices)
	for k, step := range steps {
		require.Equal(m.t,
			[]any{step.Reward, step.Elapsed.Seconds(), append([]int{}, step.Finished...), step.Terminated, step.Truncated, false},
			[]any{a.Reward[k], a.Elapsed[k], a.Finished[k], a.Terminated[k], a.Truncated[k], a.Repaired[k]})
		if e := m.envs[indices[k]]; e.Over() {
			require.Equal(m.t, []float64{e.Result().Cost, e.Result().MeanJCT()}, []float64{a.Scores[0].Cost, a.Scores[0].MeanJCT})
			a.Scores = a.Scores[1:]
		}
	}
	require.Empty(m.t, a.Scores)
}

// The orders of the protocol page.
var (
	floatKeys = []string{"stage_features", "job_features", "global_features", "option_features"}
	intKeys   = []string{
		"edges", "stage_job", "stage_ids", "stage_level", "job_ids", "candidates", "option_count", "default_option", "can_hold",
		"stage_offsets", "edge_offsets", "job_offsets", "candidate_offsets", "option_ids", "option_offsets",
	}
)

func (m *mirror) checkObservation(a answer, indices []int) {
	for k, i := range indices {
		require.Equal(m.t, m.envs[i].View().Now().Seconds(), a.Time[k])
	}
	floats, ints := m.join(indices)
	if sizes, packed := a.Observation["sizes"].([]any); packed {
		require.Equal(m.t, inOrder(floats, floatKeys), numbers[float32](m.t, a.Observation["floats"]))
		require.Equal(m.t, inOrder(ints, intKeys), numbers[int32](m.t, a.Observation["ints"]))
		for k, size := range []int{
			len(indices), len(ints["stage_ids"]), len(ints["edges"]) / 2, len(ints["job_ids"]), len(ints["candidates"]), len(ints["option_ids"]),
		} {
			require.EqualValues(m.t, size, sizes[k])
		}
		return
	}
	require.Len(m.t, a.Observation, len(floats)+len(ints))
	for key, want := range floats {
		require.Equal(m.t, append([]float32{}, want...), numbers[float32](m.t, a.Observation[key]), key)
	}
	for k, bit := range a.Observation["can_hold"].(map[string]any)["data"].([]byte) {
		require.EqualValues(m.t, ints["can_hold"][k], bit)
	}
	maps.DeleteFunc(ints, func(key string, _ []int32) bool { return key == "can_hold" })
	for key, want := range ints {
		require.Equal(m.t, append([]int32{}, want...), numbers[int32](m.t, a.Observation[key]), key)
	}
}

func inOrder[T any](tensors map[string][]T, keys []string) (all []T) {
	for _, key := range keys {
		all = append(all, tensors[key]...)
	}
	return all
}

func (m *mirror) join(indices []int) (floats map[string][]float32, ints map[string][]int32) {
	floats, ints = map[string][]float32{}, map[string][]int32{}
	addFloats := func(key string, values []float32) { floats[key] = append(floats[key], values...) }
	add := func(key string, shift int, values ...int32) {
		ints[key] = slices.Grow(ints[key], 0)
		for _, value := range values {
			ints[key] = append(ints[key], value+int32(shift))
		}
	}
	mark := func() {
		for key, counted := range map[string]string{
			"stage_offsets": "stage_ids", "edge_offsets": "edges", "job_offsets": "job_ids", "candidate_offsets": "candidates",
		} {
			add(key, len(ints[counted]), 0)
		}
	}
	if mark(); m.options {
		add("option_offsets", 0, 0)
		add("option_ids", 0)
		addFloats("option_features", nil)
	}
	var children []int32
	for _, i := range indices {
		var obs features.Observation
		view, stages := m.envs[i].View(), len(ints["stage_ids"])
		m.observer.Observe(view, &obs)
		addFloats("stage_features", obs.Stages)
		addFloats("job_features", obs.Jobs)
		addFloats("global_features", obs.Global)
		add("edges", stages, obs.Parents...)
		for _, child := range obs.Children {
			children = append(children, child+int32(stages))
		}
		add("stage_job", len(ints["job_ids"]), obs.StageJob...)
		add("stage_ids", 0, obs.StageIDs...)
		add("stage_level", 0, obs.Levels...)
		add("job_ids", 0, obs.JobIDs...)
		add("candidates", stages, obs.Candidates...)
		add("option_count", 0, obs.OptionCounts...)
		add("default_option", 0, obs.DefaultOptions...)
		add("can_hold", 0, int32(env.Bit(obs.CanHold)))
		mark()
		for _, c := range view.Candidates() {
			if m.options {
				add("option_ids", 0, view.OptionIDs(c)...)
				addFloats("option_features", m.observer.Options(view, c, view.OptionIDs(c), nil))
				add("option_offsets", len(ints["option_ids"]), 0)
			}
		}
	}
	add("edges", 0, children...)
	return floats, ints
}
