package network_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent/internal/network"
	"github.com/dagym/dagym/agent/internal/network/networktest"
)

func typical(decisions int) (*rand.Rand, *network.Weights, []*network.Graph) {
	random := rand.New(rand.NewPCG(7, 7))
	w := networktest.Weights(random, networktest.TypicalShape)
	return random, w, networktest.Graphs(random, w.Shape, networktest.TypicalSize, decisions)
}

func TestActorEqualsBackend(t *testing.T) {
	random, w, graphs := typical(5)
	graphs = append(graphs,
		networktest.Graph(random, w.Shape, networktest.Size{Jobs: 1, Stages: 1, Candidates: 1}),
		networktest.Graph(random, w.Shape, networktest.Size{Jobs: 40, Stages: 300, Candidates: 50, Options: 30}))
	actor := network.NewActor(w)
	var got network.Outputs
	for _, g := range graphs {
		got.Stage = append(got.Stage, actor.ScoreStages(g)...)
		got.Option = append(got.Option, actor.ScoreOptions(g.Chosen, g.Options)...)
		got.Job = append(got.Job, actor.ScoreJobs()...)
	}
	assert.Equal(t, network.NewBackend().Forward(w, graphs), &got)
}

func TestActorReadsWeightsLive(t *testing.T) {
	random, w, graphs := typical(1)
	actor := network.NewActor(w)
	actor.ScoreStages(graphs[0])
	other := networktest.Weights(random, w.Shape)
	copy(w.Data, other.Data)
	assert.Equal(t, network.NewActor(other).ScoreStages(graphs[0]), actor.ScoreStages(graphs[0]))

	other = networktest.Weights(random, w.Shape)
	w.Data = other.Data
	assert.Equal(t, network.NewActor(other).ScoreStages(graphs[0]), actor.ScoreStages(graphs[0]))
}

func TestResultsIgnoreWhatBuffersHeld(t *testing.T) {
	random, w, graphs := typical(8)
	poison := network.NewWeights(w.Shape, 0)
	for i := range poison.Data {
		poison.Data[i] = float32(math.NaN())
	}
	used, fresh := network.NewBackend(), network.NewBackend()
	used.Backward(used.Forward(poison, graphs), make([]float32, len(w.Data)))

	graphs = graphs[5:]
	graphs[0].CanHold, graphs[1].Options = false, nil
	want := fresh.Forward(w, graphs)
	require.Equal(t, want, used.Forward(w, graphs))
	dOut := networktest.Gradient(random, want)
	wantGrad, gotGrad := make([]float32, len(w.Data)), make([]float32, len(w.Data))
	fresh.Backward(dOut, wantGrad)
	used.Backward(dOut, gotGrad)
	assert.Equal(t, wantGrad, gotGrad)
}

func TestEmptyBatch(t *testing.T) {
	_, w, _ := typical(0)
	backend, grad := network.NewBackend(), make([]float32, len(w.Data))
	out := backend.Forward(w, nil)
	backend.Backward(out, grad)
	assert.Empty(t, slices.Concat(out.Stage, out.Option, out.Job))
	assert.Equal(t, make([]float32, len(w.Data)), grad)
}

func TestLongChainStaysFinite(t *testing.T) {
	const stages = 100_000
	random := rand.New(rand.NewPCG(1, 1))
	w := networktest.Weights(random, network.Shape{Stage: 2, Job: 1, Global: 1, Architecture: networktest.Graphical})
	g := networktest.Graph(random, w.Shape, networktest.Size{Jobs: 1, Stages: stages, Candidates: 1})
	g.Parents, g.Children, g.Candidates[0] = nil, nil, 0
	for stage := range int32(stages - 1) {
		g.Parents, g.Children = append(g.Parents, stage), append(g.Children, stage+1)
		g.Levels[stage] = stages - 1 - stage
	}
	backend, grad := network.NewBackend(), make([]float32, len(w.Data))
	out := backend.Forward(w, []*network.Graph{g})
	backend.Backward(networktest.Gradient(random, out), grad)
	for _, v := range slices.Concat(out.Stage, out.Job, grad) {
		require.Less(t, math.Abs(float64(v)), 1e3)
	}
}

func TestNoAllocationOnceWarm(t *testing.T) {
	random, w, graphs := typical(4)
	actor, backend, grad := network.NewActor(w), network.NewBackend(), make([]float32, len(w.Data))
	dOut := networktest.Gradient(random, backend.Forward(w, graphs))
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		backend.Forward(w, graphs)
		backend.Backward(dOut, grad)
		for _, g := range graphs {
			actor.ScoreStages(g)
			actor.ScoreOptions(g.Chosen, g.Options)
			actor.ScoreJobs()
		}
	}))
}

func TestUntrainedPolicyIsEvenAndRarelyHolds(t *testing.T) {
	_, _, graphs := typical(1)
	w := network.NewWeights(networktest.TypicalShape, 3)
	assert.InDeltaSlice(t, []float32{0, 0, 0, 0, 0, 0, 0, -4}, network.NewActor(w).ScoreStages(graphs[0]), 0.3)
	assert.Equal(t, w, network.NewWeights(w.Shape, 3))
	assert.NotEqual(t, w, network.NewWeights(w.Shape, 4))
}

