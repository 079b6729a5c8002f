package packing_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
)

// stream keeps the load of the default workload on a cluster of any size.
func stream(t testing.TB, hosts, jobs int) *env.Setup {
	setup, err := catalog.Spec{
		Env: "packing", Jobs: jobs, Interval: 6 * 20 / float64(hosts),
		Set: map[string]string{"hosts": strconv.Itoa(hosts), "racks": strconv.Itoa(hosts / 5)},
	}.Open()
	require.NoError(t, err)
	return setup
}

func benchmarkPlay(b *testing.B, setup *env.Setup, policy agent.Policy) {
	e, tasks, seed := env.New(setup), 0, uint64(0)
	b.ReportAllocs()
	for b.Loop() {
		result, err := agent.Play(e, policy, seed)
		if err != nil {
			b.Fatal(err)
		}
		tasks, seed = tasks+result.Tasks, seed+1
	}
	b.ReportMetric(float64(tasks)/b.Elapsed().Seconds(), "placements/s")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(tasks), "ns/placement")
}

func BenchmarkBaselines(b *testing.B) {
	entry, err := catalog.Model("packing")
	require.NoError(b, err)
	setup := stream(b, 20, 50)
	for _, baseline := range entry.Baselines {
		b.Run(baseline.Name, func(b *testing.B) { benchmarkPlay(b, setup, newPolicy(b, baseline.Name)) })
	}
}

// BenchmarkHosts plays 10,000 jobs under pack, at the default load.
func BenchmarkHosts(b *testing.B) {
	for _, hosts := range []int{20, 100, 1000} {
		b.Run(strconv.Itoa(hosts), func(b *testing.B) { benchmarkPlay(b, stream(b, hosts, 10_000), newPolicy(b, "pack")) })
	}
}

// BenchmarkBatch shows how the cost of a placement grows with the backlog.
func BenchmarkBatch(b *testing.B) {
	for _, name := range []string{"drf4", "least-volume"} {
		for _, jobs := range []int{20, 2000} {
			b.Run(fmt.Sprintf("%s/%d", name, jobs), func(b *testing.B) {
				setup, err := catalog.Spec{Env: "packing", Scenario: "batch", Jobs: jobs}.Open()
				require.NoError(b, err)
				benchmarkPlay(b, setup, newPolicy(b, name))
			})
		}
	}
}

// observing does what a learned policy asks of the model at each decision, and then defers.
type observing struct {
	agent.Policy
	observer *features.Observer
	obs      features.Observation
	options  []float32
}

func (o *observing) Act(view *env.View) env.Action {
	o.observer.Observe(view, &o.obs)
	c := view.Candidates()[0]
	o.options = o.observer.Options(view, c, view.OptionIDs(c), o.options)
	return o.Policy.Act(view)
}

func BenchmarkObserve(b *testing.B) {
	for _, hosts := range []int{20, 100} {
		b.Run(fmt.Sprintf("hosts=%d", hosts), func(b *testing.B) {
			setup := stream(b, hosts, 50*hosts/20)
			observer := features.NewObserver(setup.Model(), setup.TimeScale())
			benchmarkPlay(b, setup, &observing{Policy: newPolicy(b, "pack"), observer: observer})
		})
	}
}
