package slots

import (
	"github.com/dagym/dagym/env"
)

// View is what a scheduler knows of the slots at a decision. It is read-only, and env.View.Own
// returns it. Its methods take jobs that are in the system.
type View struct{ s *simulator }

// Slots is the size of the cluster.
func (v *View) Slots() int { return v.s.slots }

// Free counts the slots that run no task.
func (v *View) Free() int { return v.s.free }

// Roomy reports whether over a quarter of the slots are free. A guard then doubts a hold.
func (v *View) Roomy() bool { return 4*v.s.free > v.s.slots }

// Ready lists a job's ready stages, by index. It is valid until the next step. Do not change it.
func (v *View) Ready(job *env.Job) []int32 { return v.s.state(job).ready }

// Submitted is when the Spark job that a ready stage belongs to was submitted.
func (v *View) Submitted(job *env.Job, stage int) env.Time {
	return v.s.state(job).stages[stage].submitted
}

// LongestPath is the job's first ready stage with the longest way to the job's end, counting
// both the chain of tasks and the chain of work spread over all slots. It is -1 if none is ready.
func (v *View) LongestPath(job *env.Job) int {
	best, longest := none, -1.0
	for _, stage := range v.Ready(job) {
		if time := v.s.pathTime(job.Stage(int(stage))); time > longest {
			best, longest = int(stage), time
		}
	}
	return best
}

// pathTime is in microseconds.
func (s *simulator) pathTime(stage *env.Stage) float64 {
	return float64(stage.CriticalTime()) + float64(stage.CriticalWork())/float64(s.slots)
}

// Grant is the action that lets a ready stage run so many more tasks, or as many as it could.
func (v *View) Grant(job *env.Job, stage, more int) env.Action {
	progress := job.Stage(stage)
	return env.Action{Job: job.ID(), Stage: stage, Option: min(progress.Running()+more, v.s.greatestQuota(progress))}
}

// ReadyJobs counts the jobs that have a ready stage.
func (v *View) ReadyJobs() (count int) {
	for _, job := range v.s.core.Jobs() {
		count += min(1, len(v.Ready(job)))
	}
	return count
}

// Order ranks jobs by a key, least first, with ties to the oldest. A policy makes its Order
// once, since the view remembers the ranking under the last one that it was given.
type Order struct {
	// Key must depend on that job alone, and not on the time. It is never NaN.
	Key func(cluster *View, job *env.Job) float64
}

// Rank puts the jobs that have a ready stage in an order, and counts them. Only the jobs that
// have changed since the last call cost any time.
func (v *View) Rank(order *Order) int {
	s := v.s
	if s.rankedBy != order {
		s.rankedBy = order
		s.ranking.Forget()
	}
	return s.ranking.Update(&s.core.View, func(job *env.Job) (float64, bool) {
		if len(s.state(job).ready) == 0 {
			return 0, false
		}
		return order.Key(v, job), true
	})
}

// Ranked returns the job at a position, from 0, in the order that Rank has just been given.
func (v *View) Ranked(position int) (job *env.Job, key float64) {
	return v.s.ranking.At(position)
}
