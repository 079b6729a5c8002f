package spark_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/env/spark"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/workload"
)

type set = map[string]string

var (
	hold      = env.Action{Hold: true}
	baselines = []string{"fair", "fifo", "sjf-cp", "weighted-fair", "weighted-fair:alpha=-1", "srpt", "srpt-curve", "random"}
)

func give(job, stage, n int) env.Action { return env.Action{Job: job, Stage: stage, Option: n} }

func own(view *env.View) *spark.View { return view.Own().(*spark.View) }

func open(t testing.TB, spec catalog.Spec) *env.Env {
	t.Helper()
	setup, err := spec.Open()
	require.NoError(t, err)
	return env.New(setup)
}

// begin starts the trace of some jobs, given as JSON, with tracing on.
func begin(t testing.TB, settings set, jobs string) *env.Env {
	t.Helper()
	w, err := workload.Read(strings.NewReader(`{"format": "dagym.workload/1", "jobs": [` + jobs + `]}`))
	require.NoError(t, err)
	e := open(t, catalog.Spec{Inline: w, Scenario: "trace", Set: settings})
	e.Trace(true)
	e.Reset(0)
	return e
}

func take(t testing.TB, e *env.Env, actions ...env.Action) {
	t.Helper()
	for _, action := range actions {
		_, err := e.Step(action)
		require.NoError(t, err)
	}
}

func policy(t testing.TB, name string) agent.Policy {
	t.Helper()
	contender, err := catalog.Spec{}.Policy(name)
	require.NoError(t, err)
	return contender.New()
}

func play(t testing.TB, e *env.Env, name string, seed uint64) env.Result {
	t.Helper()
	result, err := agent.Play(e, policy(t, name), seed)
	require.NoError(t, err)
	return result
}

// taskSeconds lists the lengths of the tasks so far, in order of start.
func taskSeconds(e *env.Env) (lengths []float64) {
	for _, span := range e.Spans() {
		if !span.Moving {
			lengths = append(lengths, (span.End - span.Start).Seconds())
		}
	}
	return lengths
}

// sight is all that a scheduler sees and, but for chance, would do at a decision.
type sight struct {
	Observation features.Observation
	Options     [][]float32
	Choices     []env.Action
}

func look(t testing.TB, view *env.View) (s sight) {
	t.Helper()
	observer := features.NewObserver(view.Model(), workload.Second)
	observer.Observe(view, &s.Observation)
	for _, c := range view.Candidates() {
		s.Options = append(s.Options, observer.Options(view, c, view.OptionIDs(c), nil))
	}
	for _, name := range baselines {
		s.Choices = append(s.Choices, policy(t, name).Act(view))
	}
	return s
}

// tangled makes jobs with stages in no topological order, several final stages, tasks of no
// duration, and every way to give durations.
func tangled(t testing.TB, seed uint64, jobs, maxStages int) *workload.Workload {
	t.Helper()
	random := simkit.NewRand(seed)
	samples := func(n int) (list []env.Time) {
		for range n {
			list = append(list, env.Time(random.IntN(4))*workload.Second/2)
		}
		return list
	}
	list := make([]*workload.Job, jobs)
	for i := range list {
		stages := make([]workload.Stage, 1+random.IntN(maxStages))
		order := make([]int32, len(stages))
		for k := range order {
			order[k] = int32(k)
		}
		simkit.Shuffle(&random, order)
		for k, index := range order {
			stage := &stages[index]
			stage.Tasks = 1 + random.IntN(1+random.IntN(12))
			for range min(k, random.IntN(3)) {
				stage.Parents = append(stage.Parents, order[random.IntN(k)])
			}
			switch random.IntN(3) {
			case 0:
				stage.Duration = samples(1)[0]
			case 1:
				stage.Durations = samples(stage.Tasks)
			default:
				stage.Waves = []workload.Wave{
					{Executors: 2, Fresh: samples(1), First: samples(random.IntN(2)), Rest: samples(random.IntN(3))},
					{Executors: 5, Fresh: samples(random.IntN(2)), First: samples(2), Rest: samples(random.IntN(3))},
				}
			}
		}
		list[i] = &workload.Job{Stages: stages}
	}
	w, err := workload.New(list)
	require.NoError(t, err)
	return w
}
