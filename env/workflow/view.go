package workflow

import "github.com/dagym/dagym/env"

// View is what a policy may know of the machines and their plans beside env.View, whose Own
// returns it. All its times are estimates, and those that are floats are in microseconds.
type View struct{ s *simulator }

// Machines lists the machines. Do not change the list.
func (v *View) Machines() []Machine { return v.s.drawn }

// Offers has an offer for each of env.View's Candidates, in that order. It is valid until the
// next step. Do not change it.
func (v *View) Offers() []Offer {
	v.s.offers.update(v.s)
	return v.s.offers.list
}

// Era changes whenever time has passed. Until then ranks and estimates stay as they are.
func (v *View) Era() uint64 { return v.s.era }

// Opened counts the stages that have been candidates in this era. With OpenedAt, a policy can
// keep its own order of them, and never list them all.
func (v *View) Opened() int { return len(v.s.opened) }

// OpenedAt returns one of those stages, in the order of their coming. It is still a candidate if
// it has an Unstarted task.
func (v *View) OpenedAt(i int) (job *env.Job, stage int) {
	id := v.s.opened[i]
	return v.s.core.AtSlot(int(id.slot)), int(id.stage)
}

// Rank is a stage's upward rank: its mean time, plus the greatest, over its children, of the mean
// transfer and the child's rank.
func (v *View) Rank(job *env.Job, stage int) float64 { return v.s.jobs[job.Slot()].stages[stage].rank }

// MeanTime is the mean length of a stage's tasks over the machines that can run them.
func (v *View) MeanTime(job *env.Job, stage int) float64 {
	return v.s.jobs[job.Slot()].stages[stage].mean
}

// MeanTransfer is the mean time, over pairs of different machines, that the data takes from a
// stage to its k-th child.
func (v *View) MeanTransfer(job *env.Job, stage, k int) float64 {
	j, st := v.s.locate(job, stage)
	return v.s.meanTransfer(j.childrenOf(st)[k].mb)
}

// Options counts the machines that can run a stage.
func (v *View) Options(job *env.Job, stage int) int {
	return v.s.jobs[job.Slot()].stages[stage].choices.len()
}

// Option returns the k-th machine that can run a stage, and how long a task takes there.
func (v *View) Option(job *env.Job, stage, k int) (machine int, length env.Time) {
	j, st := v.s.locate(job, stage)
	c := &j.choicesOf(st)[k]
	return int(c.machine), c.time
}

// End is when a candidate's next task would end on a machine that can run it.
func (v *View) End(job *env.Job, stage, machine int) env.Time {
	j, st := v.s.locate(job, stage)
	c := &v.s.gather(j, st)[j.choiceAt(st, int32(machine))]
	return v.s.startOf(c, st.cores) + c.time
}

// Quickest is the machine on which a candidate's next task would end first.
func (v *View) Quickest(job *env.Job, stage int) int {
	return int(v.s.quickest(v.s.locate(job, stage)).machine)
}

// OptimisticCosts has PEFT's cost for each option of a stage: the least time from the task's end
// to the job's, if no machine were ever busy. Do not change the list.
func (v *View) OptimisticCosts(job *env.Job, stage int) []float64 {
	_, st := v.s.locate(job, stage)
	return v.s.optimisticOf(job, st)
}

// PlannedEnd is when the last of a job's assigned tasks is expected to end, and at least now.
func (v *View) PlannedEnd(job *env.Job) env.Time {
	end, stages := v.s.core.Now(), v.s.jobs[job.Slot()].stages
	for i := range stages {
		end = max(end, stages[i].end)
	}
	return end
}

// Shared reports whether transfers slow each other.
func (v *View) Shared() bool { return v.s.shared }

// Idle reports whether no task is assigned, so that a hold would last until the next arrival.
func (v *View) Idle() bool { return v.s.unended == 0 }
