package env

import (
	"slices"
	"sort"

	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

// Core is the state that all models share: the clock, the arrivals, the jobs' progress and
// the cost. Only the simulator holds it; policies get its View.
type Core struct {
	View
	seed        uint64
	next        *workload.Job
	nextArrival Time
	freeSlots   []int32
	truncated   bool

	outcomes []Outcome
	finished []int // ids, since the last step
	tasks    int

	cost     float64 // since the last step
	costRate float64
	costTime Time

	tracing bool
	spans   []Span
	watcher Watcher
}

func (c *Core) reset(seed uint64) {
	c.seed, c.now, c.over, c.truncated, c.listed = seed, 0, false, false, false
	c.jobs, c.slotOf, c.freeSlots = c.jobs[:0], c.slotOf[:0], c.freeSlots[:0]
	for slot := len(c.slots) - 1; slot >= 0; slot-- {
		c.freeSlots = append(c.freeSlots, int32(slot))
	}
	c.outcomes, c.finished, c.spans = c.outcomes[:0], c.finished[:0], c.spans[:0]
	c.tasks, c.cost, c.costRate, c.costTime = 0, 0, 0, 0
	c.drawNext()
}

func (c *Core) drawNext() {
	c.next, c.nextArrival = nil, workload.Never
	if scenario := c.setup.scenario; len(c.outcomes) < scenario.Jobs {
		c.next, c.nextArrival = scenario.Arrival(c.setup.workload, c.seed, len(c.outcomes), c.now)
	}
}

// NextArrival is when the next job comes, or workload.Never.
func (c *Core) NextArrival() Time { return c.nextArrival }

// AdvanceTo moves the clock forward. Past the time limit it stops at the limit, ends the
// episode and returns false, and the simulator must return.
func (c *Core) AdvanceTo(t Time) bool {
	if t > c.setup.maxTime {
		c.now, c.over, c.truncated = c.setup.maxTime, true, true
		return false
	}
	c.now = t
	return true
}

// Draw is a random key that depends only on the seed, the job and the stage, so that all
// policies meet the same luck. Reseeding changes it: ask again after each Advance.
func (c *Core) Draw(job *Job, stage int) uint64 {
	return rng.Mix(rng.Key(c.seed, rng.Tasks), uint64(job.id)<<32|uint64(stage))
}

// Spec is the job as the workload gives it, true durations included.
func (c *Core) Spec(job *Job) *workload.Job { return job.spec }

// AtSlot returns the job that holds a slot, or held it last.
func (c *Core) AtSlot(slot int) *Job { return c.slots[slot] }

// Outcomes lists the jobs that have arrived, by id.
func (c *Core) Outcomes() []Outcome { return c.outcomes }

// MeanWaitAndSpan splits the jobs' mean time in the system, in seconds, at the start of each
// one's first task. Unfinished jobs count up to the present.
func (c *Core) MeanWaitAndSpan() (wait, span float64) {
	for _, job := range c.outcomes {
		if job.Start < 0 {
			job.Start = c.now
		}
		if job.Finish < 0 {
			job.Finish = c.now
		}
		wait += (job.Start - job.Arrival).Seconds()
		span += (job.Finish - job.Start).Seconds()
	}
	jobs := float64(max(1, len(c.outcomes)))
	return wait / jobs, span / jobs
}

// Arrive admits the next job. The clock must stand at NextArrival.
func (c *Core) Arrive() *Job {
	job := c.admit(c.next, c.now)
	for i := range job.stages {
		tasks := int32(job.spec.Stages[i].Tasks)
		job.stages[i] = Stage{tasks: tasks, unstarted: tasks, estimate: c.firstEstimate(job, i)}
	}
	job.derive()
	work := job.work
	if c.setup.estimates != exact {
		work = c.setup.work(job.spec)
	}
	job.weight = c.setup.weight(work)
	c.accrue()
	c.costRate += job.weight
	c.outcomes = append(c.outcomes, Outcome{Job: job.spec, Work: work, Arrival: c.now, Start: -1, Finish: -1})
	c.drawNext()
	return job
}

// admit gives a job the next id and a slot, with room for its stages.
func (c *Core) admit(spec *workload.Job, arrival Time) *Job {
	if len(c.freeSlots) == 0 {
		c.freeSlots = append(c.freeSlots, int32(len(c.slots)))
		c.slots = append(c.slots, &Job{slot: len(c.slots)})
	}
	job := c.slots[c.freeSlots[len(c.freeSlots)-1]]
	c.freeSlots = c.freeSlots[:len(c.freeSlots)-1]
	job.spec, job.id, job.arrival, job.start = spec, c.firstID+len(c.slotOf), arrival, -1
	job.stages = simkit.Sized(job.stages, len(spec.Stages))
	c.jobs, c.slotOf = append(c.jobs, job), append(c.slotOf, int32(job.slot))
	return job
}

// StartTask starts a task of a runnable stage now, and returns how many started before it.
func (c *Core) StartTask(job *Job, stage int) int {
	s := &job.stages[stage]
	s.unstarted--
	s.running++
	job.unstarted--
	job.running++
	if job.start < 0 {
		job.start, c.outcomes[job.id].Start = c.now, c.now
	}
	return int(s.tasks - s.unstarted - 1)
}

// EndTask ends a running task that took the given time. If the stage has then Finished,
// the simulator calls EndStage.
func (c *Core) EndTask(job *Job, stage int, took Time) {
	s := &job.stages[stage]
	s.running--
	job.running--
	job.workLeft -= s.estimate
	c.tasks++
	if c.setup.estimates == hidden {
		job.learn(s, took)
	}
}

// EndStage appends the children that a finished stage makes runnable, by index.
// If the job has then no StagesLeft, the simulator calls Depart.
func (c *Core) EndStage(job *Job, stage int, unlocked []int32) []int32 {
	job.stagesLeft--
	for _, child := range job.Children(stage) {
		if job.stages[child].blockers--; job.stages[child].blockers == 0 {
			unlocked = append(unlocked, child)
		}
	}
	return unlocked
}

// Depart removes a finished job. With the last one the episode is Over.
func (c *Core) Depart(job *Job) {
	c.accrue()
	c.costRate -= job.weight
	c.outcomes[job.id].Finish = c.now
	c.finished = append(c.finished, job.id)
	c.slotOf[job.id] = -1
	c.freeSlots = append(c.freeSlots, int32(job.slot))
	at := sort.Search(len(c.jobs), func(i int) bool { return c.jobs[i].id >= job.id })
	c.jobs = simkit.Remove(c.jobs, at)
	if len(c.jobs) == 0 {
		c.costRate, c.over = 0, c.next == nil
	}
}

// Notify shows the present moment to a policy that watches.
func (c *Core) Notify() {
	if c.watcher != nil {
		c.listed = false
		c.watcher.Watch(&c.View)
		c.listed = false
	}
}

// Tracing reports whether the simulator should Record what its machines do.
func (c *Core) Tracing() bool { return c.tracing }

// Record adds a span to the timeline.
func (c *Core) Record(span Span) { c.spans = append(c.spans, span) }

// accrue charges the time since the last change in the jobs in the system.
func (c *Core) accrue() {
	rate := c.costRate
	if c.setup.objective == Makespan {
		rate = 1
	}
	c.cost += float64(rate * (c.now - c.costTime).Seconds())
	c.costTime = c.now
}

func (c *Core) clone() *Core {
	twin := *c
	twin.listed, twin.candidates, twin.optionIDs, twin.watcher = false, nil, nil, nil
	twin.slotOf, twin.freeSlots = slices.Clone(c.slotOf), slices.Clone(c.freeSlots)
	twin.outcomes, twin.finished = slices.Clone(c.outcomes), slices.Clone(c.finished)
	twin.spans = slices.Clone(c.spans)
	twin.slots, twin.jobs = make([]*Job, len(c.slots)), make([]*Job, len(c.jobs))
	for i, job := range c.slots {
		copied := *job
		copied.stages, copied.descendantWork = slices.Clone(job.stages), slices.Clone(job.descendantWork)
		twin.slots[i] = &copied
	}
	for i, job := range c.jobs {
		twin.jobs[i] = twin.slots[job.slot]
	}
	twin.sim = c.sim.Clone(&twin)
	return &twin
}
