package slots

import (
	"math"

	"github.com/dagym/dagym/env"
)

func seconds(t env.Time) float32 { return float32(t) * 1e-6 }

// totals are what the global columns gather from the jobs. Times are in seconds.
type totals struct {
	readyTasks, comingTasks, unstartedWork float32
	// endRate is how many running tasks end in a second.
	endRate                      float32
	leastUnstarted, shortestTask float32
}

func (s *simulator) Features(rows *env.Rows) {
	sum, stageRow := totals{leastUnstarted: math.MaxFloat32, shortestTask: math.MaxFloat32}, 0
	for row, job := range s.core.Jobs() {
		s.jobFeatures(s.state(job), rows.Jobs.Row(row)[:jobColumns], &rows.Stages, stageRow, &sum)
		stageRow += job.StagesLeft()
	}
	g, slots := rows.Global[:globalColumns], float32(s.slots)
	g[globalFree], g[globalFreeShare] = float32(s.free), float32(s.free)/slots
	g[globalReadyWaves], g[globalComingWaves] = sum.readyTasks/slots, sum.comingTasks/slots
	g[globalUnstartedTime], g[globalStageDelay] = sum.unstartedWork/slots, seconds(s.stageDelay)
	if sum.endRate > 0 {
		g[globalRunningLength] = float32(s.running) / sum.endRate
	}
	if s.readyStages > 0 {
		g[globalLeastUnstarted], g[globalShortestTask] = sum.leastUnstarted/slots, sum.shortestTask
	}
}

// jobFeatures fills a job's row, and its stages' rows from the given one on.
func (s *simulator) jobFeatures(j *jobState, x []float32, stages *env.Table, row int, sum *totals) {
	slots := float32(s.slots)
	var unstartedWork, criticalTime, readyTasks float32
	for i := range j.stages {
		stage := j.job.Stage(i)
		if stage.Finished() {
			continue
		}
		y, unstarted, estimate := stages.Row(row)[:stageColumns], float32(stage.Unstarted()), seconds(stage.Estimate())
		work := float32(unstarted * estimate)
		y[stageShare], y[stageUnstartedTime] = float32(stage.Running())/slots, work/slots
		y[stageTimeAlone] = max(seconds(stage.CriticalTime()), seconds(stage.CriticalWork())/slots)
		if j.isReady(i) {
			y[stageReady] = 1
			readyTasks, sum.shortestTask = readyTasks+unstarted, min(sum.shortestTask, estimate)
		} else if stage.Unstarted() > 0 && parentsHaveStarted(j.job, i) {
			sum.comingTasks += unstarted
		}
		if stage.Running() > 0 {
			sum.endRate += float32(stage.Running()) / max(estimate, seconds(1))
		}
		unstartedWork, criticalTime = unstartedWork+work, max(criticalTime, seconds(stage.CriticalTime()))
		row++
	}
	spread := seconds(j.job.WorkLeft()) / slots
	x[jobUnstartedTime], x[jobReadyWaves] = unstartedWork/slots, readyTasks/slots
	x[jobTimeAlone] = max(criticalTime, spread)
	if spread > 0 {
		x[jobParallelism] = spread / x[jobTimeAlone]
	}
	sum.readyTasks, sum.unstartedWork = sum.readyTasks+readyTasks, sum.unstartedWork+unstartedWork
	if len(j.ready) > 0 {
		sum.leastUnstarted = min(sum.leastUnstarted, unstartedWork)
	}
}

// parentsHaveStarted reports whether no parent of a stage has a task left to start.
func parentsHaveStarted(job *env.Job, stage int) bool {
	for _, parent := range job.Parents(stage) {
		if job.Stage(int(parent)).Unstarted() > 0 {
			return false
		}
	}
	return true
}

func (s *simulator) OptionFeatures(c env.Candidate, ids []int32, rows env.Table) {
	stage, slots := c.Job.Stage(c.Stage), float32(s.slots)
	estimate := seconds(stage.Estimate())
	for row, id := range ids {
		x, quota := rows.Row(row)[:optionColumns], int(id)
		added := quota - stage.Running()
		x[optionShare], x[optionAdded] = float32(quota)/slots, float32(added)
		x[optionJobShare] = float32(c.Job.Running()+added) / slots
		x[optionIsLargest], x[optionIsSmallest] = env.Bit(added == c.Options), env.Bit(added == 1)
		x[optionLeftFree] = float32(max(0, s.free-added))
		x[optionLeftFreeShare] = x[optionLeftFree] / slots
		x[optionBeyondFree] = float32(max(0, added-s.free)) / slots
		x[optionStageTime] = estimate * float32((stage.Left()+quota-1)/quota)
		x[optionTaskLength] = estimate
	}
}
