package gnn_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/gnn"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/file/sharedtest"
	"github.com/dagym/dagym/models"
)

func TestLoadNamesTheFileAndTheFault(t *testing.T) {
	data, _ := models.Weights("spark", "pretrained")
	path := filepath.Join(t.TempDir(), "best.safetensors")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	for name, want := range map[string]string{"spark": "", "packing": path + ": the checkpoint was trained for env spark, not for packing"} {
		entry, err := catalog.Model(name)
		require.NoError(t, err)
		if _, err = gnn.Load(path, entry.Model); want == "" {
			require.NoError(t, err)
		} else {
			require.EqualError(t, err, want)
		}
	}
}

func ExampleDecode() {
	setup, _ := catalog.Spec{Jobs: 10}.Open()
	data, _ := models.Weights("spark", "pretrained")
	network, _ := gnn.Decode(data, setup.Model())
	result, err := agent.Play(env.New(setup), network.Greedy(), 1)
	fmt.Println(len(result.Jobs), err)
	// Output: 10 <nil>
}

// BenchmarkDecision times the policy alone, features included, over whole TPC-H streams.
func BenchmarkDecision(b *testing.B) {
	spec := catalog.Spec{Workload: sharedtest.Shared(b, "data", "tpch"), Interval: 25}
	setup, err := spec.Open()
	require.NoError(b, err)
	contender, err := spec.Policy("pretrained:tpch-stream")
	require.NoError(b, err)
	e, policy := env.New(setup), contender.New()
	var deciding time.Duration
	var decisions int
	for seed := uint64(0); b.Loop(); seed++ {
		for agent.Begin(e, policy, seed); !e.Over(); decisions++ {
			start := time.Now()
			action := policy.Act(e.View())
			deciding += time.Since(start)
			if _, err := e.Step(action); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(deciding)/float64(decisions), "ns/decision")
}
