package rigidrules

import (
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/rigid"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

func easy() agent.Baseline {
	names := []string{"arrival", "shortest", "area", "wfp3", "f1"}
	rules := []agent.Rule{backfillIn(nil), backfillIn(shortest()), backfillIn(smallestArea()), backfillByWFP3, backfillIn(f1())}
	return agent.Baseline{
		Name: "easy", About: "EASY backfilling: the head has a reservation, and a job may pass it if that is not delayed",
		Params: []agent.Param{{Name: "order", Choices: names, Max: float64(len(names) - 1), About: "the order of the queue"}},
		New:    func(params []float64) agent.Policy { return rules[int(math.Round(params[0]))] },
	}
}

func backfillIn(order *rigid.Order) agent.Rule {
	return func(view *env.View) env.Action {
		v := own(view)
		return backfill(v, v.Head(order), order)
	}
}

// backfill starts the head, or else the first stage in an order that would not delay it.
func backfill(v *rigid.View, head rigid.Request, order *rigid.Order) env.Action {
	if head.Procs <= v.Free() {
		return head.Start()
	}
	return startIf(v.First(order, v.Reserve(head.Procs)))
}

func shortest() *rigid.Order {
	return &rigid.Order{Key: func(r rigid.Request) float64 { return float64(r.Estimate) }}
}

func smallestArea() *rigid.Order {
	return &rigid.Order{Key: func(r rigid.Request) float64 { return float64(r.Estimate) * float64(r.Procs) }}
}

// f1 is log10(estimate) × processors + 870 × log10(arrival), with times in seconds and at least 1.
func f1() *rigid.Order {
	log := func(t env.Time) float64 { return simkit.Log(max(t, workload.Second).Seconds()) }
	return &rigid.Order{Key: func(r rigid.Request) float64 {
		return float64(log(r.Estimate)*float64(r.Procs)) + float64(870*log(r.Since))
	}}
}

// backfillByWFP3 reads the whole queue, since waiting changes the order.
func backfillByWFP3(view *env.View) env.Action {
	v := own(view)
	head, _ := greatestWFP3(view, rigid.Gap{Procs: v.Procs(), Spare: v.Procs()})
	if head.Procs <= v.Free() {
		return head.Start()
	}
	return startIf(greatestWFP3(view, v.Reserve(head.Procs)))
}

// greatestWFP3 finds the stage that fits in a gap with the greatest (wait / estimate)³ × processors.
func greatestWFP3(view *env.View, gap rigid.Gap) (best rigid.Request, found bool) {
	most := -1.0
	for r := range own(view).Waiting {
		ratio := float64(view.Now()-r.Since) / float64(max(1, r.Estimate))
		if score := ratio * ratio * ratio * float64(r.Procs); score > most && gap.Holds(r) {
			best, most = r, score
		}
	}
	return best, most >= 0
}
