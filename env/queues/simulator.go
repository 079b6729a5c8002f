package queues

import (
	"fmt"
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

const idle = -1

type worker struct {
	// queue is in order of job id.
	queue []Entry
	// running is the slot of the job whose task began at started, or idle.
	running int32
	// listed says that the worker is in turns or held.
	listed  bool
	started env.Time
	// end and queued are true times, which placement reads and policies never see.
	end, queued env.Time
}

// jobState is the model's own part of a job in the system.
type jobState struct {
	// estimate and unstartedWork repeat what the core knows, close together for queue scans.
	estimate, unstartedWork env.Time
	duration                env.Time
	entries                 int32
}

type simulator struct {
	cluster
	core *env.Core
	view View

	workers []worker
	jobs    []jobState // by slot
	ends    simkit.Queue[int32]
	// turns lists this instant's idle workers with a queue, by index, and turn is the next
	// of them. Those in held wait for the next instant.
	turns, held []int32
	turn        int
	// worked is the length of the finished tasks, in microseconds.
	worked float64

	placer   placer
	forecast forecast
}

func (s *simulator) Reset() {
	for i := range s.workers {
		s.workers[i] = worker{queue: s.workers[i].queue[:0], running: idle}
	}
	s.ends.Reset()
	s.turns, s.held, s.turn, s.worked = s.turns[:0], s.held[:0], 0, 0
	s.forecast.valid = false
}

func (s *simulator) Advance() {
	for {
		for ; s.turn < len(s.turns); s.turn++ {
			if len(s.offered().queue) > 1 {
				return
			}
			s.start(0)
		}
		if !s.beginInstant() {
			return
		}
	}
}

func (s *simulator) offered() *worker { return &s.workers[s.turns[s.turn]] }

// beginInstant ends the tasks and places the jobs of the next instant, and lines up the idle
// workers. It reports whether the episode goes on.
func (s *simulator) beginInstant() bool {
	now := min(s.nextEnd(), s.core.NextArrival())
	if !s.core.AdvanceTo(now) {
		return false
	}
	s.turns, s.held, s.turn = append(s.turns[:0], s.held...), s.held[:0], 0
	for s.nextEnd() == now {
		_, index := s.ends.Pop()
		s.finish(index)
	}
	if s.core.NextArrival() == now {
		for s.core.NextArrival() == now {
			s.place(s.core.Arrive())
		}
		s.core.Notify()
	}
	if len(s.turns) > 1 {
		slices.Sort(s.turns)
	}
	return !s.core.Over()
}

func (s *simulator) nextEnd() env.Time {
	if s.ends.Len() == 0 {
		return workload.Never
	}
	end, _ := s.ends.Peek()
	return end
}

func (s *simulator) finish(index int32) {
	w := &s.workers[index]
	job, j := s.core.AtSlot(int(w.running)), &s.jobs[w.running]
	s.core.EndTask(job, 0, j.duration)
	s.worked += float64(j.duration)
	if stage := job.Stage(0); stage.Finished() {
		s.core.EndStage(job, 0, nil)
		s.core.Depart(job)
	} else if stage.Estimate() != j.estimate {
		s.readEstimate(job)
	}
	w.running = idle
	s.lineUp(index)
}

// readEstimate takes up a job's estimate, when it arrives and when a hidden one is learned.
func (s *simulator) readEstimate(job *env.Job) {
	j := &s.jobs[job.Slot()]
	j.estimate = job.Stage(0).Estimate()
	j.unstartedWork = env.Time(job.Unstarted()) * j.estimate
	s.forecast.valid = false
}

// lineUp gives a worker a turn in this instant, if it is idle and has a queue.
func (s *simulator) lineUp(index int32) {
	if w := &s.workers[index]; w.running == idle && !w.listed && len(w.queue) > 0 {
		w.listed, s.turns = true, append(s.turns, index)
	}
}

// start runs a task of an entry on the worker whose turn it is.
func (s *simulator) start(position int) {
	index, w, now := s.turns[s.turn], s.offered(), s.core.Now()
	entry := &w.queue[position]
	job, j := s.core.AtSlot(entry.Slot()), &s.jobs[entry.slot]
	s.core.StartTask(job, 0)
	j.unstartedWork -= j.estimate
	w.running, w.listed, w.started, w.end = entry.slot, false, now, now+j.duration
	w.queued -= j.duration
	s.ends.Push(w.end, index)
	entry.waiting--
	if s.forecast.valid {
		s.forecast.noteStart(index, *entry)
	}
	if entry.waiting == 0 {
		w.queue = simkit.Remove(w.queue, position)
		j.entries--
	}
	if s.core.Tracing() {
		s.core.Record(env.Span{Machine: index, Job: int32(job.ID()), Share: 1, Start: now, End: w.end})
	}
}

func (s *simulator) Apply(action env.Action) error {
	if action.Hold {
		s.held = append(s.held, s.turns[s.turn])
		s.turn++
		return nil
	}
	if action.Option != 0 {
		return fmt.Errorf("there is no option %d: the only one is 0", action.Option)
	}
	slot := s.core.Job(action.Job).Slot()
	position := slices.IndexFunc(s.offered().queue, func(e Entry) bool { return e.Slot() == slot })
	if position < 0 {
		return fmt.Errorf("job %d has no task waiting on worker %d", action.Job, s.turns[s.turn])
	}
	s.start(position)
	s.turn++
	return nil
}

func (s *simulator) CanHold() bool { return s.ends.Len() > 0 || s.core.NextArrival() != workload.Never }

func (s *simulator) Candidates(dst []env.Candidate) []env.Candidate {
	if s.turn == len(s.turns) {
		return dst // a watcher is asking, and no worker is idle
	}
	for _, entry := range s.offered().queue {
		dst = append(dst, env.Candidate{Job: s.core.AtSlot(entry.Slot()), Options: 1})
	}
	return dst
}

func (s *simulator) OptionIDs(_ env.Candidate, dst []int32) []int32 { return append(dst, 0) }

func (s *simulator) OptionFeatures(env.Candidate, []int32, env.Table) {}

func (s *simulator) Own() any { return &s.view }

func (s *simulator) Clone(core *env.Core) env.Simulator {
	twin := *s
	twin.core, twin.view.s, twin.placer, twin.forecast = core, &twin, placer{}, forecast{}
	twin.workers, twin.jobs, twin.ends = slices.Clone(s.workers), slices.Clone(s.jobs), s.ends.Clone()
	for i := range twin.workers {
		twin.workers[i].queue = slices.Clone(s.workers[i].queue)
	}
	twin.turns, twin.held = slices.Clone(s.turns), slices.Clone(s.held)
	return &twin
}

func (s *simulator) Utilization() float64 {
	now, worked := s.core.Now(), s.worked
	for i := range s.workers {
		if w := &s.workers[i]; w.running != idle {
			worked += float64(now - w.started)
		}
	}
	return min(1, worked/max(1, float64(now)*float64(len(s.workers))))
}

func (s *simulator) Measures() []env.Measure {
	wait, span := s.core.MeanWaitAndSpan()
	return []env.Measure{{Name: "mean_span_s", Value: span}, {Name: "mean_wait_s", Value: wait}}
}
