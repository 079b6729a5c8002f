package features

import (
	"math"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

func (o *Observer) jobRow(obs *Observation, row int) *[sharedJobColumns]float32 {
	return (*[sharedJobColumns]float32)(obs.Jobs[row*len(o.columns.Job):])
}

// setJob fills the columns that follow from the job alone.
func (o *Observer) setJob(obs *Observation, job *env.Job, row, candidates int, criticalTime env.Time) {
	y := o.jobRow(obs, row)
	y[jobWorkLeft] = seconds(job.WorkLeft())
	y[jobWork] = seconds(job.Work())
	y[jobStagesLeft] = float32(job.StagesLeft())
	y[jobTasksRunning] = float32(job.Running())
	y[jobCriticalTime] = seconds(criticalTime)
	y[jobCandidates] = float32(candidates)
	y[jobEvidence] = float32(job.Evidence())
	y[jobAlone] = seconds(job.Alone())
	y[jobClusterShare] = y[jobTasksRunning] * o.perMachine
	y[jobWeight], y[jobWeightedWork] = 1, y[jobWorkLeft]
	if weight := job.Weight(); weight != 1 {
		y[jobWeight] = float32(weight)
		y[jobWeightedWork] = y[jobWorkLeft] / max(y[jobWeight], leastWeight)
	}
	obs.JobIDs[row] = int32(job.ID())
}

// leastWeight keeps the weighted work of a job that counts for nothing finite.
const leastWeight = 1e-6

// compareJobs fills the columns that depend on the clock or on other jobs, and the cluster's.
func (o *Observer) compareJobs(view *env.View, obs *Observation) {
	jobs, now, u := view.Jobs(), view.Now(), obs.Global
	u[globalJobs], u[globalCandidates] = float32(len(jobs)), float32(len(view.Candidates()))
	u[globalRecentLoad], u[globalClusterSize] = float32(view.RecentLoad()), float32(view.Size())
	if len(jobs) == 0 {
		return
	}
	// fills turns seconds of work into the time for which they fill the cluster.
	fills := float32(view.Footprint(workload.Second))
	perOldest := 1 / o.divisor(seconds(now-jobs[0].Arrival()))
	running, weighted, deadlines := 0, false, false
	o.byWork.keys = simkit.Sized(o.byWork.keys, len(jobs))
	for row, job := range jobs {
		y := o.jobRow(obs, row)
		age, filled := seconds(now-job.Arrival()), y[jobWorkLeft]*fills
		y[jobAge], y[jobAgeShare], y[jobStretch] = age, age*perOldest, age/o.divisor(y[jobAlone])
		y[jobTimeLeft], y[jobWidth] = greater(filled, y[jobCriticalTime]), filled/o.divisor(y[jobCriticalTime])
		o.byWork.keys[row] = int64(job.WorkLeft())
		running += job.Running()
		weighted, deadlines = weighted || y[jobWeight] != 1, deadlines || job.Deadline() != workload.Never
	}
	u[globalTasksRunning], u[globalBusyShare] = float32(running), float32(running)*o.perMachine
	u[globalWorkLeft] = o.rankJobs(obs, weighted)
	u[globalDrainTime] = u[globalWorkLeft] * fills
	if deadlines {
		u[globalLateShare] = float32(o.setDeadlines(view, obs)) / float32(len(jobs))
	}
}

// rankJobs orders the jobs by work left and by weighted work, and returns the total work left.
func (o *Observer) rankJobs(obs *Observation, weighted bool) (total float32) {
	order := o.byWork.sort()
	for rank, row := range order {
		y := o.jobRow(obs, int(row))
		y[jobRank], y[jobWorkAhead] = float32(rank), total
		total += y[jobWorkLeft]
	}
	if weighted {
		o.byWeighted.keys = simkit.Sized(o.byWeighted.keys, len(order))
		for row := range order {
			// Floats that are not negative sort as their bits do.
			o.byWeighted.keys[row] = int64(math.Float32bits(o.jobRow(obs, row)[jobWeightedWork]))
		}
		order = o.byWeighted.sort()
	}
	least := o.jobRow(obs, int(order[0]))[jobWeightedWork]
	perLeast := 1 / o.divisor(least)
	for rank, row := range order {
		y := o.jobRow(obs, int(row))
		y[jobWeightedRank], y[jobWorkExcess] = float32(rank), (y[jobWeightedWork]-least)*perLeast
	}
	return total
}

// mostSlackShare stands for any job that is in no hurry.
const mostSlackShare = 3

// setDeadlines returns the number of jobs that will be late.
func (o *Observer) setDeadlines(view *env.View, obs *Observation) (late int) {
	least, perDrain := float32(math.MaxFloat32), 1/o.divisor(obs.Global[globalDrainTime])
	for row, job := range view.Jobs() {
		if job.Deadline() == workload.Never {
			continue
		}
		y, due := o.jobRow(obs, row), seconds(job.Deadline()-view.Now())
		slack := float32(due) - y[jobTimeLeft] // the conversion keeps a product from fusing with this
		y[jobHasDeadline], y[jobDeadline] = 1, greater(due, 0)
		y[jobSlack], y[jobLateness] = greater(slack, 0), greater(-slack, 0)
		y[jobSlackRatio], y[jobSlackExcess] = y[jobSlack]/o.divisor(y[jobTimeLeft]), slack
		y[jobSlackShare] = min(mostSlackShare, y[jobSlack]*perDrain)
		least = min(least, slack)
		if slack < 0 {
			late++
		}
	}
	for row := range view.Jobs() {
		if y := o.jobRow(obs, row); y[jobHasDeadline] == 1 {
			y[jobSlackExcess] -= least
		}
	}
	return late
}

// greater is max without its care for NaN, which is slow.
func greater(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}
