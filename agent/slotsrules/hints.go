package slotsrules

import (
	"math"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
)

// hinted is the sparing that the hints go by. Checkpoints were trained on it, so it stays as it
// is when reserve's defaults are tuned again.
var hinted = sparing{Spare: 0.5, LongTask: 1.1, LargeJob: 1.4, CrowdPower: 0.35, Doubt: 5.5}

var hints env.Columns

var (
	jobExpectedTime   = env.Declare(&hints.Job, env.Column{Name: "expected_time", Unit: env.Seconds, About: "unstarted_time as least-work corrects it; without a ready stage, all of a job's hints are 0"})
	jobExpectedExcess = env.Declare(&hints.Job, env.Column{Name: "expected_excess", Unit: env.Count, Backlog: true, About: "its expected_time over the least of a job with room, less 1, or 0"})
	jobHasRoom        = env.Declare(&hints.Job, env.Column{Name: "has_room", Unit: env.Flag, About: "reserve would let its longest_path stage start a task"})
	jobFirstWithRoom  = env.Declare(&hints.Job, env.Column{Name: "first_with_room", Unit: env.Flag, Backlog: true, About: "the oldest job with room and the least expected_time"})
	jobArrivalsInTask = env.Declare(&hints.Job, env.Column{Name: "arrivals_in_task", Unit: env.Count, About: "jobs that lately came in the time of one task of its longest_path stage"})
	jobArrivalsInWork = env.Declare(&hints.Job, env.Column{Name: "arrivals_in_work", Unit: env.Count, About: "jobs that lately came in its expected_time"})

	jobDueRoom   = env.Declare(&hints.Job, env.Column{Name: "due_room", Unit: env.Flag, About: "has_room for a tuned reserve-atc; the due columns are 0 unless the objective is tardiness"})
	jobDueFirst  = env.Declare(&hints.Job, env.Column{Name: "due_first", Unit: env.Flag, Backlog: true, About: "the job that this rule would serve"})
	jobDueExcess = env.Declare(&hints.Job, env.Column{Name: "due_excess", Unit: env.Count, Backlog: true, About: "the logarithm of that job's index over this one's, or 0"})
)

var (
	globalAnyRoom            = env.Declare(&hints.Global, env.Column{Name: "any_room", Unit: env.Flag, Backlog: true, About: "some job has room"})
	globalArrivalsInBusyTask = env.Declare(&hints.Global, env.Column{Name: "arrivals_in_busy_task", Unit: env.Count, About: "jobs that lately came in the time of the workload's busy task"})
	globalUntriedShare       = env.Declare(&hints.Global, env.Column{Name: "untried_share", Unit: env.Ratio, About: "share of the slots that reserve allows a job whose stage is untried"})
	globalDueRoom            = env.Declare(&hints.Global, env.Column{Name: "due_room", Unit: env.Ratio, Backlog: true, About: "1 if some job has due_room, and else a half"})
)

var (
	optionFillsRoom = env.Declare(&hints.Option, env.Column{Name: "fills_room", Unit: env.Flag, About: "the quota that reserve would give the stage"})
	optionOverRoom  = env.Declare(&hints.Option, env.Column{Name: "over_room", Unit: env.Count, About: "tasks above that quota"})
	optionUnderRoom = env.Declare(&hints.Option, env.Column{Name: "under_room", Unit: env.Count, About: "tasks below that quota"})
	optionDueFills  = env.Declare(&hints.Option, env.Column{Name: "due_fills", Unit: env.Flag, About: "fills_room for a tuned reserve-atc"})
	optionDueOver   = env.Declare(&hints.Option, env.Column{Name: "due_over", Unit: env.Count, About: "tasks above that quota"})
	optionDueUnder  = env.Declare(&hints.Option, env.Column{Name: "due_under", Unit: env.Count, About: "tasks below that quota"})
)

// Model is slots.Model with columns that tell what the baselines reserve and reserve-atc would do, and why.
func Model() *env.Model {
	model := slots.Model()
	model.Hints = &env.Hints{New: func() env.Hinter { return hinter{newDueHints()} }, Landmarks: landmarks, Columns: hints}
	return model
}

