package catalog

import (
	"github.com/dagym/dagym/agent/rigidrules"
	"github.com/dagym/dagym/env/rigid"
	"github.com/dagym/dagym/workload"
)

func rigidEntry() Entry {
	return Entry{
		Model: rigid.Model(), Baselines: rigidrules.Baselines(), Strong: []string{"easy"},
		Workload: rigid.Generator().Name, Scenario: workload.Stream, StreamJobs: 256, BatchJobs: 20,
		Set: map[string]string{"estimates": "requested"},
	}
}

func init() {
	AddModel(rigidEntry())
	AddGenerator(rigid.Generator())
}
