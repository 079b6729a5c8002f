package workload

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestHoldoutOfAPoolDependsOnEachJobAlone(t *testing.T) {
	w := arriving(t, make([]Time, 400)...)
	training, heldOut, err := w.Holdout(0.3)
	require.NoError(t, err)
	assert.InDelta(t, 120, len(heldOut.Jobs), 30)
	assert.ElementsMatch(t, names(w), slices.Concat(names(training), names(heldOut)))
	assert.Equal(t, training.Jobs, heldOut.Past)
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(w.Jobs)-1).Draw(t, "dropped")
		_, again, err := (&Workload{Jobs: slices.Delete(slices.Clone(w.Jobs), at, at+1)}).Holdout(0.3)
		require.NoError(t, err)
		require.Equal(t, slices.DeleteFunc(slices.Clone(heldOut.Jobs), func(job *Job) bool { return job == w.Jobs[at] }), again.Jobs)
	})
}

func TestHoldoutLeavesNoSideEmpty(t *testing.T) {
	w := arriving(t, make([]Time, 10)...)
	for share, held := range map[float64]int{0.0001: 1, 0.9999: 9} {
		_, heldOut, err := w.Holdout(share)
		require.NoError(t, err)
		assert.Len(t, heldOut.Jobs, held)
	}
	_, _, err := w.Holdout(1)
	assert.ErrorContains(t, err, "above 0 and below 1")
	_, _, err = arriving(t, 0).Holdout(0.5)
	assert.ErrorContains(t, err, "at least 2")
}

func TestHoldoutOfATraceIsItsEnd(t *testing.T) {
	training, heldOut, err := arriving(t, 0, 1, 2, 3, 4, 5, 6, 6, 8, 9).Holdout(0.3)
	require.NoError(t, err)
	assert.Equal(t, []string{"6", "7", "8", "9"}, names(heldOut), "jobs of one instant stay together")
	assert.InDelta(t, 5e-6, training.Digest().Until, 0)
}

func TestDigestRecognisesJobs(t *testing.T) {
	for _, jobs := range []int{40, 20_000} {
		w := arriving(t, make([]Time, jobs)...)
		training, heldOut, err := w.Holdout(0.3)
		require.NoError(t, err)
		seen, checked := training.Digest().Overlap(heldOut)
		assert.Zero(t, seen)
		assert.GreaterOrEqual(t, checked, min(len(heldOut.Jobs), 100))
		seen, checked = w.Digest().Overlap(heldOut)
		assert.Equal(t, checked, seen)
		assert.Positive(t, seen)
		assert.Equal(t, w.Digest().Sketch, training.Digest().Merge(heldOut.Digest()).Sketch)
		assert.NotEqual(t, w.Digest().Hash, training.Digest().Hash)
	}
}
