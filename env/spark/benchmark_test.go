package spark_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/workload"
)

// benchmarkEpisodes plays a new seed each time, reset included.
func benchmarkEpisodes(b *testing.B, e *env.Env, p agent.Policy) {
	b.ReportAllocs()
	tasks, decisions := 0, 0
	for seed := uint64(0); b.Loop(); seed++ {
		result, err := agent.Play(e, p, seed)
		require.NoError(b, err)
		tasks, decisions = tasks+result.Tasks, decisions+result.Decisions
	}
	b.ReportMetric(float64(b.Elapsed())/float64(tasks), "ns/task")
	b.ReportMetric(float64(b.Elapsed())/float64(decisions), "ns/decision")
}

func BenchmarkTPCHEpisode(b *testing.B) {
	for _, jobs := range []int{200, 50_000} {
		b.Run(fmt.Sprint("jobs=", jobs), func(b *testing.B) {
			benchmarkEpisodes(b, open(b, catalog.Spec{Inline: tpch(b), Interval: 25, Jobs: jobs, Set: set{"interpolation": "decima"}}), policy(b, "fair"))
		})
	}
}

func BenchmarkBaselines(b *testing.B) {
	for _, name := range baselines {
		b.Run(name, func(b *testing.B) { benchmarkEpisodes(b, open(b, catalog.Spec{}), policy(b, name)) })
	}
}

func BenchmarkObserve(b *testing.B) {
	e := open(b, catalog.Spec{Scenario: "batch", Jobs: 5})
	e.Reset(0)
	observer := features.NewObserver(e.Setup().Model(), e.Setup().TimeScale())
	var obs features.Observation
	for b.Loop() {
		observer.Observe(e.View(), &obs)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(obs.StageIDs)), "ns/stage")
}

func BenchmarkJobOf100000Stages(b *testing.B) {
	const count, layer = 100_000, 300
	for _, shape := range []struct {
		name    string
		parents func(stage int32) []int32
	}{
		{"chain", func(stage int32) []int32 { return []int32{stage - 1} }},
		{"fork-join", func(stage int32) (parents []int32) {
			for parent := int32(1); stage == count-1 && parent < stage; parent++ {
				parents = append(parents, parent)
			}
			return append(parents, 0)
		}},
		{"layers", func(stage int32) []int32 {
			above := max(0, stage/layer-1) * layer
			return []int32{min(above+stage%layer, max(0, stage-layer)), min(above+stage*7%layer, stage/layer*layer)}
		}},
	} {
		stages := make([]workload.Stage, count)
		for i := range stages {
			stages[i] = workload.Stage{Tasks: 1 + i%3, Duration: env.Time(1+i*37%101) * workload.Second / 10}
			if i > 0 {
				stages[i].Parents = shape.parents(int32(i))
			}
		}
		w, err := workload.New([]*workload.Job{{Stages: stages}})
		require.NoError(b, err)
		for _, name := range []string{"fair", "fifo", "sjf-cp", "weighted-fair", "srpt", "random"} {
			b.Run(shape.name+"/"+name, func(b *testing.B) {
				benchmarkEpisodes(b, open(b, catalog.Spec{Inline: w, Scenario: "trace"}), policy(b, name))
			})
		}
	}
}
