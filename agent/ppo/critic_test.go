package ppo

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
)

// With λ = 1, a job's target is just what it went on to cost.
func TestTheCriticLearnsWhatJobsWillCost(t *testing.T) {
	spec := catalog.Spec{Env: "slots", Workload: "chain:stages=1:tasks=1", Scenario: "batch", Jobs: 10, Set: map[string]string{"slots": "3"}}
	c, err := NewConfig(spec)
	require.NoError(t, err)
	c.Dir, c.Steps, c.Teacher = t.TempDir(), 1000, NoTeacher
	o := &c.Options
	o.Width, o.Hold, o.Varied, o.Minibatch, o.LearningRate, o.Trace = 16, false, 0, 128, 0.01, 1e9
	r := &runner{Config: c}
	require.NoError(t, r.prepare(t.Context()))

	var miss, total float64
	for range 20 {
		require.NoError(t, r.learner.improve(t.Context(), 0, 1, new(Progress)))
	}
	for _, ep := range r.learner.episodes {
		for _, job := range ep.presences {
			miss, total = miss+math.Abs(float64(job.value-job.target)), total+float64(job.target)
		}
	}
	require.Less(t, miss/total, 0.2)
}
