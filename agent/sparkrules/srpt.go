package sparkrules

import (
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/env/spark"
)

const (
	// referenceWork is the work, in seconds, at which a job by itself gets the setting width.
	referenceWork = 500
	// maxWidth is beyond any cluster, and keeps a width within an int.
	maxWidth = 1e15
)

func srpt() agent.Baseline {
	return agent.Baseline{
		Name:  "srpt",
		About: "least work left first, each job up to a width that grows with its work and shrinks with the crowd",
		Params: []agent.Param{
			{Name: "width", About: "executors for a job with 500 s of work left, alone in the system", Default: 30, Min: 0.01, Max: 1e5, Log: true},
			{Name: "work_power", About: "how fast the width grows with the work left", Default: 0.45, Min: 0, Max: 1.5},
			{Name: "jobs_power", About: "how fast it shrinks with the number of jobs", Default: 0.35, Min: 0, Max: 1.5},
			{Name: "stay", About: "the factor on the work of the source's job, which needs no move", Default: 0.4, Min: 0.001, Max: 2, Log: true},
		},
		New: func(params []float64) agent.Policy {
			return rule(leastWork{width: params[0], workPower: params[1], jobsPower: params[2], stay: params[3]}.act)
		},
	}
}

type leastWork struct{ width, workPower, jobsPower, stay float64 }

func (l leastWork) act(view *env.View, cluster *spark.View) env.Action {
	scale, source := l.width/simkit.Pow(float64(len(view.Jobs())), l.jobsPower), cluster.Source()
	// The job below its width with the least work, and of the others the one least over it.
	var short, full *env.Job
	room, shortWork, fullness := 0, math.Inf(1), math.Inf(1)
	for _, job := range view.Jobs() {
		work, factor := job.WorkLeft().Seconds(), 1.0
		if job == source {
			factor = l.stay
		}
		if !cluster.Eligible(job) || work*factor >= shortWork {
			continue
		}
		width := min(max(1, math.Ceil(scale*simkit.Pow(work/referenceWork, l.workPower))), maxWidth)
		if held := float64(cluster.Held(job)); held < width {
			short, shortWork, room = job, work*factor, int(width-held)
		} else if ratio := held / width * factor; ratio < fullness {
			full, fullness = job, ratio
		}
	}
	if short == nil {
		short, room = full, cluster.Offered()
	}
	return cluster.Give(short, cluster.MostCritical(short), room)
}
