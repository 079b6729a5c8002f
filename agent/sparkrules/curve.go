package sparkrules

import (
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/env/spark"
)

const (
	// maxCurvedStages bounds the jobs whose curves are read, since each width visits every stage.
	maxCurvedStages = 128
	// rejoining is the share of a job's executors that are expected to leave it and come back.
	rejoining = 0.15
)

func srptCurve() agent.Baseline {
	return agent.Baseline{
		Name:  "srpt-curve",
		About: "least work left first, each job up to the width at which its parallelism curves stop paying; deepest stage first",
		Params: []agent.Param{
			{Name: "price", About: "what a second of the whole cluster costs, in seconds of a job that is alone", Default: usualCurves.price, Min: 0.01, Max: 20, Log: true},
			{Name: "jobs_power", About: "how fast that price grows with the number of jobs", Default: usualCurves.jobsPower, Min: 0, Max: 2.5},
			{Name: "later", About: "how much the stages that cannot run yet count", Default: usualCurves.later, Min: 0, Max: 2},
			{Name: "stay", About: "the factor on the work of the source's job, which needs no move", Default: usualCurves.stay, Min: 0.001, Max: 2, Log: true},
		},
		New: func(params []float64) agent.Policy {
			return rule(curves{price: params[0], jobsPower: params[1], later: params[2], stay: params[3]}.act)
		},
	}
}

type curves struct {
	price, jobsPower, later, stay float64
	// doubt lengthens each estimate by so many of its deviations.
	doubt float64
	// wary leaves no job unserved, and takes the longest path in one whose tasks do not slow down with width.
	wary bool
}

var usualCurves = curves{price: 0.65, jobsPower: 1.3, later: 0.7, stay: 0.5}

// priceAt is what a second of one executor costs now, in seconds of a job's own time.
func (c curves) priceAt(view *env.View, cluster *spark.View) float64 {
	return c.price * simkit.Pow(float64(len(view.Jobs())), c.jobsPower) / float64(cluster.Executors())
}

func (c curves) act(view *env.View, cluster *spark.View) env.Action {
	action, ok := c.serve(view, func(*env.Job) bool { return true }, cluster.Offered(), 0)
	action.Hold = !ok
	return action
}

// serve is a rules.Throttle's.
func (c curves) serve(view *env.View, admits func(*env.Job) bool, most int, toll float64) (env.Action, bool) {
	cluster := view.Own().(*spark.View)
	price := c.priceAt(view, cluster) + toll
	job, room := firstBelowWidth(cluster, c.stay, func(job *env.Job) float64 {
		if !admits(job) {
			return 0
		}
		width := c.bestWidth(cluster, job, price)
		if held := float64(cluster.Held(job)); c.wary && held >= width && unserved(cluster, job) {
			return held + 1
		}
		return width
	})
	if room == 0 {
		// Every job is as wide as pays. Executors that are on one already may as well stay.
		if source := cluster.Source(); source != nil && cluster.Eligible(source) && admits(source) {
			job = source
		} else if job == nil || view.CanHold() {
			return env.Action{}, false
		}
		room = most
	}
	return cluster.Give(job, c.nextStage(cluster, job), min(room, most)), true
}

func (c curves) nextStage(cluster *spark.View, job *env.Job) int {
	if c.wary {
		// A described state has no curves for finished stages, so an eligible one speaks for the job.
		stage := cluster.FirstRunnable(job)
		_, narrow := cluster.Pace(job, stage, 1)
		if _, wide := cluster.Pace(job, stage, cluster.Executors()); wide == narrow {
			return cluster.First(job, &longestPathFirst)
		}
	}
	return cluster.First(job, &deepestFirst)
}

// bestWidth minimises the job's own time, which is its work over the width, plus the price of
// that work, which others wait for. The work grows with the width.
func (c curves) bestWidth(cluster *spark.View, job *env.Job, price float64) float64 {
	best, leastCost, supply := 1, math.Inf(1), cluster.Supply(job)
	for width := 1; ; width = min(width+1+width/6, cluster.Executors()) {
		joins := float64(rejoining*float64(width)) + float64(max(0, width-supply))
		work := c.workAt(cluster, job, width) + float64(joins*float64(cluster.JoinDelay()))
		cost := work * (1/float64(width) + price)
		if cost < leastCost {
			best, leastCost = width, cost
		}
		// A curve may have bumps, so the search ends only well past a minimum.
		if width == cluster.Executors() || cost > 1.2*leastCost {
			return float64(best)
		}
	}
}

// workAt is the job's unstarted work in microseconds, with so many executors on it.
func (c curves) workAt(cluster *spark.View, job *env.Job, width int) float64 {
	if job.StageCount() > maxCurvedStages {
		return float64(job.WorkLeft())
	}
	total := 0.0
	for i := range job.StageCount() {
		stage := job.Stage(i)
		if stage.Unstarted() == 0 {
			continue
		}
		first, rest := cluster.Pace(job, i, width)
		firsts := min(max(0, width-stage.Running()), stage.Unstarted())
		tasks := float64(float64(firsts)*float64(first)) + float64(float64(stage.Unstarted()-firsts)*float64(rest))
		if !stage.Unblocked() {
			tasks *= c.later
		}
		if c.doubt > 0 && stage.Spread() > 0 {
			tasks *= simkit.Exp(c.doubt * stage.Spread())
		}
		total += float64(tasks * float64(stage.Estimate()))
	}
	return total
}

// deepestFirst takes runnable stages first, then the one with the most stages in a chain after
// it, then the longest tasks. A job then runs short of runnable stages as late as it can.
var deepestFirst = spark.StageOrder{Rank: func(job *env.Job, index int) int64 {
	const estimateBits = 41
	stage := job.Stage(index)
	rank := -(int64(stage.Level())<<estimateBits | min(int64(stage.Estimate()), 1<<estimateBits-1))
	if !stage.Runnable() {
		rank += math.MaxInt64
	}
	return rank
}}
