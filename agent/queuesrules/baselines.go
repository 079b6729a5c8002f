package queuesrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/rules"
)

// Baselines lists the heuristics. The first is the yardstick.
func Baselines() []agent.Baseline {
	baselines := []agent.Baseline{
		rule("fifo", "the oldest job", fifo),
		rule("stf", "the job with the shortest tasks", serveLeast(shortestTask)),
		rule("srjf", "the job with the least unstarted work on all workers", serveLeast(unstartedWork)),
		bottleneck(),
		{
			Name: "tail", About: "the oldest job, but small entries pass those that can wait at no cost",
			Remembers: true, New: func([]float64) agent.Policy { return &tail{} },
		},
	}
	return append(append(baselines, rules.ForObjectives(rules.DefaultOption)...), agent.Random())
}

func rule(name, about string, rule agent.Rule) agent.Baseline {
	return agent.Baseline{Name: name, About: about, New: func([]float64) agent.Policy { return rule }}
}
