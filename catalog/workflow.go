package catalog

import (
	"slices"

	"github.com/dagym/dagym/agent/workflowrules"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/workflow"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/workload"
)

func workflowEntry() Entry {
	return Entry{
		Model: workflowrules.Model(), Baselines: workflowrules.Baselines(), Strong: []string{"heft"}, Safe: "either",
		Inputs: workflowInputs, Shapes: workflowShapes,
		Ignores:  []string{"priority", "inputs", "probes"},
		Workload: workflow.Generator().Name, Scenario: workload.Batch, FileScenario: workload.Trace, StreamJobs: 50, BatchJobs: 1,
	}
}

// workflowInputs are the model's bounded columns, under which a large problem looks like a small one.
// The shared columns of jobs and of the cluster, and the hints, matter only where each job's end counts.
func workflowInputs(setup *env.Setup) env.Columns {
	columns := setup.Model().Columns
	for _, list := range []*[]env.Column{&columns.Stage, &columns.Global, &columns.Option, &columns.Edge} {
		*list = slices.DeleteFunc(slices.Clone(*list), func(c env.Column) bool { return c.Unit != env.Ratio && c.Unit != env.Flag })
	}
	if setup.Objective().Charge != nil {
		all, hints := features.Columns(setup.Model()), setup.Model().Hints.Columns
		columns.Job, columns.Global = all.Job, all.Global
		columns.Stage, columns.Option = append(columns.Stage, hints.Stage...), append(columns.Option, hints.Option...)
	} else if setup.Scenario().Jobs == 1 {
		// The guard must see that there is more than the one workflow, or that more will come.
		columns.Global = append(columns.Global, env.Column{Name: "jobs"}, env.Column{Name: "recent_load"})
	}
	return columns
}

// workflowShapes has shops of other sizes for a shop, and workflows for anything else.
func workflowShapes(setup *env.Setup) []string {
	if !isShop(setup.Source().Jobs[0]) {
		return []string{"workflows:seed=2:jobs=200:tasks=5-200"}
	}
	return []string{"jobshop:size=8x6:jobs=200", "jobshop:size=15x15:jobs=200", "jobshop:size=25x20:jobs=200", "jobshop:size=60x10:jobs=300"}
}

// workflowBenchmarks test on pools of the seed 1000, and train on others.
func workflowBenchmarks() []Benchmark {
	type set = map[string]string
	stream := func(pool string) Spec {
		return Spec{
			Env: "workflow", Workload: "workflows:tasks=10-100:ccr=0.2-2:jobs=2000:seed=" + pool, Scenario: "stream", Jobs: 40, Load: 0.5,
			Set: set{"network": "shared", "offer": "ready", "estimates": "noisy"},
		}
	}
	taillard := Benchmark{
		Name: "taillard-v1", About: "Taillard's 80 job shops, by the gap to their best known makespans",
		Spec:     Spec{Env: "workflow", Workload: "taillard", Scenario: "instances"},
		Train:    &Spec{Env: "workflow", Workload: "jobshop:size=20x15"},
		Episodes: 80, Pretrained: "pretrained:shop", Hash: "767547c86d10ee6c",
		Baselines: []string{"fdd", "mwkr", "spt"},
	}
	harder := taillard
	harder.Name, harder.About = "taillard-v2", "the same shops, against a formula that a search found"
	harder.Baselines, harder.Hash = append([]string{"evolved"}, taillard.Baselines...), "77d109bf2060efd5"
	return []Benchmark{
		taillard, harder,
		{
			Name: "workflows-v1", About: "one generated workflow at a time, by makespan, on 4 to 16 machines that differ",
			Spec:     Spec{Env: "workflow", Workload: "workflows:seed=1000:jobs=1000", Scenario: "batch", Jobs: 1, Set: set{"machines": "4-16", "objective": "makespan"}},
			Train:    &Spec{Env: "workflow", Workload: "workflows:seed=1:jobs=1500", Set: set{"machines": "4-16"}},
			Episodes: 1000, Pretrained: "pretrained", Hash: "4c8cfbc38ac8835b",
			Baselines: []string{"portfolio", "heft", "peft", "cpop", "min-min"},
		},
		{
			Name: "workflow-stream-v1", About: "a stream of workflows on a shared network, with noisy estimates",
			Spec: stream("1000"), Train: new(stream("1")),
			Episodes: 100, Pretrained: "pretrained:stream", Hash: "f8037023d679845a",
			Baselines: []string{"dynamic", "wsw", "min-min", "heft"},
		},
	}
}
