package spark

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// none stands for no executor, job, stage or promise.
const none = -1

type simulator struct {
	*cluster
	core *env.Core
	view View

	executors []executor
	common    pool
	jobs      []*jobState // by slot
	promises  promises
	round     round

	eligible   int // stages, in all jobs
	hungryJobs int // jobs that have a stage with positive demand

	// reoffers has the pools that are yet to be offered after a change, by their job's slot.
	reoffers []int32
	// hasHeld says that the policy has held since the last change, and waitsForPrice that it has
	// picked nothing since a stall.
	hasHeld, waitsForPrice bool

	moves, stalls int

	advances uint64
	unlocked []int32
	waits    []float32
	ranking  env.JobOrder
	rankedBy *JobOrder
}

type activity uint8

const (
	resting activity = iota
	working
	travelling
)

type executor struct {
	activity activity
	// slot is the job that it is attached to, and stage its last stage.
	slot, stage int32
	// previous is the last stage that it had when its running task began.
	previous int32
	// job and on repeat slot and stage while it works, and are nil otherwise.
	job   *jobState
	on    *stageState
	below int32 // the next in its pool
	bound promise
}

// pool is a stack of idle executors. They are alike, so their order changes nothing.
type pool struct{ top, size int32 }

type jobState struct {
	job    *env.Job
	spec   *workload.Job
	shapes []shape // nil if there are no waves, or if they are hidden
	stages []stageState
	pool   pool
	// incoming counts the promises from sources that are not the job's own.
	attached, travelling, incoming int32
	hungry, eligible               int32 // stages with positive demand; eligible stages
	unlocks                        int32
	index                          index
	// stageOrder is the policy's, and numbers are what its Number gave.
	stageOrder *StageOrder
	numbers    []int32
}

type stageState struct {
	// next is the number of the next of its tasks. Both repeat the core, close to the sampler.
	next, tasks        int32
	demand, travelling int32
	hungryParents      int32
	// unlockOrder is its place in the job's list of runnable stages.
	unlockOrder int32
	picked      bool
	plan        plan
	sampler     sampler
}

func (j *jobState) supply() int32 { return j.attached + j.travelling + j.incoming }

// bound counts the executors that are promised or travelling to a stage.
func (j *jobState) bound(stage int) int32 {
	return int32(j.job.Stage(stage).Unstarted()) - j.stages[stage].demand
}

func (s *simulator) state(job *env.Job) *jobState { return s.jobs[job.Slot()] }

func (s *simulator) Reset() {
	s.common = pool{}
	clear(s.executors)
	for x := int32(s.core.Machines()) - 1; x >= 0; x-- {
		s.executors[x] = executor{slot: none}
		s.push(&s.common, x)
	}
	s.reoffers, s.hasHeld, s.waitsForPrice = s.reoffers[:0], false, false
	s.promises.reset()
	s.round = round{picks: s.round.picks[:0]}
	s.eligible, s.hungryJobs, s.moves, s.stalls = 0, 0, 0, 0
}

// enter sets up the state of a job that the core has admitted.
func (s *simulator) enter(job *env.Job) *jobState {
	for len(s.jobs) <= job.Slot() {
		s.jobs = append(s.jobs, new(jobState))
	}
	j, count := s.state(job), job.StageCount()
	*j = jobState{job: job, spec: s.core.Spec(job), stages: simkit.Zeroed(j.stages, count), index: j.index, numbers: j.numbers}
	j.index.reset(count)
	if shapes, ok := s.shapes.Load(j.spec); ok && !s.core.HidesDurations() {
		j.shapes = shapes.([]shape)
	}
	for _, stage := range job.Order() {
		j.stages[stage].tasks = int32(job.Stage(int(stage)).Tasks())
		s.addDemand(j, stage, int32(job.Stage(int(stage)).Unstarted()))
		if job.Stage(int(stage)).Unblocked() {
			s.core.Submit(job, int(stage))
		}
	}
	return j
}

// poolOf returns a job's pool, or for none the common one.
func (s *simulator) poolOf(slot int32) *pool {
	if slot == none {
		return &s.common
	}
	return &s.jobs[slot].pool
}

// push puts an executor in a pool, where it forgets its last stage.
func (s *simulator) push(p *pool, x int32) {
	s.executors[x].stage, s.executors[x].below = none, p.top
	p.top = x
	p.size++
}

func (s *simulator) pop(p *pool) int32 {
	x := p.top
	p.top = s.executors[x].below
	p.size--
	return x
}

func (s *simulator) Prefetch(jobs []*env.Job) {
	simkit.Prefetch(s.executors)
	for _, job := range jobs {
		j := s.state(job)
		simkit.Prefetch(j.index.members)
		if job.Running() > 0 {
			simkit.Prefetch(j.stages)
		}
	}
}

func (s *simulator) Own() any { return &s.view }

func (s *simulator) Utilization() float64 { return s.core.Utilization() }

func (s *simulator) Measures() []env.Measure {
	return []env.Measure{{Name: "moves", Value: float64(s.moves)}, {Name: "stalls", Value: float64(s.stalls)}}
}
