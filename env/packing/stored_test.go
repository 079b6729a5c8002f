package packing

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/workload"
)

func TestReplicasArePlacedAsInHDFS(t *testing.T) {
	c := newCluster(equalHosts(20, 4))
	c.chunkMB, c.replicas = 128, 3
	var stored storedInput
	perHost := make([]int, 20)
	inputs := stored.place(c, &workload.Stage{Tasks: 1000, InputMB: 128*2000 - 1}, 1)
	for _, input := range inputs {
		require.Len(t, input, 2)
		for _, replicas := range input {
			require.True(t, len(replicas) == 3 && !unordered(replicas))
			require.Len(t, slices.Compact([]int32{replicas[0] / 5, replicas[1] / 5, replicas[2] / 5}), 2, "racks")
			for _, host := range replicas {
				perHost[host]++
			}
		}
	}
	require.InDeltaSlice(t, []int{300, 300}, []int{slices.Min(perHost), slices.Max(perHost)}, 60)

	inputs = stored.place(c, &workload.Stage{Tasks: 4, InputMB: 200}, 1)
	require.Equal(t, []chunks{stored.all[:1], stored.all[:1], stored.all[1:], stored.all[1:]}, inputs, "tasks share chunks")
}

func TestTheSeedPlacesTheReplicas(t *testing.T) {
	stage := NewStage(8, 1, small)
	stage.InputMB = 1024
	e := Start(t, nil, "", NewJob(stage))
	hostsOf := func(seed uint64) []float64 {
		e.Reset(seed)
		return e.View().Describe().Lists["replica_host"]
	}
	require.Len(t, hostsOf(1), 8*3)
	require.Equal(t, hostsOf(1), hostsOf(1))
	require.NotEqual(t, hostsOf(1), hostsOf(2))

	_, err := Open(map[string]string{"replicas": "2"}, "", NewJob(NewStage(1, 1, small)))
	require.ErrorContains(t, err, "have no effect")
}

func TestFitnessSettings(t *testing.T) {
	for _, c := range []struct {
		set  map[string]string
		want float64
	}{
		{nil, 0.9 * (0.25 + 0.5 + 0.125)},
		{map[string]string{"remote_penalty": "0.5"}, 0.5 * (0.25 + 0.5 + 0.125)},
		{map[string]string{"fitness": "memory-cpu"}, 0.9 * (0.25 + 0.5)},
	} {
		v := Start(t, c.set, "", NewJob(NewStage(1, 1, [4]float64{6144, 6, 32, 8}, chunks{{0}}))).View().Own().(*View)
		require.InDelta(t, c.want, v.Dot(v.Ready()[0], 1), 1e-12)
	}
}
