package sparkrules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
)

// job describes a job of one stage, with some of its tasks running.
func job(tasks, running int, estimate float64) []env.StageDescription {
	return []env.StageDescription{{Tasks: tasks, Unstarted: tasks - running, Running: running, Estimate: &estimate}}
}

func stage(tasks int, estimate float64, parents ...int32) env.StageDescription {
	return env.StageDescription{Tasks: tasks, Unstarted: tasks, Estimate: &estimate, Parents: parents}
}

func give(job, stage, n int) env.Action { return env.Action{Job: job, Stage: stage, Option: n} }

type jobs = [][]env.StageDescription

func TestChoicesByHand(t *testing.T) {
	setup, err := catalog.Spec{Workload: "chain:jobs=1"}.Open()
	require.NoError(t, err)
	// Stage 3 is final. Its parent 0 waits for 2, which is not the runnable stage of lowest index.
	diamond := []env.StageDescription{stage(5, 9, 2), stage(5, 4), stage(5, 1), stage(5, 1, 0, 1)}
	// Stage 1 is eligible and heavy, but not runnable.
	early := []env.StageDescription{job(2, 2, 1)[0], stage(5, 100, 0), stage(3, 1)}
	unlocked := []env.StageDescription{stage(5, 1), stage(5, 1)}
	unlocked[0].Facts = env.Facts{"runnable_order": 1}
	// Its tasks take ten times as long with 11 executors as with 8.
	crowded := job(900, 0, 9)
	crowded[0].Facts = env.Facts{"rest_at_8": 1, "rest_at_11": 10}
	full := job(900, 8, 9)
	full[0].Facts = crowded[0].Facts
	deep := []env.StageDescription{stage(50, 9), stage(5, 1), stage(5, 1, 1)}
	unsure := job(30, 0, 0.1)
	unsure[0].Spread = 3
	behind := func(parent float64) []env.StageDescription {
		return []env.StageDescription{job(1, 1, parent)[0], stage(5, 9, 0)}
	}
	promised := []env.StageDescription{stage(1, 100), stage(5, 9, 0)}
	promised[0].Facts = env.Facts{"promised": 1}
	deserted := []env.StageDescription{job(15, 15, 1)[0], stage(1, 1)}
	common, fromFirst := env.Facts{"offered": 30}, env.Facts{"offered": 4, "source_job": 0}
	for _, c := range []struct {
		policy, why string
		facts       env.Facts
		jobs        jobs
		want        env.Action
	}{
		{"fair", "the first job below its share", common, jobs{job(99, 17, 1), job(99, 3, 1), job(99, 0, 1)}, give(1, 0, 14)},
		{"fair", "no share for a job with no demand", common, jobs{job(2, 2, 1), job(99, 3, 1), job(99, 0, 1)}, give(1, 0, 22)},
		{"fair", "the source keeps its executors", fromFirst, jobs{job(99, 40, 1), job(99, 0, 1)}, give(0, 0, 4)},
		{"fair", "the stage that became runnable first", common, jobs{unlocked}, give(0, 1, 5)},
		{"fifo", "the oldest job, depth first", common, jobs{job(1, 1, 1), diamond, job(1, 0, 1)}, give(1, 2, 5)},
		{"sjf-cp", "the least work, by critical path", common, jobs{job(99, 0, 1), diamond}, give(1, 2, 5)},
		{"sjf-cp", "runnable stages first", common, jobs{early}, give(0, 2, 3)},
		{"weighted-fair", "the job farthest below its share", common, jobs{job(99, 9, 1), job(99, 5, 3)}, give(1, 0, 20)},
		{"weighted-fair", "ties to the oldest", common, jobs{job(99, 5, 1), job(99, 5, 3)}, give(0, 0, 20)},
		{"weighted-fair:alpha=-1", "shares of 38 and 13", common, jobs{job(99, 12, 1), job(99, 5, 3)}, give(0, 0, 26)},
		{"weighted-fair:alpha=-1", "a job of no work", common, jobs{job(99, 0, 1), job(9, 0, 0)}, give(1, 0, 9)},
		{"srpt", "a width of 30 / 2^0.35", common, jobs{job(900, 0, 1), job(500, 4, 1)}, give(1, 0, 20)},
		{"srpt", "the source's work counts less", fromFirst, jobs{job(900, 0, 1), job(500, 4, 1)}, give(0, 0, 4)},
		{"srpt:stay=1", "unless told otherwise", fromFirst, jobs{job(900, 0, 1), job(500, 4, 1)}, give(1, 0, 4)},
		{"srpt-curve", "all that is offered where the curve is flat", common, jobs{job(900, 0, 9)}, give(0, 0, 30)},
		{"srpt-curve", "the width before the curve rises", common, jobs{crowded}, give(0, 0, 8)},
		{"srpt-curve", "no more than that", common, jobs{full}, env.Action{Hold: true}},
		{"srpt-curve", "the deepest stage", common, jobs{deep}, give(0, 1, 5)},
		{"srpt-curve", "few executors for a job that looks tiny", common, jobs{unsure}, give(0, 0, 8)},
		{"srpt-wary", "more if that may be far off", common, jobs{unsure}, give(0, 0, 30)},
		{"srpt-curve", "executors go to wait for a long parent", common, jobs{behind(100), job(900, 0, 9)}, give(0, 1, 5)},
		{"srpt-wary", "they go where they can work", common, jobs{behind(100), job(900, 0, 9)}, give(1, 0, 30)},
		{"srpt-wary", "unless the parent ends soon", common, jobs{behind(1), job(900, 0, 9)}, give(0, 1, 5)},
		{"srpt-wary", "nor behind a long parent that is only promised", common, jobs{promised, job(900, 0, 9)}, give(1, 0, 30)},
		{"srpt-wary", "one executor for a job whose own may all leave", common, jobs{deserted, job(900, 0, 9)}, give(0, 1, 1)},
		{"srpt-wary", "the longest path, not the heaviest", common, jobs{{stage(900, 1), stage(2, 50)}}, give(0, 1, 2)},
		{"srpt-wary", "the critical path where width costs nothing", common, jobs{deep}, give(0, 0, 30)},
		{"srpt:width=4:work_power=0:jobs_power=0", "all to the least over its width", common, jobs{job(99, 9, 1), job(99, 5, 3)}, give(1, 0, 30)},
	} {
		d := &env.Description{CanHold: true, Facts: c.facts}
		for id, stages := range c.jobs {
			d.Jobs = append(d.Jobs, env.JobDescription{ID: id, Stages: stages})
		}
		view, err := setup.Adopt(d)
		require.NoError(t, err, c.why)
		contender, err := catalog.Spec{}.Policy(c.policy)
		require.NoError(t, err)
		assert.Equal(t, c.want, contender.New().Act(view), "%s: %s", c.policy, c.why)
	}
}

func TestBaselinesAllocateNothingOnceWarm(t *testing.T) {
	setup, err := catalog.Spec{Jobs: 10}.Open()
	require.NoError(t, err)
	for name := range strings.FieldsSeq("fair fifo sjf-cp weighted-fair srpt srpt-curve srpt-wary wsw random") {
		contender, err := catalog.Spec{}.Policy(name)
		require.NoError(t, err)
		e, policy := env.New(setup), contender.New()
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			for agent.Begin(e, policy, 1); !e.Over() && err == nil; {
				_, err = e.Step(policy.Act(e.View()))
			}
		}), name)
		require.NoError(t, err)
	}
}

func TestRandomChoosesAsEveryModelsDoes(t *testing.T) {
	setup, err := catalog.Spec{Workload: "layered:jobs=3", Jobs: 5}.Open()
	require.NoError(t, err)
	contender, err := catalog.Spec{}.Policy("random")
	require.NoError(t, err)
	want, err := agent.Play(env.New(setup), agent.Random().New(nil), 1)
	require.NoError(t, err)
	got, err := agent.Play(env.New(setup), contender.New(), 1)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
