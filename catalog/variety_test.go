package catalog_test

import (
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
)

func ExampleVariety() {
	variety := catalog.Variety{LoadRange: []float64{0.5, 0.9}, SizeRange: []int{10, 160}}
	mixture, err := variety.Open(catalog.Spec{Env: "spark", Workload: "chain"})
	if err != nil {
		log.Fatal(err)
	}
	for seed := range uint64(3) {
		setup, _ := mixture.Draw(seed)
		fmt.Printf("%d executors at a load of %.2f\n", setup.Size(), setup.Load())
	}
	// Output:
	// 80 executors at a load of 0.62
	// 57 executors at a load of 0.85
	// 80 executors at a load of 0.68
}

func TestSizesOfAVarietyKeepTheLoad(t *testing.T) {
	spec := catalog.Spec{Workload: "chain", Interval: 30}
	usual, err := spec.Open()
	require.NoError(t, err)
	mixture, err := catalog.Variety{SizeRange: []int{25, 100}}.Open(spec)
	require.NoError(t, err)
	var sizes []int
	for _, setup := range mixture.Setups() {
		sizes = append(sizes, setup.Size())
		require.InEpsilon(t, usual.Load(), setup.Load(), 1e-6)
	}
	require.Equal(t, []int{25, 30, 35, 42, 50, 59, 71, 84, 100}, sizes)
}

func TestDrawsFollowTheRangeAndTheWeights(t *testing.T) {
	mixture, err := catalog.Variety{
		LoadRange: []float64{0.5, 0.9}, Workloads: []catalog.Share{{Weight: 3}, {Workload: "tree:jobs=7", Set: map[string]string{"executors": "7"}}},
	}.Open(catalog.Spec{Workload: "chain:jobs=5"})
	require.NoError(t, err)
	var loads []float64
	byJobs := map[int]int{}
	for seed := range uint64(1000) {
		setup, index := mixture.Draw(seed)
		again, _ := mixture.Draw(seed)
		require.Equal(t, setup.Scenario(), again.Scenario())
		require.Same(t, mixture.Setups()[index].Workload(), setup.Workload())
		require.Equal(t, index == 1, setup.Size() == 7)
		loads = append(loads, setup.Load())
		byJobs[len(setup.Workload().Jobs)]++
	}
	slices.Sort(loads)
	require.InDeltaSlice(t, []float64{0.5, 0.7, 0.9}, []float64{loads[0], loads[500], loads[999]}, 0.02)
	require.InDelta(t, 750, byJobs[5], 40)
	require.Equal(t, 1000, byJobs[5]+byJobs[7])
}

func TestBadVarietiesAreRefused(t *testing.T) {
	for want, variety := range map[string]catalog.Variety{
		"LOW,HIGH":          {LoadRange: []float64{0.9}},
		"range of sizes":    {SizeRange: []int{9, 3}},
		"a range of loads:": {LoadRange: []float64{0.5, 0.9}},
		"weight":            {Workloads: []catalog.Share{{Weight: -1}}},
		"nonesuch":          {Workloads: []catalog.Share{{Workload: "nonesuch"}}},
	} {
		_, err := variety.Open(catalog.Spec{Workload: "chain:jobs=5", Scenario: "batch"})
		require.ErrorContains(t, err, want)
	}
}
