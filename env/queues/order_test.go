package queues_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/queues"
)

func TestLongQueuesAreServedAsAScanWould(t *testing.T) {
	for _, estimates := range []string{"exact", "hidden"} {
		spec := catalog.Spec{
			Env: "queues", Workload: "fanout:jobs=40:task_rate=0.2", Jobs: 400, Load: 20,
			Set: map[string]string{"workers": "4", "estimates": estimates},
		}
		e, policy := open(t, spec, "bottleneck:power=1")
		longest := 0
		for e.Reset(1); !e.Over(); {
			largest := map[int]env.Time{}
			got := policy.Act(e.View())
			// Reading a clone's queues leaves the gaps in the original's.
			workers := e.Clone().View().Own().(*queues.View)
			for worker := range workers.Workers() {
				for _, entry := range workers.Queue(worker) {
					largest[entry.Slot()] = max(largest[entry.Slot()], env.Time(entry.Waiting())*workers.Duration(entry))
				}
			}
			want, least, queue := -1, math.Inf(1), workers.Queue(workers.Offered())
			for _, entry := range queue {
				if key := float64(workers.UnstartedWork(entry)) * float64(largest[entry.Slot()]); key < least {
					want, least = workers.Job(entry).ID(), key
				}
			}
			require.Equal(t, want, got.Job, estimates)
			longest = max(longest, len(queue))
			_, err := e.Step(got)
			require.NoError(t, err)
		}
		require.Greater(t, longest, 150)
	}
}
