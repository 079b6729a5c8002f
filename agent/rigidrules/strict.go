package rigidrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/rigid"
)

func fcfs() agent.Baseline {
	return strict("fcfs", "in order of arrival, stopping at the first job that does not fit", nil)
}

func sjf() agent.Baseline {
	return strict("sjf", "the shortest estimate first, stopping at the first job that does not fit", shortest())
}

func strict(name, about string, order *rigid.Order) agent.Baseline {
	rule := agent.Rule(func(view *env.View) env.Action {
		v := own(view)
		head := v.Head(order)
		return startIf(head, head.Procs <= v.Free())
	})
	return agent.Baseline{Name: name, About: about, New: func([]float64) agent.Policy { return rule }}
}
