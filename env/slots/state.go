package slots

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// none stands for no stage, grant, task or time.
const none = -1

// "Slot" is also the core's word for a job's place in memory. Here a field named job holds
// that number, and a slot is always the cluster's.
type simulator struct {
	// A described state may change the number of slots.
	cluster
	core *env.Core
	view View
	// described says that the state was adopted, and has no events.
	described bool

	jobs   []jobState // by the job's Slot
	events simkit.Queue[event]
	grants grantList
	// held is how many of the free slots the policy has chosen to leave idle.
	free, held, running int
	readyStages         int
	// Slots get their numbers as they are first used. idle has the used ones that are free.
	idle []int32
	used int32
	// busy is the time for which slots have run tasks, in microseconds, up to busyUntil.
	busy      float64
	busyUntil env.Time
	// heldIdle is the same for slots that stood idle while a stage was ready.
	heldIdle float64

	ranking  simkit.Ranking
	rankedBy *Order
	unlocked []int32
}

// event is the end of a task or, if task is none, the end of a stage's delay.
type event struct {
	job, stage, task, slot int32
	started                env.Time
}

type jobState struct {
	job    *env.Job
	spec   *workload.Job
	stages []stageState
	// ready lists the ready stages, by index.
	ready []int32
	// submitted has the time of each of the job's submissions, or none until it is made.
	submitted []env.Time
	// delayed counts the stages whose parents have ended and that are not ready yet.
	delayed int
	summary summary
}

type stageState struct {
	// lastGrant is the stage's latest grant, and lastFull the latest whose quota is used up.
	lastGrant, lastFull int32
	// submitted is when the submission that it belongs to was made. It is set once it is ready.
	submitted env.Time
}

func (s *simulator) state(job *env.Job) *jobState { return &s.jobs[job.Slot()] }

func (s *simulator) Reset() {
	s.events.Reset()
	s.grants.clear()
	s.free, s.held, s.running, s.readyStages = s.slots, 0, 0, 0
	s.idle, s.used, s.rankedBy = s.idle[:0], 0, nil
	s.busy, s.busyUntil, s.heldIdle = 0, 0, 0
}

// enter sets up the state of a job that the core has admitted.
func (s *simulator) enter(job *env.Job) *jobState {
	for len(s.jobs) <= job.Slot() {
		s.jobs = append(s.jobs, jobState{})
	}
	j, count := s.state(job), job.StageCount()
	*j = jobState{
		job: job, spec: s.core.Spec(job), ready: j.ready[:0],
		stages: simkit.Sized(j.stages, count), submitted: simkit.Sized(j.submitted, count),
	}
	for i := range j.stages {
		j.stages[i], j.submitted[i] = stageState{none, none, none}, none
	}
	return j
}

func (j *jobState) isReady(stage int) bool {
	return j.stages[stage].submitted != none && j.job.Stage(stage).Unstarted() > 0
}

// list adds a stage to the ready ones.
func (s *simulator) list(j *jobState, stage int32, submitted env.Time) {
	at, _ := slices.BinarySearch(j.ready, stage)
	j.ready, j.stages[stage].submitted = slices.Insert(j.ready, at, stage), submitted
	j.summary.known = false
	s.readyStages++
	s.ranking.Touch(j.job.Slot())
}

// unlist takes a stage whose last task has started from the ready ones.
func (s *simulator) unlist(j *jobState, stage int32) {
	at, _ := slices.BinarySearch(j.ready, stage)
	j.ready = simkit.Remove(j.ready, at)
	s.readyStages--
	s.grants.retire(&j.stages[stage])
}

func (s *simulator) Clone(core *env.Core) env.Simulator {
	twin := &simulator{core: core}
	twin.view.s = twin
	twin.CopyFrom(s)
	return twin
}

func (s *simulator) CopyFrom(other env.Simulator) {
	from := other.(*simulator)
	s.cluster, s.rankedBy = from.cluster, nil
	s.events.CopyFrom(&from.events)
	s.grants.copyFrom(&from.grants)
	s.free, s.held, s.running, s.readyStages = from.free, from.held, from.running, from.readyStages
	s.idle, s.used = append(s.idle[:0], from.idle...), from.used
	s.busy, s.busyUntil, s.heldIdle = from.busy, from.busyUntil, from.heldIdle
	for _, job := range s.core.Jobs() {
		j, original := s.enter(job), from.state(job)
		copy(j.stages, original.stages)
		copy(j.submitted, original.submitted)
		j.ready, j.delayed = append(j.ready, original.ready...), original.delayed
	}
}

func (s *simulator) Redraw() {
	for _, job := range s.core.Jobs() {
		s.state(job).spec = s.core.Spec(job)
	}
	now := s.core.Now()
	s.events.Retime(func(at env.Time, e *event) env.Time {
		if e.task == none {
			return at
		}
		return now + s.core.Remaining(s.jobs[e.job].job, int(e.stage), int(e.task), now-e.started)
	})
}

func (s *simulator) Own() any { return &s.view }

// account adds the time since the last instant to the slots' totals.
func (s *simulator) account() {
	elapsed := float64(s.core.Now() - s.busyUntil)
	s.busy += float64(elapsed * float64(s.running))
	if s.readyStages > 0 {
		s.heldIdle += float64(elapsed * float64(s.free))
	}
	s.busyUntil = s.core.Now()
}

// shareOfCapacity divides a total of slots' time by all the time that the slots have had.
func (s *simulator) shareOfCapacity(total float64) float64 {
	return min(1, total/max(1, float64(s.core.Now())*float64(s.slots)))
}

func (s *simulator) Utilization() float64 { return s.shareOfCapacity(s.busy) }

func (s *simulator) Measures() []env.Measure {
	return []env.Measure{{Name: measureHeld, Value: s.shareOfCapacity(s.heldIdle)}}
}
