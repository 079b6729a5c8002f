package sharingrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/rules"
)

// Baselines lists the heuristics. The first is the yardstick of the default mode.
func Baselines() []agent.Baseline {
	return append([]agent.Baseline{
		inMode("ss", "ss", "the job with the most credit, at its fastest profiled scale that fits", headFastest),
		inMode("ss", "ss-compact", "the job with the most credit, on the fewest nodes that fit", headCompact),
		inMode("ss", "ss-sjf", "the shortest job that fits, at its fastest profiled scale that fits", shortestFirst),
		thrifty(),
		agent.Random(),
		inMode("ce", "ce", "the job with the most credit, alone on the fewest nodes", headCompact),
		inMode("cs", "cs", "the job with the most credit, on the fewest nodes with free cores", headCompact),
	}, rules.ForObjectives(rules.DefaultOption)...)
}

func inMode(mode, name, about string, rule agent.Rule) agent.Baseline {
	return agent.Baseline{
		Name: name, About: about, Requires: map[string]string{"mode": mode},
		New: func([]float64) agent.Policy { return rule },
	}
}
