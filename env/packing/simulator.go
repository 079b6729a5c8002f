package packing

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

type simulator struct {
	board
	core *env.Core
	view View

	states  []hostState
	usage   []amounts // by job slot
	used    amounts
	running simkit.Queue[task]
	// last is the latest placement of this instant. Before the first it is zero.
	last  task
	held  bool
	tally tally

	// made lists every Ready, and spare those that are not in use.
	made, spare []*Ready
	unlocked    []int32
}

type hostState struct {
	// free and shares are the free amounts in whole units and over the capacity, once fresh.
	free, shares vector
	fresh        bool
	mix          Mix // of the running tasks
}

// task is a running task.
type task struct {
	slot, stage, index int32
	host, source       int32
	kind               Kind
	dominant           uint8
	took               env.Time
}

func (c *cluster) NewSimulator(core *env.Core) env.Simulator {
	s := &simulator{
		board: board{cluster: c, free: make([]amounts, len(c.hosts)), open: make([]int32, c.blocks())},
		core:  core, states: make([]hostState, len(c.hosts)),
	}
	s.view.sim = s
	return s
}

func (s *simulator) Reset() {
	for h := range s.free {
		s.free[h] = s.hosts[h].capacity
	}
	clear(s.states)
	clear(s.open)
	clear(s.usage)
	s.running.Reset()
	s.spare, s.ready, s.allOpen = append(s.spare[:0], s.made...), s.ready[:0], 0
	slices.Reverse(s.spare) // so that each has the same use as before, and room for it
	s.used, s.last, s.held, s.tally = amounts{}, task{}, false, tally{}
}

func (s *simulator) Clone(core *env.Core) env.Simulator {
	twin := *s
	twin.core, twin.view.sim, twin.spare, twin.unlocked = core, &twin, nil, nil
	twin.free, twin.open, twin.ready = slices.Clone(s.free), slices.Clone(s.open), make([]*Ready, len(s.ready))
	twin.states, twin.usage, twin.running = slices.Clone(s.states), slices.Clone(s.usage), s.running.Clone()
	for i, r := range s.ready {
		twin.ready[i] = r.clone(core)
	}
	twin.made = slices.Clone(twin.ready)
	return &twin
}

func (s *simulator) Own() any { return &s.view }

func (s *simulator) CanHold() bool {
	return s.running.Len() > 0 || s.core.NextArrival() != workload.Never
}

func (s *simulator) Advance() {
	for !s.core.Over() {
		switch {
		case s.held || s.allOpen == 0:
			s.nextInstant()
		case s.CanHold() || !s.placeIfForced():
			return
		}
	}
}

// placeIfForced makes the only placement that is possible, if there is just one.
func (s *simulator) placeIfForced() bool {
	if s.allOpen > 1 {
		return false
	}
	for at, r := range s.ready {
		if hosts, _ := r.fitCount(); hosts == 1 {
			host, _ := s.bestHost(r)
			s.place(at, host)
			return true
		}
	}
	return false
}

// nextInstant ends the tasks and admits the jobs of the next time at which there are any.
func (s *simulator) nextInstant() {
	before, next := s.core.Now(), min(s.nextEnd(), s.core.NextArrival())
	inTime := s.core.AdvanceTo(next)
	s.tally.accrue(&s.used, s.core.Now()-before)
	if !inTime {
		return
	}
	for s.nextEnd() == next {
		_, ended := s.running.Pop()
		s.end(&ended)
	}
	for s.core.NextArrival() == next {
		s.arrive(s.core.Arrive())
	}
	s.last, s.held = task{}, false
	if !s.core.Over() {
		s.core.Notify()
	}
}

func (s *simulator) nextEnd() env.Time {
	if s.running.Len() == 0 {
		return workload.Never
	}
	at, _ := s.running.Peek()
	return at
}

func (s *simulator) arrive(job *env.Job) {
	for job.Slot() >= len(s.usage) {
		s.usage = append(s.usage, amounts{})
	}
	for stage := range job.StageCount() {
		if job.Stage(stage).Runnable() {
			s.makeReady(job, stage)
		}
	}
}

func (s *simulator) makeReady(job *env.Job, stage int) *Ready {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, &Ready{})
		s.made = append(s.made, s.spare[0])
	}
	r := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	r.init(s.cluster, job, stage, s.spec(job, stage).Needs, s.core.Now())
	s.add(r)
	return r
}

func (s *simulator) spec(job *env.Job, stage int) *workload.Stage {
	return &s.core.Spec(job).Stages[stage]
}

func (s *simulator) end(t *task) {
	job, stage := s.core.AtSlot(int(t.slot)), int(t.stage)
	s.reserve(t, demandOf(s.spec(job, stage)), -1)
	s.core.EndTask(job, stage, t.took)
	if !job.Stage(stage).Finished() {
		return
	}
	s.unlocked = s.core.EndStage(job, stage, s.unlocked[:0])
	for _, child := range s.unlocked {
		s.makeReady(job, int(child))
	}
	if job.StagesLeft() == 0 {
		s.core.Depart(job)
	}
}

// reserve takes what a task holds, or gives it back if sign is -1.
func (s *simulator) reserve(t *task, demand *amounts, sign int64) {
	own, source := holding(demand, t.kind)
	s.states[t.host].mix[t.dominant] += int32(sign)
	s.states[t.host].fresh = false
	s.change(int(t.host), &own, -sign)
	if t.kind == Remote {
		s.states[t.source].fresh = false
		s.change(int(t.source), &source, -sign)
		own.add(&source, 1)
	}
	s.usage[t.slot].add(&own, sign)
	s.used.add(&own, sign)
}

// state returns a host's state, with its floats up to date.
func (s *simulator) state(host int) *hostState {
	state := &s.states[host]
	if !state.fresh {
		s.refresh(host)
	}
	return state
}

func (s *simulator) refresh(host int) {
	state := &s.states[host]
	state.free = s.free[host].units()
	state.shares, state.fresh = over(&state.free, &s.hosts[host].units), true
}
