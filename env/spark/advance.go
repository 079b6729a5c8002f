package spark

import (
	"github.com/dagym/dagym/workload"
)

func (s *simulator) Advance() {
	s.advances++
	for !s.core.Over() {
		switch {
		case !s.round.open:
			s.nextEvent()
		case s.round.count > 0 && s.eligible > 0:
			return
		default:
			s.closeRound()
		}
	}
}

func (s *simulator) nextEvent() {
	arrival := s.core.NextArrival()
	for s.queue.Len() > 0 {
		at, x := s.queue.Peek()
		if arrival <= at {
			break
		}
		if !s.core.AdvanceTo(at) {
			return
		}
		ex := &s.executors[x]
		if ex.activity == travelling {
			s.queue.Pop()
			s.land(x)
			return
		}
		j, stage, took := &s.jobs[ex.slot], ex.stage, at-ex.since
		s.core.EndTask(j.job, int(stage), took)
		s.busy += float64(took)
		j.index.touch(stage)
		s.ranking.touch(j)
		if j.job.Stage(int(stage)).Unstarted() == 0 {
			ex.activity = resting
			s.queue.Pop()
			s.leaveStage(x)
			return
		}
		// The executor goes on to the stage's next task. Nearly all events take this path.
		state := &j.stages[stage]
		if state.demand == 1 {
			s.addDemand(j, stage, -1)
		} else {
			state.demand--
		}
		task := s.core.StartTask(j.job, int(stage))
		duration, drawn := state.sampler.drawnAhead(task, j.attached, s.advances)
		if !drawn {
			duration = s.laterDuration(j, stage, task)
		}
		ex.since, ex.previous = at, stage
		s.queue.Replace(at+duration, x)
		if s.core.Tracing() {
			s.record(x, j, stage, at+duration)
		}
	}
	if arrival == workload.Never {
		s.stall()
	} else if s.core.AdvanceTo(arrival) {
		s.arrive()
	}
}

// arrive admits one job, or at time 0 all that are present from the start.
func (s *simulator) arrive() {
	s.enter(s.core.Arrive())
	for s.core.NextArrival() == 0 {
		s.enter(s.core.Arrive())
	}
	s.offerPool(none, s.common.size)
}

// leaveStage deals with an executor that has ended a task of a stage with no more to start.
func (s *simulator) leaveStage(x int32) {
	slot, stage := s.executors[x].slot, s.executors[x].stage
	j := &s.jobs[slot]
	progress := j.job.Stage(int(stage))
	unlocked := progress.Finished() && s.endStage(j, stage)
	next, planned := s.take(&j.stages[stage].plan)
	switch {
	case planned:
		s.follow(x, next)
	case unlocked:
		s.push(&j.pool, x)
	case j.job.StagesLeft() > 0:
		s.offerStage(x, int32(progress.Running())+1)
	default:
		s.release(x)
		s.offerPool(none, 1)
	}
	if unlocked {
		s.offerPool(slot, j.pool.size)
	}
	if j.job.StagesLeft() == 0 {
		s.emptyPool(j)
		s.core.Depart(j.job)
	}
}

// endStage reports whether the stage has unlocked a child.
func (s *simulator) endStage(j *jobState, stage int32) bool {
	work := j.job.Work()
	s.unlocked = s.core.EndStage(j.job, int(stage), s.unlocked[:0])
	// Under estimates=history, the end of a stage corrects the estimates of those to come.
	if j.job.Work() != work {
		j.index.touchAll()
	}
	for _, child := range s.unlocked {
		j.unlocks++
		j.stages[child].unlockOrder = j.unlocks
		j.index.touch(child)
	}
	return len(s.unlocked) > 0
}

func (s *simulator) emptyPool(j *jobState) {
	for j.pool.size > 0 {
		s.release(s.pop(&j.pool))
	}
}

// stall offers the whole cluster when no event is left to bring another offer.
func (s *simulator) stall() {
	for _, job := range s.core.Jobs() {
		s.emptyPool(s.state(job))
	}
	s.offerPool(none, s.common.size)
	s.round.mustPick = true
	s.stalls++
}
