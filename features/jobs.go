package features

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// mostSlackShare stands for any job that is in no hurry.
const mostSlackShare = 3

func (d *decision) jobFeatures(t env.Table) {
	paths, offers := t.Wants(jobCriticalPathTime, jobTimeLeft, jobWidth), t.Wants(jobCandidates)
	perOldest, fills := 1/d.divisor(seconds(d.now-d.view.Jobs()[0].Arrival())), d.fills()
	for row, job := range d.jobs {
		y, age := t.Row(row), seconds(d.now-job.Arrival())
		y[jobWorkLeft], y[jobWork], y[jobAlone] = seconds(job.WorkLeft()), seconds(job.Work()), seconds(job.Alone())
		y[jobStagesLeft], y[jobEvidence] = float32(job.StagesLeft()), float32(job.Evidence())
		y[jobTasksRunning], y[jobClusterShare] = float32(job.Running()), float32(job.Running())*d.perMachine
		y[jobAge], y[jobAgeShare], y[jobStretch] = age, age*perOldest, age/d.divisor(y[jobAlone])
		y[jobWeight], y[jobWeightedWork] = float32(job.Weight()), weightedWork(job)
		if paths {
			filled, path := y[jobWorkLeft]*fills, d.outline(job).criticalTime
			y[jobCriticalPathTime], y[jobTimeLeft], y[jobWidth] = path, d.timeLeft(job), filled/d.divisor(path)
		}
		if offers {
			y[jobCandidates] = float32(len(d.offers.of(d.view, job)))
		}
		if job.Deadline() != workload.Never {
			d.deadlineFeatures(t, y, job)
		}
	}
}

func (d *decision) deadlineFeatures(t env.Table, y []float32, job *env.Job) {
	y[jobHasDeadline], y[jobDeadline] = 1, greater(seconds(job.Deadline()-d.now), 0)
	if !t.Wants(jobSlack, jobLateness, jobSlackRatio, jobSlackExcess, jobSlackShare) {
		return
	}
	slack := d.slack(job)
	y[jobSlack], y[jobLateness] = greater(slack, 0), greater(-slack, 0)
	y[jobSlackRatio] = y[jobSlack] / d.divisor(d.timeLeft(job))
	if t.Wants(jobSlackExcess) {
		y[jobSlackExcess] = slack - d.lateness().leastSlack
	}
	if t.Wants(jobSlackShare) {
		y[jobSlackShare] = min(mostSlackShare, y[jobSlack]*(1/d.divisor(d.drainTime())))
	}
}

// rankFeatures fills the columns that compare a job's work with the others'.
func (d *decision) rankFeatures(t env.Table) {
	if t.Wants(jobRank) {
		d.ranks(t, jobRank, &d.byWork, d.byWork.Update(d.view, workKey))
	}
	if t.Wants(jobWorkAhead) {
		d.bySlot(t, jobWorkAhead, d.census().ahead)
	}
	if !t.Wants(jobWeightedRank, jobWorkExcess) {
		return
	}
	order, jobs := d.weightedOrder()
	if t.Wants(jobWeightedRank) {
		d.ranks(t, jobWeightedRank, order, jobs)
	}
	if jobs > 0 {
		first, _ := order.At(0)
		least := weightedWork(first)
		perLeast := 1 / d.divisor(least)
		for row := range d.jobs {
			y := t.Row(row)
			y[jobWorkExcess] = greater(y[jobWeightedWork]-least, 0) * perLeast
		}
	}
}

func (d *decision) globalFeatures(rows *env.Rows) {
	z, view := rows.Global, d.view
	z[globalJobs], z[globalClusterSize] = float32(len(view.Jobs())), float32(view.Size())
	if rows.WantsGlobal(globalRecentLoad) {
		z[globalRecentLoad] = float32(view.RecentLoad())
	}
	if rows.WantsGlobal(globalWorkLeft, globalDrainTime) {
		z[globalWorkLeft], z[globalDrainTime] = d.census().total, d.drainTime()
	}
	if rows.WantsGlobal(globalTasksRunning, globalBusyShare) {
		z[globalTasksRunning] = d.runningTasks()
		z[globalBusyShare] = z[globalTasksRunning] * d.perMachine
	}
	if rows.WantsGlobal(globalCandidates) {
		z[globalCandidates] = float32(len(view.Candidates()))
	}
	if rows.WantsGlobal(globalLateShare) {
		z[globalLateShare] = float32(d.lateness().late) / float32(max(1, len(view.Jobs())))
	}
}