type hinter struct{ due dueHints }

func (h hinter) Features(view *env.View, rows *env.Rows) {
	h.due.features(view, rows)
	cluster, g, now, rate := view.Own().(*slots.View), rows.Global, view.Now(), view.ArrivalRate()*1e-6
	g[globalArrivalsInBusyTask] = float32(rate * float64(view.BusyTask()))
	var limits limits
	wantsFirst := rows.Jobs.Wants(jobExpectedExcess, jobFirstWithRoom) || rows.WantsGlobal(globalAnyRoom)
	wantsRoom := rows.Jobs.Wants(jobHasRoom)
	if wantsFirst || wantsRoom || rows.WantsGlobal(globalUntriedShare) {
		limits = hinted.limits(view, cluster, cluster.ReadyJobs())
		g[globalUntriedShare] = float32(limits.untried) / float32(cluster.Slots())
	}
	var first *env.Job
	var least float32
	if wantsFirst {
		first, least = limits.firstWithRoom()
		g[globalAnyRoom] = env.Bit(first != nil)
	}
	for row, w := range rows.Wanted {
		stage := cluster.LongestPath(w.Job)
		if stage < 0 {
			continue
		}
		x, time := rows.Jobs.Row(row), expectedTime(cluster, w.Job, now)
		x[jobExpectedTime], x[jobHasRoom] = float32(time*1e-6), env.Bit(wantsRoom && limits.room(w.Job, stage, time) > 0)
		x[jobArrivalsInTask], x[jobArrivalsInWork] = float32(rate*expectedTask(w.Job.Stage(stage), now)), float32(rate*time)
		if first != nil {
			x[jobFirstWithRoom], x[jobExpectedExcess] = env.Bit(w.Job == first), max(0, x[jobExpectedTime]-least)/max(least, 1e-6)
		}
	}
}

// firstWithRoom returns the oldest job with room and the least expected time, or nil, and that time in seconds.
func (l *limits) firstWithRoom() (first *env.Job, seconds float32) {
	least := math.Inf(1)
	for _, job := range l.view.Jobs() {
		if len(l.cluster.Ready(job)) == 0 {
			continue
		}
		if time := expectedTime(l.cluster, job, l.view.Now()); time < least && l.room(job, l.cluster.LongestPath(job), time) > 0 {
			first, least = job, time
		}
	}
	return first, float32(least * 1e-6)
}

func (h hinter) OptionFeatures(view *env.View, c env.Candidate, ids []int32, rows env.Table) {
	compare := func(s sparing, fills, over, under int) {
		if !rows.Wants(fills, over, under) {
			return
		}
		room, running := s.roomOf(view, c), c.Job.Stage(c.Stage).Running()
		for row, quota := range ids {
			x, added := rows.Row(row), int(quota)-running
			x[fills], x[over], x[under] = env.Bit(added == room), float32(max(0, added-room)), float32(max(0, room-added))
		}
	}
	compare(hinted, optionFillsRoom, optionOverRoom, optionUnderRoom)
	if countsDeadlines(view) {
		compare(h.due.sparing, optionDueFills, optionDueOver, optionDueUnder)
	}
}

// roomOf is a candidate's room, from 0 to its number of options.
func (s sparing) roomOf(view *env.View, c env.Candidate) int {
	cluster := view.Own().(*slots.View)
	limits := s.limits(view, cluster, cluster.ReadyJobs())
	return min(max(0, limits.room(c.Job, c.Stage, expectedTime(cluster, c.Job, view.Now()))), c.Options)
}

// landmarks appends the quotas of a candidate that would leave just a few slots free, and the one
// that fills its room. Those slots let a small job start at once, so one more or less matters.
func landmarks(view *env.View, c env.Candidate, dst []int32) []int32 {
	running, free := c.Job.Stage(c.Stage).Running(), view.Own().(*slots.View).Free()
	for _, spare := range [...]int{1, 2, 3, 4, 6, 8} {
		if more := free - spare; more >= 1 && more <= c.Options {
			dst = append(dst, int32(running+more))
		}
	}
	if room := hinted.roomOf(view, c); room > 0 {
		dst = append(dst, int32(running+room))
	}
	return dst
}
