package slots

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

func (s *simulator) Advance() {
	for {
		s.followGrants()
		switch {
		case s.free <= s.held || s.readyStages == 0:
			if !s.nextInstant() {
				return
			}
		case !s.grantIfForced():
			return
		}
	}
}

// followGrants gives the free slots to the open grants, earliest first.
func (s *simulator) followGrants() {
	for s.free > 0 && s.grants.openCount > 0 {
		at := s.grants.earliestOpen()
		g := s.grants.all[at]
		slot := s.used
		if last := len(s.idle) - 1; last >= 0 {
			slot, s.idle = s.idle[last], s.idle[:last]
		} else {
			s.used++
		}
		j := &s.jobs[g.job]
		task := event{g.job, g.stage, s.useGrant(at), slot, s.core.Now()}
		s.events.Push(s.timeTask(j, task), task)
	}
}

// useGrant gives a free slot to an open grant, and returns the number of the task that starts.
func (s *simulator) useGrant(at int32) int32 {
	g := s.grants.all[at]
	j := &s.jobs[g.job]
	task := s.core.StartTask(j.job, int(g.stage))
	s.free--
	s.running++
	s.ranking.Touch(int(g.job))
	if stage := j.job.Stage(int(g.stage)); stage.Unstarted() == 0 {
		s.unlist(j, g.stage)
	} else if stage.Running() == int(g.quota) {
		s.grants.markFull(at)
		j.stages[g.stage].lastFull = at
	}
	return int32(task)
}

// timeTask returns the end of a task that starts now.
func (s *simulator) timeTask(j *jobState, task event) env.Time {
	spec := &j.spec.Stages[task.stage]
	end := task.started + spec.Duration
	if spec.Durations != nil {
		end = task.started + spec.Durations[task.task]
	} else if len(spec.Waves) > 0 {
		samples, draw := spec.Waves[0].First, simkit.Mix(s.core.Draw(j.job, int(task.stage)), uint64(task.task))
		end = task.started + samples[simkit.Below(draw, len(samples))]
	}
	if s.core.Tracing() {
		s.core.Record(env.Span{Machine: task.slot, Job: int32(j.job.ID()), Stage: task.stage, Share: 1, Start: task.started, End: end})
	}
	return end
}

// nextInstant moves to the next instant at which more happens than that a stage keeps its
// slot, and deals with all its ends and arrivals. It reports whether the episode goes on.
func (s *simulator) nextInstant() bool {
	arrival := s.core.NextArrival()
	s.renewTasks(arrival)
	now := min(s.nextEvent(), arrival)
	goesOn := !s.core.Over() && s.core.AdvanceTo(now)
	s.account()
	if !goesOn {
		return false
	}
	for s.nextEvent() == now {
		_, e := s.events.Pop()
		if e.task == none {
			s.jobs[e.job].delayed--
			s.submit(&s.jobs[e.job], e.stage)
		} else {
			s.endTask(e)
		}
	}
	for s.core.NextArrival() == now {
		j := s.enter(s.core.Arrive())
		for stage := range j.stages {
			if j.job.Stage(stage).Unblocked() {
				s.unlock(j, int32(stage))
			}
		}
	}
	return !s.core.Over()
}

// renewTasks is a short cut for the commonest instant, in which one task ends and its stage's
// grant starts the next on the same slot. Nothing else changes then.
func (s *simulator) renewTasks(arrival env.Time) {
	for s.events.Len() > 0 {
		now, e := s.events.Peek()
		if now >= arrival || e.task == none {
			return
		}
		j := &s.jobs[e.job]
		stage := j.job.Stage(int(e.stage))
		if stage.Unstarted() < 2 || !s.grants.regains(&j.stages[e.stage], e.job, e.stage, stage.Running()) ||
			s.events.Tied() || !s.core.AdvanceTo(now) {
			return
		}
		s.core.EndTask(j.job, int(e.stage), now-e.started)
		e.task, e.started = int32(s.core.StartTask(j.job, int(e.stage))), now
		s.ranking.Touch(int(e.job))
		s.events.Replace(s.timeTask(j, e), e)
	}
}

func (s *simulator) nextEvent() env.Time {
	if s.events.Len() == 0 {
		return workload.Never
	}
	at, _ := s.events.Peek()
	return at
}

func (s *simulator) endTask(task event) {
	j, index := &s.jobs[task.job], int(task.stage)
	s.core.EndTask(j.job, index, s.core.Now()-task.started)
	s.free++
	s.running--
	s.idle = append(s.idle, task.slot)
	s.ranking.Touch(int(task.job))
	if stage := j.job.Stage(index); !stage.Finished() {
		s.grants.taskEnded(&j.stages[index], stage.Running())
		return
	}
	s.unlocked = s.core.EndStage(j.job, index, s.unlocked[:0])
	for _, child := range s.unlocked {
		s.unlock(j, child)
	}
	if j.job.StagesLeft() == 0 {
		s.core.Depart(j.job)
	}
}

// unlock begins the delay of a stage whose parents have all ended.
func (s *simulator) unlock(j *jobState, stage int32) {
	delay := s.stageDelay + j.spec.Stages[stage].Delay
	if delay == 0 {
		s.submit(j, stage)
		return
	}
	j.delayed++
	s.events.Push(s.core.Now()+delay, event{job: int32(j.job.Slot()), stage: stage, task: none})
}

// submit makes a stage ready. The first of a submission to be ready dates them all.
func (s *simulator) submit(j *jobState, stage int32) {
	submitted := &j.submitted[min(max(0, j.spec.Stages[stage].Submission), len(j.submitted)-1)]
	if *submitted == none {
		*submitted = s.core.Now()
	}
	s.list(j, stage, *submitted)
	s.lapse()
}
