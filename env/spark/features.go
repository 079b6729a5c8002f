package spark

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
)

func seconds(t env.Time) float32 { return float32(t) * 1e-6 }

func (s *simulator) Features(rows *env.Rows) {
	r, global := &s.round, rows.Global[:globalColumns]
	if !r.open {
		r = &round{slot: none, stage: none} // a time limit has cut the episode between two offers
	}
	stageRow, moving := 0, int32(0)
	for jobRow, job := range s.core.Jobs() {
		j, x := s.state(job), rows.Jobs.Row(jobRow)[:jobColumns]
		held := s.held(j)
		x[jobHeld] = float32(held)
		x[jobSupply] = float32(j.supply())
		x[jobIdle] = float32(j.pool.size)
		x[jobWorkPerExecutor] = seconds(job.WorkLeft()) / float32(max(1, held))
		if rows.Rests(jobRow, j.supply() == 0) {
			x[jobDemand] = float32(job.Unstarted())
		} else {
			x[jobDemand] = s.stageFeatures(j, &rows.Stages, stageRow)
		}
		if job.Slot() == int(r.slot) {
			x[jobIsSource] = 1
			global[globalSourceWork], global[globalSourceHeld] = seconds(job.WorkLeft()), float32(held)
		}
		stageRow, moving = stageRow+job.StagesLeft(), moving+j.travelling
	}
	global[globalExecutors] = float32(s.size)
	global[globalOffered] = float32(r.count)
	global[globalFree] = float32(r.free)
	global[globalIdle] = float32(s.common.size)
	global[globalTravelling] = float32(moving)
	global[globalSourceIsStage] = env.Bit(r.stage != none)
	global[globalMoveDelay] = seconds(s.moveDelay)
}

// stageFeatures fills the rows of a job's unfinished stages, and returns their total demand.
func (s *simulator) stageFeatures(j *jobState, rows *env.Table, row int) float32 {
	waits, warmup, total := s.expectWaits(j), seconds(s.warmupDelay), 0
	var deepest *env.Stage
	deepestRow := 0
	for i := range j.stages {
		progress := j.job.Stage(i)
		if progress.Finished() {
			continue
		}
		x, shape := rows.Row(row)[:stageColumns], j.shape(i)
		demand, bound, estimate := max(0, j.stages[i].demand), j.bound(i), seconds(progress.Estimate())
		x[stageDemand] = float32(demand)
		x[stageWait] = waits[i]
		x[stageExecutors] = float32(int(bound) + progress.Running())
		x[stageBound] = float32(bound)
		x[stageFresh] = float32(estimate*shape.mean.fresh) + float32(warmup*shape.warmups)
		x[stageFirst] = estimate * shape.mean.first
		x[stageRest] = estimate * shape.mean.rest
		x[stageSlowdown] = shape.slowdown
		x[stageLevel] = float32(progress.Level())
		if demand > 0 && progress.Unblocked() && (deepest == nil || isDeeper(progress, deepest)) {
			deepest, deepestRow = progress, row
		}
		total += int(demand)
		row++
	}
	if deepest != nil {
		rows.Row(deepestRow)[stageDeepest] = 1
	}
	return float32(total)
}

func isDeeper(a, b *env.Stage) bool {
	return a.Level() > b.Level() || a.Level() == b.Level() && a.Estimate() > b.Estimate()
}

// expectWaits estimates when each stage's parents will have finished, if each keeps the
// executors that are on it or bound for it, and one that has none gets the job's whole supply.
func (s *simulator) expectWaits(j *jobState) []float32 {
	s.waits = simkit.Zeroed(s.waits, len(j.stages))
	waits, supply := s.waits, max(1, int(j.supply()))
	for _, stage := range j.job.Order() {
		progress := j.job.Stage(int(stage))
		if progress.Finished() {
			continue
		}
		executors := progress.Running() + int(j.bound(int(stage)))
		if executors == 0 {
			executors = supply
		}
		rounds := float32(max(progress.Left(), executors)) / float32(executors)
		end := waits[stage] + float32(rounds*seconds(progress.Estimate()))
		for _, child := range j.job.Children(int(stage)) {
			if end > waits[child] {
				waits[child] = end
			}
		}
	}
	return waits
}

func (s *simulator) OptionFeatures(c env.Candidate, ids []int32, rows env.Table) {
	j, progress := s.state(c.Job), c.Job.Stage(c.Stage)
	held, onStage := s.held(j), int32(progress.Running())+j.bound(c.Stage)
	estimate, stageWork, jobWork := seconds(progress.Estimate()), seconds(progress.WorkLeft()), seconds(c.Job.WorkLeft())
	shape := j.shape(c.Stage)
	_, narrowest := s.expect(shape, 1)
	narrowest = max(narrowest, leastPace)
	for row, count := range ids {
		x, width := rows.Row(row)[:optionColumns], float32(held+count)
		first, rest := s.expect(shape, int(held+count))
		x[optionCount] = float32(count)
		x[optionJobExecutors] = width
		x[optionIsLargest] = env.Bit(int(count) == c.Options)
		x[optionClusterShare] = width / float32(s.size)
		x[optionLeft] = float32(s.round.count - count)
		x[optionStageWork] = stageWork / float32(onStage+count)
		x[optionJobWork] = jobWork / width
		x[optionFirst] = estimate * first
		x[optionRest] = estimate * rest
		x[optionStretch] = rest / narrowest
	}
}
