package slots

import (
	"math"

	"github.com/dagym/dagym/env"
)

func seconds(t env.Time) float32 { return float32(t) * 1e-6 }

// summary is what the rows of jobs and the global row need of one job's stages. It is kept until
// the job changes. Times are in seconds.
type summary struct {
	known    bool
	revision uint64

	readyTasks, comingTasks, unstartedWork, shortestTask float32
	// endRate is how many of its running tasks end in a second.
	endRate float32
}

func (j *jobState) summarize() *summary {
	sum := &j.summary
	if sum.known && sum.revision == j.job.Revision() {
		return sum
	}
	*sum = summary{known: true, revision: j.job.Revision(), shortestTask: math.MaxFloat32}
	for i := range j.stages {
		stage := j.job.Stage(i)
		unstarted, estimate := float32(stage.Unstarted()), seconds(stage.Estimate())
		if j.isReady(i) {
			sum.readyTasks, sum.shortestTask = sum.readyTasks+unstarted, min(sum.shortestTask, estimate)
		} else if unstarted > 0 && parentsHaveStarted(j.job, i) {
			sum.comingTasks += unstarted
		}
		sum.endRate += float32(stage.Running()) / max(estimate, seconds(1))
		sum.unstartedWork += float32(unstarted * estimate)
	}
	return sum
}

func (s *simulator) Features(rows *env.Rows) {
	least := s.globalFeatures(rows.Global[:globalColumns])
	slots, stageRow := float32(s.slots), 0
	for row, job := range s.core.Jobs() {
		j, x := s.state(job), rows.Jobs.Row(row)[:jobColumns]
		x[jobUnstartedTime], x[jobReadyWaves] = j.summary.unstartedWork/slots, j.summary.readyTasks/slots
		if least != nil {
			work := least.summary.unstartedWork
			x[jobUnstartedExcess] = max(0, j.summary.unstartedWork-work) / max(work, seconds(1))
			x[jobLeastUnstarted] = env.Bit(j == least)
		}
		if !rows.Rests(row, j.delayed == 0) {
			s.stageFeatures(j, &rows.Stages, stageRow)
		}
		stageRow += job.StagesLeft()
	}
	s.roomFeatures(rows)
}

// roomFeatures fills the columns that tell what the reserve baseline would do, and why.
func (s *simulator) roomFeatures(rows *env.Rows) {
	g, now, rate := rows.Global[:globalColumns], s.core.Now(), s.core.ArrivalRate()*1e-6
	limits := s.view.Limits(UsualSparing(), int(g[globalReadyJobs]))
	first, least := none, math.Inf(1)
	for row, job := range s.core.Jobs() {
		stage := s.view.LongestPath(job)
		if stage == none {
			continue
		}
		x, time := rows.Jobs.Row(row)[:jobColumns], s.view.ExpectedTime(job, now)
		x[jobExpectedTime] = float32(time * 1e-6)
		x[jobArrivalsInTask], x[jobArrivalsInWork] = float32(rate*expectedTask(job.Stage(stage), now)), float32(rate*time)
		if limits.Room(job, stage, time) > 0 {
			x[jobHasRoom] = 1
			if time < least {
				first, least = row, time
			}
		}
	}
	g[globalArrivalsInBusyTask], g[globalUntriedShare] = float32(rate*float64(s.core.BusyTask())), float32(limits.untried)/float32(s.slots)
	if first == none {
		return
	}
	g[globalAnyRoom], rows.Jobs.Row(first)[jobFirstWithRoom] = 1, 1
	time := rows.Jobs.Row(first)[jobExpectedTime]
	for row := range s.core.Jobs() {
		x := rows.Jobs.Row(row)[:jobColumns]
		x[jobExpectedExcess] = max(0, x[jobExpectedTime]-time) / max(time, seconds(1))
	}
}

// globalFeatures summarizes every job. Of those with a ready stage, it returns the one with the
// least unstarted work, or nil.
func (s *simulator) globalFeatures(g []float32) (least *jobState) {
	all := summary{shortestTask: math.MaxFloat32}
	for _, job := range s.core.Jobs() {
		j := s.state(job)
		sum := j.summarize()
		all.readyTasks += sum.readyTasks
		all.comingTasks += sum.comingTasks
		all.unstartedWork += sum.unstartedWork
		all.endRate += sum.endRate
		if len(j.ready) == 0 {
			continue
		}
		g[globalReadyJobs]++
		all.shortestTask = min(all.shortestTask, sum.shortestTask)
		if least == nil || sum.unstartedWork < least.summary.unstartedWork {
			least = j
		}
	}
	slots := float32(s.slots)
	g[globalFree], g[globalFreeShare] = float32(s.free), float32(s.free)/slots
	g[globalReadyWaves], g[globalComingWaves] = all.readyTasks/slots, all.comingTasks/slots
	g[globalUnstartedTime], g[globalStageDelay] = all.unstartedWork/slots, seconds(s.stageDelay)
	if all.endRate > 0 {
		g[globalRunningLength] = float32(s.running) / all.endRate
	}
	if least != nil {
		g[globalLeastUnstarted], g[globalShortestTask] = least.summary.unstartedWork/slots, all.shortestTask
	}
	return least
}

// stageFeatures fills the rows of a job's unfinished stages, from the given one on.
func (s *simulator) stageFeatures(j *jobState, rows *env.Table, row int) {
	slots, longest := float32(s.slots), s.view.LongestPath(j.job)
	for i := range j.stages {
		stage := j.job.Stage(i)
		if stage.Finished() {
			continue
		}
		x := rows.Row(row)[:stageColumns]
		x[stageReady], x[stageLongestPath] = env.Bit(j.isReady(i)), env.Bit(i == longest)
		x[stageShare] = float32(stage.Running()) / slots
		x[stageUnstartedTime] = float32(stage.Unstarted()) * seconds(stage.Estimate()) / slots
		x[stagePathTime] = float32(s.pathTime(stage) * 1e-6)
		row++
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
	estimate, room := seconds(stage.Estimate()), s.usualRoom(c)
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
		x[optionFillsRoom], x[optionOverRoom], x[optionUnderRoom] = env.Bit(added == room), float32(max(0, added-room)), float32(max(0, room-added))
	}
}
