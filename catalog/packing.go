package catalog

import (
	"github.com/dagym/dagym/agent/packingrules"
	"github.com/dagym/dagym/env/packing"
	"github.com/dagym/dagym/workload"
)

func packingEntry() Entry {
	return Entry{
		Model: packing.Model(), Baselines: packingrules.Baselines(),
		Strong: []string{"least-volume"}, FairBaseline: "drf4",
		Workload: packing.Generator().Name, Scenario: workload.Stream,
		StreamJobs: 50, BatchJobs: 20, Interval: 6 * workload.Second,
	}
}
