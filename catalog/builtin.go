package catalog

import (
	"github.com/dagym/dagym/agent/packingrules"
	"github.com/dagym/dagym/agent/queuesrules"
	"github.com/dagym/dagym/agent/rigidrules"
	"github.com/dagym/dagym/agent/sharingrules"
	"github.com/dagym/dagym/agent/slotsrules"
	"github.com/dagym/dagym/agent/sparkrules"
	"github.com/dagym/dagym/env/packing"
	"github.com/dagym/dagym/env/queues"
	"github.com/dagym/dagym/env/rigid"
	"github.com/dagym/dagym/env/sharing"
	"github.com/dagym/dagym/env/slots"
	"github.com/dagym/dagym/env/spark"
	"github.com/dagym/dagym/env/workflow"
	"github.com/dagym/dagym/workload"
	"github.com/dagym/dagym/workload/generate"
)

func builtInModels() []Entry {
	return []Entry{
		{
			Model: spark.Model(), Baselines: sparkrules.Baselines(),
			Strong: []string{"fair", "weighted-fair", "srpt", "srpt-curve"}, Safe: sparkrules.Wary,
			Shapes:   always("layered:spread=1.2:jobs=100", "layered:tasks=3:spread=1.8:layers=2-10:width=1-4:jobs=100"),
			Ignores:  []string{"demand", "priority", "inputs", "probes"},
			Workload: "analytics", Scenario: workload.Stream, StreamJobs: 200, BatchJobs: 20,
		},
		{
			Model: slotsrules.Model(), Baselines: slotsrules.Baselines(),
			Strong:   []string{"least-work", "reserve"},
			Shapes:   always("layered:spread=1.2:jobs=100", "layered:tasks=3:spread=1.8:layers=2-10:width=1-4:jobs=100"),
			Ignores:  []string{"demand", "priority", "inputs", "probes"},
			Workload: "queries", Scenario: workload.Stream, StreamJobs: 500, BatchJobs: 20, Load: 0.9,
		},
		{
			Model: rigidrules.Model(), Baselines: rigidrules.Baselines(), Strong: []string{"relaxed", "easy"},
			Shapes:   always("parallel:seed=1:users=20:jobs=2000"),
			Ignores:  []string{"demand", "priority", "inputs", "probes"},
			Workload: rigid.Generator().Name, Scenario: workload.Stream, StreamJobs: 512, BatchJobs: 20,
			Set: map[string]string{"estimates": "requested"},
		},
		{
			Model: packing.Model(), Baselines: packingrules.Baselines(),
			Strong: []string{"least-volume"}, FairBaseline: "drf4",
			Shapes:   always("layered:tasks=8:spread=1.2:jobs=100"),
			Workload: packing.Generator().Name, Scenario: workload.Stream,
			StreamJobs: 50, BatchJobs: 20, Interval: 6 * workload.Second,
		},
		{
			Model: queuesrules.Model(), Baselines: queuesrules.Baselines(), Strong: []string{"srjf", "bottleneck"}, FaintDecisions: true,
			Shapes:   always("fanout:task_rate=0.06:jobs=500"),
			Ignores:  []string{"demand", "priority", "inputs"},
			Workload: "fanout", Scenario: workload.Batch, StreamJobs: 100, BatchJobs: 100,
		},
		{
			Model: sharing.Model(), Baselines: sharingrules.Baselines(), Strong: []string{"ss-thrifty", "ss-sjf"},
			Ignores:  []string{"demand", "priority", "inputs", "probes"},
			Workload: "hpc", Scenario: workload.Stream, StreamJobs: 100, BatchJobs: 20, Interval: 60 * workload.Second,
		},
		workflowEntry(),
	}
}

func builtInGenerators() []workload.Generator {
	return []workload.Generator{
		generate.Analytics(), generate.Chain(), generate.ForkJoin(), generate.Tree(), generate.Layered(),
		slots.Generator(),
		rigid.Generator(),
		packing.Generator(),
		queues.Generator(),
		sharing.Generator(),
		workflow.Generator(), workflow.JobShop(), workflow.FlexibleJobShop(), workflow.Taillard(),
	}
}