func TestTensorsCoverData(t *testing.T) {
	_, w, _ := typical(0)
	offset, names := 0, map[string]bool{}
	for _, tensor := range w.Tensors() {
		size := 1
		for _, n := range tensor.Dims {
			size *= n
		}
		require.Len(t, tensor.Data, size, tensor.Name)
		assert.Same(t, &w.Data[offset], &tensor.Data[0], tensor.Name)
		assert.False(t, names[tensor.Name], tensor.Name)
		offset, names[tensor.Name] = offset+size, true
	}
	assert.Len(t, w.Data, offset)
}

func TestManualListsEveryTensor(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/network.md")
	require.NoError(t, err)
	shape := networktest.TypicalShape
	shape.Edge = 1
	for _, tensor := range network.NewWeights(shape, 0).Tensors() {
		assert.Contains(t, string(page), "`"+strings.TrimSuffix(strings.TrimSuffix(tensor.Name, ".weight"), ".bias"))
	}
}

func TestShapeCheck(t *testing.T) {
	assert.NoError(t, networktest.TypicalShape.Check())
	for want, change := range map[string]func(*network.Shape){
		"width is 24, but must be a multiple of 16 from 16 to 1024": func(s *network.Shape) { s.Width = 24 },
		"width is 1040":                                           func(s *network.Shape) { s.Width = 1040 },
		"depth is 9, but must be from 0 to 8":                     func(s *network.Shape) { s.Depth = 9 },
		`aggregation is "min", but must be one of mean, sum, max`: func(s *network.Shape) { s.Aggregation = "min" },
		`messages is "", but must be one of up, down, both, none`: func(s *network.Shape) { s.Messages = "" },
		"the job input has -1 columns":                            func(s *network.Shape) { s.Job = -1 },
		"the option input has 5000 columns":                       func(s *network.Shape) { s.Option = 5000 },
	} {
		shape := networktest.TypicalShape
		change(&shape)
		assert.ErrorContains(t, shape.Check(), want)
	}
}

func architectures() (all []network.Architecture) {
	for _, aggregation := range []string{network.Mean, network.Sum, network.Max} {
		for _, messages := range []string{network.Up, network.Down, network.Both, network.None} {
			for depth := 1; depth <= 2; depth++ {
				all = append(all, network.Architecture{Width: 16, Depth: depth, Aggregation: aggregation, Messages: messages})
			}
		}
	}
	return all
}

func TestProbeTellsArchitecturesApart(t *testing.T) {
	for _, a := range architectures() {
		probe := a.Probe()
		for _, other := range architectures() {
			assert.Equal(t, a == other, other.Matches(probe), "%v and %v", a, other)
		}
	}
}

// The logit of a chain's middle follows one of its ends only if messages come from there. The
// job's weights are zero, since its embedding follows every stage.
func TestMessagesFlowInTheirDirection(t *testing.T) {
	for messages, want := range map[string][2]bool{
		network.Up: {false, true}, network.Down: {true, false}, network.Both: {true, true}, network.None: {false, false},
	} {
		shape := networktest.TypicalShape
		shape.Messages = messages
		random := rand.New(rand.NewPCG(1, 1))
		w := networktest.Weights(random, shape)
		for _, tensor := range w.Tensors() {
			if tensor.Name == "job.weight" {
				clear(tensor.Data)
			}
		}
		g := networktest.Graph(random, shape, networktest.Size{Jobs: 1, Stages: 5, Candidates: 1})
		g.Parents, g.Children, g.Levels, g.Candidates[0] = []int32{0, 1, 2, 3}, []int32{1, 2, 3, 4}, []int32{4, 3, 2, 1, 0}, 2
		actor := network.NewActor(w)
		for end, stage := range []int{0, 4} {
			before := actor.ScoreStages(g)[0]
			copy(g.Stages[stage*shape.Stage:], networktest.Normal(random, shape.Stage, 1))
			assert.Equal(t, want[end], actor.ScoreStages(g)[0] != before, "%s, stage %d", messages, stage)
		}
	}
}

// Only the last edge of a chain changes, and its first stage hears of it.
func TestMessagesCarryTheFeaturesOfEdges(t *testing.T) {
	random, shape := rand.New(rand.NewPCG(1, 1)), networktest.TypicalShape
	shape.Edge = 2
	g := networktest.Graph(random, shape, networktest.Size{Jobs: 1, Stages: 3, Candidates: 1})
	g.Parents, g.Children, g.Levels, g.Candidates[0] = []int32{0, 1}, []int32{1, 2}, []int32{2, 1, 0}, 0
	g.Edges = []float32{1, 1, 1, 1}
	w := networktest.Weights(random, shape)
	for _, tensor := range w.Tensors() {
		if tensor.Name == "job.weight" {
			clear(tensor.Data)
		}
	}
	before := network.NewActor(w).ScoreStages(g)[0]
	g.Edges[3] = -2
	assert.NotEqual(t, before, network.NewActor(w).ScoreStages(g)[0])
}
