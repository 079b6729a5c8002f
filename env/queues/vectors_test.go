package queues_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/file/text"
	"github.com/dagym/dagym/workload"
)

// The vectors of fifo, stf, tail and srjf-rounds with all jobs at time 0 were recorded from
// dmwu/TailLatency_scripts. The others follow from the rules.
type vector struct {
	Name    string
	Workers int
	Jobs    []struct {
		Arrival   env.Time `json:"arrival_us"`
		Duration  env.Time `json:"duration_us"`
		Tasks     int
		Probes    []int32
		Placement []int32
	}
	Runs []struct {
		Policy string
		Finish []env.Time `json:"finish_us"`
		Span   []env.Time `json:"span_us"`
	}
}

func job(arrival env.Time, tasks int, duration env.Time, probes ...int32) *workload.Job {
	return &workload.Job{Arrival: arrival, Probes: probes, Stages: []workload.Stage{{Tasks: tasks, Duration: duration}}}
}

func traceSpec(t require.TestingT, workers int, jobs ...*workload.Job) catalog.Spec {
	w, err := workload.New(jobs)
	require.NoError(t, err)
	return catalog.Spec{Env: "queues", Scenario: "trace", Inline: w, Set: map[string]string{"workers": strconv.Itoa(workers)}}
}

func open(t require.TestingT, spec catalog.Spec, policy string) (*env.Env, agent.Policy) {
	setup, err := spec.Open()
	require.NoError(t, err)
	contender, err := spec.Policy(policy)
	require.NoError(t, err)
	return env.New(setup), contender.New()
}

// play returns the result of an episode, and the workers of each job's tasks in rising order.
func play(t require.TestingT, spec catalog.Spec, policy string, seed uint64) (env.Result, [][]int32) {
	e, p := open(t, spec, policy)
	e.Trace(true)
	result, err := agent.Play(e, p, seed)
	require.NoError(t, err)
	placements := make([][]int32, len(result.Jobs))
	for _, span := range e.Spans() {
		placements[span.Job] = append(placements[span.Job], span.Machine)
	}
	for _, workers := range placements {
		slices.Sort(workers)
	}
	return result, placements
}

func TestVectors(t *testing.T) {
	file, err := text.Open("testdata/vectors.json.gz")
	require.NoError(t, err)
	var all struct{ Cases []vector }
	require.NoError(t, json.NewDecoder(file).Decode(&all))
	require.NoError(t, file.Close())
	require.NotEmpty(t, all.Cases)
	for _, c := range all.Cases {
		t.Run(c.Name, c.check)
	}
}

func (c vector) check(t *testing.T) {
	var jobs []*workload.Job
	for _, j := range c.Jobs {
		jobs = append(jobs, job(j.Arrival, j.Tasks, j.Duration, j.Probes...))
	}
	spec := traceSpec(t, c.Workers, jobs...)
	_, placements := play(t, spec, "fifo", 0)
	for id, j := range c.Jobs {
		require.ElementsMatch(t, j.Placement, placements[id], "job %d", id)
	}
	for _, run := range c.Runs {
		var outcomes []env.Outcome
		if run.Policy == "srjf-rounds" {
			outcomes = srjfRounds(c.Workers, jobs, placements)
		} else {
			result, _ := play(t, spec, run.Policy, 0)
			outcomes = result.Jobs
		}
		require.Len(t, outcomes, len(run.Finish))
		for id, o := range outcomes {
			require.Equal(t, run.Finish[id], o.Finish, "%s, job %d", run.Policy, id)
			require.Equal(t, run.Span[id], o.Finish-o.Start, "%s, job %d", run.Policy, id)
		}
	}
}

// srjfRounds schedules a batch as the original scripts do. Workers take turns by round and not
// by time, so it is not causal and cannot be a policy.
func srjfRounds(workers int, jobs []*workload.Job, placements [][]int32) []env.Outcome {
	queues, clocks := make([][]int, workers), make([]env.Time, workers)
	work, outcomes, left := make([]env.Time, len(jobs)), make([]env.Outcome, len(jobs)), 0
	for id, j := range jobs {
		work[id], outcomes[id].Start, left = j.Work(), workload.Never, left+len(placements[id])
		for _, worker := range placements[id] {
			queues[worker] = append(queues[worker], id)
		}
	}
	snapshots := map[env.Time][]env.Time{0: slices.Clone(work)}
	times := []env.Time{0}
	for left > 0 {
		for worker, queue := range queues {
			if len(queue) == 0 {
				continue
			}
			now := clocks[worker]
			at, found := slices.BinarySearch(times, now)
			seen := snapshots[now]
			if !found {
				seen, times = snapshots[times[at-1]], slices.Insert(times, at, now)
			}
			id := slices.MinFunc(queue, func(a, b int) int { return int(seen[a] - seen[b]) })
			position, duration := slices.Index(queue, id), jobs[id].Stages[0].Duration
			queues[worker], left = slices.Delete(queue, position, position+1), left-1
			work[id] -= duration
			snapshots[now], clocks[worker] = slices.Clone(work), now+duration
			outcomes[id].Start, outcomes[id].Finish = min(outcomes[id].Start, now), max(outcomes[id].Finish, now+duration)
		}
	}
	return outcomes
}
