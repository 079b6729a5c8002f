package env

import (
	"errors"
	"fmt"

	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// Env plays episodes of one Setup. It is not safe for concurrent use.
type Env struct {
	// setup is the one that New was given. The core has that of the present episode.
	setup *Setup
	core  *Core
	// closed says that a step has reported the episode's end, or that none has begun.
	closed      bool
	decisions   int
	lastStep    Time
	totalCost   float64
	reported    []int
	finishTimes []Time
}

// Step is what happened between one decision and the next.
type Step struct {
	// Reward is minus the cost under the objective. The first includes the time before it.
	Reward float64
	// Elapsed is the simulated time that passed. Discount by it, and not by steps.
	Elapsed Time
	// Finished lists the ids of the jobs that ended. It is valid until the next step.
	Finished []int
	// FinishTimes has the exact time at which each of those ended, and is valid as long.
	FinishTimes []Time
	// Terminated says that all jobs are done, Truncated that a limit cut the episode short.
	Terminated, Truncated bool
}

// ErrOver is the error of a step with no episode under way.
var ErrOver = errors.New("no episode is under way: reset first")

// New makes an environment. Call Reset to begin an episode.
func New(setup *Setup) *Env {
	e := &Env{setup: setup, core: &Core{}, closed: true}
	e.enter(setup.Episode(0))
	return e
}

// enter makes the core and the simulator anew, for an episode on another cluster.
func (e *Env) enter(setup *Setup) {
	c := e.core
	*c = Core{View: View{setup: setup, core: c, size: setup.Size(), over: true, epoch: c.epoch}, tracing: c.tracing, watcher: c.watcher}
	c.sim = setup.cluster.NewSimulator(c)
}

// Setup is what the environment plays. Among instances, it is that of the present episode.
func (e *Env) Setup() *Setup { return e.core.setup }

// View is what a policy may read.
func (e *Env) View() *View { return &e.core.View }

// Over reports whether no decision is pending.
func (e *Env) Over() bool { return e.core.over }

// Reset begins the episode of a seed and runs to its first decision. An episode may have
// none. It is then Over at once, and one Step, whatever its action, reports it whole.
func (e *Env) Reset(seed uint64) {
	e.closed, e.decisions, e.lastStep, e.totalCost = false, 0, 0, 0
	if setup := e.setup.Episode(seed); setup != e.core.setup {
		e.enter(setup)
	}
	e.core.reset(seed)
	e.core.sim.Reset()
	e.core.sim.Advance()
}

// Step takes an action and runs to the next decision. An illegal action changes nothing,
// and its error wraps ErrIllegal and names the rule.
func (e *Env) Step(action Action) (Step, error) {
	c := e.core
	if e.closed {
		return Step{}, ErrOver
	}
	if !c.over {
		if err := e.apply(action); err != nil {
			return Step{}, fmt.Errorf("%w: %w", ErrIllegal, err)
		}
		e.decisions++
		c.listed = false
		c.sim.Advance()
		if !c.over && e.decisions >= c.setup.maxSteps {
			c.over, c.truncated = true, true
		}
	}
	c.accrue()
	e.reported, c.finished = c.finished, e.reported[:0]
	e.finishTimes = e.finishTimes[:0]
	for _, id := range e.reported {
		e.finishTimes = append(e.finishTimes, c.outcomes[id].Finish)
	}
	step := Step{
		Reward: 0 - c.meter.cost, Elapsed: c.now - e.lastStep, Finished: e.reported, FinishTimes: e.finishTimes,
		Terminated: c.over && !c.truncated, Truncated: c.truncated,
	}
	e.totalCost += c.meter.cost
	c.meter.cost, c.listed, e.lastStep, e.closed = 0, false, c.now, c.over
	return step, nil
}

func (e *Env) apply(action Action) error {
	c := e.core
	if action.Hold {
		if !c.sim.CanHold() {
			return errors.New("holding is not allowed now, since nothing else would happen")
		}
		return c.sim.Apply(action)
	}
	job := c.Job(action.Job)
	if job == nil {
		return fmt.Errorf("job %d is not in the system", action.Job)
	}
	if action.Stage < 0 || action.Stage >= len(job.stages) {
		return fmt.Errorf("job %d has no stage %d", action.Job, action.Stage)
	}
	return c.sim.Apply(action)
}

// prefetcher is a simulator that can ask for its own memory, and for that of some jobs.
type prefetcher interface{ Prefetch(jobs []*Job) }

// Prefetch asks the processor for the memory that the next step will need, and changes nothing. It
// pays where so many environments take turns that each has left the cache by its next one.
func (e *Env) Prefetch() {
	c := e.core
	c.running.Prefetch()
	if sim, ok := c.sim.(prefetcher); ok {
		// In a backlog a step meets few of the jobs.
		const mostJobs = 32
		jobs := c.jobs[:min(len(c.jobs), mostJobs)]
		for _, job := range jobs {
			if job.running > 0 {
				simkit.Prefetch(job.stages)
			}
		}
		sim.Prefetch(jobs)
	}
}

// StopAt truncates the present episode at a time, unless max_time comes first.
func (e *Env) StopAt(t Time) { e.core.maxTime = min(max(t, e.core.now), e.core.setup.maxTime) }

// Watch sets the watcher, or none, before an episode begins.
func (e *Env) Watch(watcher Watcher) { e.core.watcher = watcher }

// Trace turns the recording of Spans on or off, before an episode begins.
func (e *Env) Trace(on bool) { e.core.tracing = on }

// Spans is the timeline so far, in order of start. It is valid until the next reset.
// A span is recorded when it starts, so some may end after the present.
func (e *Env) Spans() []Span { return e.core.spans }

// TakeSpans hands the spans so far to a function, and forgets them. While machines may leave, it
// keeps back the first that could yet be cut short, and those after it.
func (e *Env) TakeSpans(each func(Span)) {
	c, taken := e.core, 0
	for ; taken < len(c.spans) && (c.spans[taken].End <= c.now || c.over || c.NextResize() == workload.Never); taken++ {
		each(c.spans[taken])
	}
	if taken > 0 {
		c.spans = c.spans[:copy(c.spans, c.spans[taken:])]
	}
}

// Span is a stretch of time that one machine gives to one stage.
type Span struct {
	Machine, Job, Stage int32
	// Task is the number of the task in its stage, from 0. It is 0 for a span that is Moving.
	Task int32
	// Share is the part of the machine that is taken, up to 1.
	Share      float32
	Start, End Time
	// Moving marks time spent on the way to the stage, and not on a task.
	Moving bool
	// Stopped marks an attempt that failed, or whose machine left. The task runs again later.
	Stopped bool
	// Transfer marks a Moving span in which the task's input comes over the network: so many MB
	// of the stage Parent, from the machine From. It takes no Share of the machine, and is
	// recorded once its end is known, so it may be out of order.
	Transfer     bool
	From, Parent int32
	MB           float32
}
