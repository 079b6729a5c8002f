package catalog

import (
	"github.com/dagym/dagym/agent/slotsrules"
	"github.com/dagym/dagym/env/slots"
	"github.com/dagym/dagym/workload"
)

func init() {
	AddModel(slotsEntry())
	AddGenerator(slots.Generator())
}

func slotsEntry() Entry {
	return Entry{
		Model: slots.Model(), Baselines: slotsrules.Baselines(),
		Strong: []string{"least-work"},

		Workload: "queries", Scenario: workload.Stream, StreamJobs: 200, BatchJobs: 20,
	}
}
