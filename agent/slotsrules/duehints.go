package slotsrules

import (
	"math"

	"github.com/dagym/dagym/agent/rules"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
)

// dueHints are what the hints for deadlines go by: reserve-atc as it was tuned for slots-deadlines-v1.
// Checkpoints were trained on these numbers, so they stay as they are.
type dueHints struct {
	sparing
	rank rules.Rank
}

func newDueHints() dueHints {
	const lookahead, lead = 652, 2.51
	_, rankBy := rules.ApparentTardinessCost()
	return dueHints{sparing{Spare: 0.644, LongTask: 0.00524, LargeJob: 0.0232, CrowdPower: 1.5, Doubt: 0.173}, rankBy([]float64{lookahead, lead})}
}

func countsDeadlines(view *env.View) bool { return view.Objective().Name == "tardiness" }

func (h dueHints) features(view *env.View, rows *env.Rows) {
	if !countsDeadlines(view) || !rows.Jobs.Wants(jobDueRoom, jobDueFirst, jobDueExcess) && !rows.WantsGlobal(globalDueRoom) {
		return
	}
	cluster := view.Own().(*slots.View)
	limits := h.limits(view, cluster, cluster.ReadyJobs())
	hasRoom := func(job *env.Job) bool {
		return limits.room(job, cluster.LongestPath(job), expectedTime(cluster, job, view.Now())) > 0
	}
	var first *env.Job
	least := math.Inf(1)
	for _, job := range view.Jobs() {
		if len(cluster.Ready(job)) == 0 {
			continue
		}
		if rank := h.rank(view, job); rank < least && hasRoom(job) {
			first, least = job, rank
		}
	}
	// Only another objective gives 0. A guard then sees that these hints are gone, and not that the rule holds.
	rows.Global[globalDueRoom] = (1 + env.Bit(first != nil)) / 2
	for row, w := range rows.Wanted {
		if x := rows.Jobs.Row(row); len(cluster.Ready(w.Job)) > 0 {
			// The rank of a job without a deadline is huge.
			const mostExcess = 100
			x[jobDueRoom], x[jobDueFirst] = env.Bit(hasRoom(w.Job)), env.Bit(w.Job == first)
			x[jobDueExcess] = float32(min(max(0, h.rank(view, w.Job)-least), mostExcess))
		}
	}
}
