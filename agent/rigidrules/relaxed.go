package rigidrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/rigid"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

func relaxed() agent.Baseline {
	return agent.Baseline{
		Name: "relaxed", About: "backfilling that favours small jobs for a while, and lets them overrun the head's reservation",
		Params: []agent.Param{
			{Name: "handicap", Default: 10, Min: 0.01, Max: 1000, Log: true, About: "a job queues as if it had come later by this many times its size"},
			{Name: "width", Default: 0.125, Max: 1, About: "its size is its estimate times its processors to this power"},
			{Name: "overrun", Default: 1.5, Min: 0.25, Max: 16, Log: true, About: "a job may pass the head if its estimate is at most this many times the wait for the reservation"},
		},
		New: func(params []float64) agent.Policy {
			handicap, width, overrun := params[0], params[1], params[2]
			order := &rigid.Order{Key: func(r rigid.Request) float64 {
				return float64(r.Since) + float64(handicap*float64(r.Estimate)*simkit.Pow(float64(r.Procs), width))
			}}
			return agent.Rule(func(view *env.View) env.Action {
				v := own(view)
				head := v.Head(order)
				if head.Procs <= v.Free() {
					return head.Start()
				}
				gap := v.Reserve(head.Procs)
				gap.Length = workload.Round(gap.Length.Seconds() * overrun)
				return startIf(v.First(order, gap))
			})
		},
	}
}
