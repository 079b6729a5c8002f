package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent/rules"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

func TestEachRulePrefersItsOwnJob(t *testing.T) {
	w, err := workload.Read(strings.NewReader(`{"format": "dagym.workload/1", "jobs": [
		{"name": "wsw", "weight": 9, "stages": [{"tasks": 1, "duration": 1}]},
		{"name": "edf", "deadline": 20, "stages": [{"tasks": 1, "duration": 10}]},
		{"name": "least-slack", "deadline": 101, "stages": [{"tasks": 1, "duration": 100}]},
		{"name": "atc", "deadline": 30, "weight": 4, "stages": [{"tasks": 1, "duration": 10}]}]}`))
	require.NoError(t, err)
	setup, err := catalog.Spec{Env: "spark", Inline: w, Scenario: "trace", Set: map[string]string{"executors": "1", "objective": "tardiness"}}.Open()
	require.NoError(t, err)
	e := env.New(setup)
	e.Reset(0)
	for _, baseline := range rules.ForObjectives(rules.DefaultOption) {
		params, err := baseline.Values(nil)
		require.NoError(t, err)
		assert.True(t, baseline.Suits(setup))
		assert.Equal(t, baseline.Name, e.View().Job(baseline.New(params).Act(e.View()).Job).Name())
	}
}
