package reference

import "github.com/dagym/dagym/internal/learner/network"

// batch joins graphs into one, so that each layer is one product.
type batch struct {
	stages, jobs, globals, options []float32

	stageJob, jobGraph []int
	levels             [][]edge // by the level of the parent

	// A scored row is a candidate or a hold, in the order of the outputs.
	candidates, candidateRows []int
	holdGraphs, holdRows      []int

	chosen       []int // a stage for each graph with options
	optionChoice []int // an index in chosen for each option

	graphs int
}

type edge struct{ parent, child int }

func newBatch(shape network.Shape, graphs []*network.Graph) *batch {
	b := new(batch)
	for _, g := range graphs {
		b.addChoices(shape, g)
		b.addNodes(g)
	}
	return b
}

func (b *batch) scored() int { return len(b.candidateRows) + len(b.holdRows) }

func (b *batch) addChoices(shape network.Shape, g *network.Graph) {
	firstStage := len(b.stageJob)
	for _, stage := range g.Candidates {
		b.candidates = append(b.candidates, firstStage+int(stage))
		b.candidateRows = append(b.candidateRows, b.scored())
	}
	if g.CanHold {
		b.holdGraphs = append(b.holdGraphs, b.graphs)
		b.holdRows = append(b.holdRows, b.scored())
	}
	if len(g.Options) > 0 {
		for range shape.OptionRows(g.Options) {
			b.optionChoice = append(b.optionChoice, len(b.chosen))
		}
		b.chosen = append(b.chosen, firstStage+int(g.Candidates[g.Chosen]))
		b.options = append(b.options, g.Options...)
	}
}

func (b *batch) addNodes(g *network.Graph) {
	firstStage, firstJob := len(b.stageJob), len(b.jobGraph)
	b.stages = append(b.stages, g.Stages...)
	b.jobs = append(b.jobs, g.Jobs...)
	b.globals = append(b.globals, g.Global...)
	for _, job := range g.StageJob {
		b.stageJob = append(b.stageJob, firstJob+int(job))
	}
	for range g.JobRows() {
		b.jobGraph = append(b.jobGraph, b.graphs)
	}
	for i, parent := range g.Parents {
		level := int(g.Levels[parent])
		for len(b.levels) < level {
			b.levels = append(b.levels, nil)
		}
		b.levels[level-1] = append(b.levels[level-1], edge{firstStage + int(parent), firstStage + int(g.Children[i])})
	}
	b.graphs++
}

// lookUp returns table[i] for each i in indexes.
func lookUp(table, indexes []int) []int {
	found := make([]int, len(indexes))
	for k, i := range indexes {
		found[k] = table[i]
	}
	return found
}
