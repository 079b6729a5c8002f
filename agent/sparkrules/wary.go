package sparkrules

import (
	"math"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/env/spark"
	"github.com/dagym/dagym/workload"
)

// Wary names the baseline that is least often far from the best, on jobs and clusters that it was not tuned for.
const Wary = "srpt-wary"

func srptWary() agent.Baseline {
	curve := srptCurve()
	return agent.Baseline{
		Name:  Wary,
		About: "srpt-curve, but wider where durations are uncertain, and with no executor sent to wait long for a stage's parents",
		Params: slices.Concat(curve.Params, []agent.Param{
			{Name: "doubt", About: "the deviations that are added to an uncertain estimate, for a job that is alone", Default: 1, Min: 0, Max: 4},
			{Name: "patience", About: "for how many moves' time an executor may wait for a stage's parents", Default: 2, Min: 0.1, Max: 1000, Log: true},
		}),
		Suits: hasNoCurves,
		New: func(p []float64) agent.Policy {
			return rule(wary{curves{price: p[0], jobsPower: p[1], later: p[2], stay: p[3], doubt: p[4], wary: true}, p[5]}.act)
		},
	}
}

// hasNoCurves tells the jobs on which the rule is worth comparing. With curves it ties with srpt-curve.
func hasNoCurves(setup *env.Setup) bool {
	return !slices.ContainsFunc(setup.Workload().Jobs, func(job *workload.Job) bool {
		return slices.ContainsFunc(job.Stages, func(stage workload.Stage) bool { return len(stage.Waves) > 1 })
	})
}

// idleShare is the part of a job's time on the whole cluster for which an executor may wait in any
// case. One that leaves a large job may be lost to another's long stage.
const idleShare = 0.05

type wary struct {
	curves
	patience float64
}

func (w wary) act(view *env.View, cluster *spark.View) env.Action {
	// In a crowd, a job that is too wide costs the others more than one that is too narrow costs itself.
	w.doubt /= simkit.Pow(float64(len(view.Jobs())), 0.5)
	startsSoon := func(job *env.Job) bool {
		longest := max(w.patience*float64(cluster.JoinDelay()), idleShare*float64(job.Work())/float64(cluster.Executors()))
		return job.Stage(w.nextStage(cluster, job)).Runnable() || !runsLonger(cluster, job, view.Now(), longest)
	}
	if action, ok := w.serve(view, startsSoon, cluster.Offered(), 0); ok {
		return action
	}
	return w.curves.act(view, cluster)
}

// runsLonger reports whether a stage that runs, or has all its executors promised, may well need more than so many microseconds.
func runsLonger(cluster *spark.View, job *env.Job, now env.Time, time float64) bool {
	for i := range job.StageCount() {
		s := job.Stage(i)
		promised := s.Unstarted() > 0 && cluster.Demand(job, i) <= 0
		if !promised && s.Running() == 0 {
			continue
		}
		left := float64(float64(s.Estimate()) * simkit.Exp(s.Spread()))
		if !promised {
			left -= float64(s.RunningAge(now))
		}
		if left > time {
			return true
		}
	}
	return false
}

// unserved reports whether a job has a task to start, and no executor that will start one. Those
// that it holds may all be promised to other jobs, whose stages would keep them for long.
func unserved(cluster *spark.View, job *env.Job) bool {
	if !job.Stage(cluster.FirstRunnable(job)).Runnable() {
		return false
	}
	for i := range job.StageCount() {
		if s := job.Stage(i); s.Unstarted() > 0 && (s.Running() > 0 || cluster.Demand(job, i) < s.Unstarted()) {
			return false
		}
	}
	return true
}

// longestPathFirst takes runnable stages first, then the one with the longest chain of tasks from it.
var longestPathFirst = spark.StageOrder{Rank: func(job *env.Job, index int) int64 {
	stage := job.Stage(index)
	if stage.Runnable() {
		return -int64(stage.CriticalTime())
	}
	return math.MaxInt64 - int64(stage.CriticalTime())
}}
