package features

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
)

// addStages appends a job's stages, edges and candidates, with the shared columns. It returns
// the job's critical time, which it finds on the way.
func (o *Observer) addStages(obs *Observation, job *env.Job, jobRow int, candidates []env.Candidate, now env.Time) env.Time {
	first, count, stride := len(obs.StageJob), job.StagesLeft(), len(o.columns.Stage)
	rows := extend(&obs.Stages, count*stride)
	clear(rows)
	jobRows, ids, levels := extend(&obs.StageJob, count), extend(&obs.StageIDs, count), extend(&obs.Levels, count)
	o.rowOf = simkit.Sized(o.rowOf, job.StageCount())
	row, perWork := 0, 1/float32(max(1, job.WorkLeft()))
	var criticalTime env.Time
	for i := range o.rowOf {
		stage := job.Stage(i)
		if stage.Finished() {
			continue
		}
		x := (*[sharedStageColumns]float32)(rows[row*stride:])
		x[stageTasksLeft] = float32(stage.Left())
		x[stageEstimate] = seconds(stage.Estimate())
		x[stageWorkLeft] = seconds(stage.WorkLeft())
		x[stageDescendantWork] = seconds(job.DescendantWork(i))
		x[stageCriticalWork] = seconds(stage.CriticalWork())
		x[stageCriticalTime] = seconds(stage.CriticalTime())
		x[stageCriticalShare] = float32(stage.CriticalWork()) * perWork
		x[stageEvidence] = float32(stage.Evidence())
		x[stageSpread] = float32(stage.Spread())
		x[stageWaves] = float32(stage.Unstarted()) * o.perMachine
		if stage.Unblocked() {
			x[stageFrontier], x[stageRunnable] = 1, env.Bit(stage.Runnable())
		}
		if stage.Running() > 0 {
			x[stageTasksRunning] = float32(stage.Running())
			x[stageRunningAge] = seconds(stage.RunningAge(now))
			x[stageOverrun] = x[stageRunningAge] / o.divisor(x[stageEstimate])
		}
		criticalTime = max(criticalTime, stage.CriticalTime())
		jobRows[row], ids[row], levels[row] = int32(jobRow), int32(i), int32(stage.Level())
		o.rowOf[i] = int32(first + row)
		row++
	}
	// The children of an unfinished stage are all unfinished, so each has a row.
	parents, children := obs.Parents, obs.Children
	for row, stage := range ids {
		for _, child := range job.Children(int(stage)) {
			parents, children = append(parents, int32(first+row)), append(children, o.rowOf[child])
		}
	}
	obs.Parents, obs.Children = parents, children
	o.addCandidates(obs, job, candidates)
	return criticalTime
}

func (o *Observer) addCandidates(obs *Observation, job *env.Job, candidates []env.Candidate) {
	if len(candidates) == 0 {
		return
	}
	critical := candidates[0].Stage
	for _, c := range candidates {
		obs.Candidates = append(obs.Candidates, o.rowOf[c.Stage])
		obs.OptionCounts = append(obs.OptionCounts, int32(c.Options))
		obs.DefaultOptions = append(obs.DefaultOptions, int32(c.Default))
		obs.Stages[int(o.rowOf[c.Stage])*len(o.columns.Stage)+stageCandidate] = 1
		if job.Stage(c.Stage).CriticalWork() > job.Stage(critical).CriticalWork() {
			critical = c.Stage
		}
	}
	obs.Stages[int(o.rowOf[critical])*len(o.columns.Stage)+stageMostCritical] = 1
}

// divisor keeps a time in seconds away from 0.
func (u *units) divisor(time float32) float32 {
	if time < u.instant {
		return u.instant
	}
	return time
}

// extend lengthens a list by n arbitrary items, and returns them.
func extend[T any](list *[]T, n int) []T {
	size := len(*list)
	if size+n > cap(*list) {
		*list = slices.Grow(*list, n)
	}
	*list = (*list)[:size+n]
	return (*list)[size:]
}
