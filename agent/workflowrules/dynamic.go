package workflowrules

import (
	"math"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/env/workflow"
)

func dynamicBaseline() agent.Baseline {
	return agent.Baseline{
		Name: "dynamic",
		About: "the smallest job's greatest rank first, on the machine where its end plus a price for its transfers over a shared network is least; " +
			"a task that would wait long there is left for later",
		Params: []agent.Param{
			{Name: "moved", About: "the price of a second of the task's own transfers", Default: 3.2, Min: 0, Max: 10},
			{Name: "apart", About: "the price of a second of transfer that it forces on its children", Default: 5.6, Min: 0, Max: 15},
			{Name: "crowd", About: "the power of the number of jobs by which both prices grow", Default: 0.25, Min: 0, Max: 1.5},
			{Name: "backlog", About: "the price of a second of other transfers on its links", Default: 2, Min: 0, Max: 10},
			{Name: "ahead", About: "how much its children's expected end counts in place of its own", Default: 0.33, Min: 0, Max: 1},
			{Name: "reach", About: "for how many of its job's mean stages a task may wait in a plan", Default: 8, Min: 0.1, Max: 100, Log: true},
		},
		Suits: func(setup *env.Setup) bool {
			set := setup.Settings()
			return isNarrow(setup) && (setup.Load() > 0 || set["network"] != "dedicated" || set["offer"] != "planned")
		},
		New: func(p []float64) agent.Policy {
			return &dynamic{moved: p[0], apart: p[1], crowd: p[2], backlog: p[3], ahead: p[4], reach: p[5]}
		},
	}
}

func untunedDynamic() *dynamic {
	baseline := dynamicBaseline()
	defaults, _ := baseline.Values(nil) // Only a given value can be wrong.
	return baseline.New(defaults).(*dynamic)
}

// dynamic keeps data where it is, since on a shared network each transfer delays everyone else's.
type dynamic struct {
	moved, apart, crowd, backlog, ahead, reach float64

	order []ranked
}

// ranked is an offer with the size of its job.
type ranked struct {
	size  float64
	offer *workflow.Offer
}

// mostTried bounds the offers that are looked at before the rule holds.
const mostTried = 24

func (*dynamic) Reset(uint64) {}

func (d *dynamic) Act(view *env.View) env.Action {
	own := view.Own().(*workflow.View)
	price := d.price(view)
	for _, r := range d.first(view, own.Offers()) {
		job, stage := r.offer.Job, int(r.offer.Stage)
		look := d.cheapest(outlooks(view, job, stage), price)
		if wait := float64(look.Start - look.Longest - view.Now()); wait*float64(job.StageCount()) <= d.reach*float64(job.Work()) || own.Idle() {
			return env.Action{Job: job.ID(), Stage: stage, Option: look.Machine}
		}
	}
	return env.Action{Hold: true}
}

// first lists the first offers by the size of their job, if each job's end counts, and then by rank.
func (d *dynamic) first(view *env.View, offers []workflow.Offer) []ranked {
	d.order = d.order[:0]
	bySize := view.Objective().Charge != nil
	for i := range offers {
		o, size, at := &offers[i], 0.0, len(d.order)
		if bySize {
			size = float64(o.Job.WorkLeft()) / o.Job.Weight()
		}
		for at > 0 && (size < d.order[at-1].size || size == d.order[at-1].size && o.Rank > d.order[at-1].offer.Rank) {
			at--
		}
		if at < mostTried {
			d.order = slices.Insert(d.order[:min(len(d.order), mostTried-1)], at, ranked{size, o})
		}
	}
	return d.order
}

func outlooks(view *env.View, job *env.Job, stage int) []workflow.Outlook {
	return view.Own().(*workflow.View).Outlooks(job, stage, workflow.Traffic|workflow.Children)
}

// price is the factor by which a crowd makes transfers dearer. On a dedicated network they cost
// only their own time, which the task's end has already.
func (d *dynamic) price(view *env.View) float64 {
	if !view.Own().(*workflow.View).Shared() {
		return 0
	}
	return simkit.Pow(float64(len(view.Jobs())), d.crowd)
}

func (d *dynamic) cost(l *workflow.Outlook, price float64) float64 {
	end := float64(l.End) + float64(d.ahead*float64(max(0, l.Path-l.End))) + float64(d.backlog*float64(l.Backlog))
	return end + float64(price*(float64(d.moved*float64(l.Moved))+float64(d.apart*float64(l.Apart))))
}

func (d *dynamic) cheapest(looks []workflow.Outlook, price float64) (best *workflow.Outlook) {
	least := math.Inf(1)
	for i := range looks {
		if cost := d.cost(&looks[i], price); cost < least {
			best, least = &looks[i], cost
		}
	}
	return best
}
