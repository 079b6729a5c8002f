package network

import (
	"slices"

	"github.com/dagym/dagym/internal/numeric/kernel"
)

// batch numbers the rows of several graphs as one, and links them.
type batch struct {
	graphs, jobs, stages int
	scored               int // candidates and holds, in the order of Outputs.Stage
	origins              []origin
	jobStarts            []int32 // stage rows, for one graph at a time

	stageToJob, jobToGraph []kernel.Link // weighted to take means
	graphToJob             []kernel.Link
	stageToScored          []kernel.Link
	jobToScored            []kernel.Link
	graphToHold            []kernel.Link
	vectorToHold           []kernel.Link
}

// origin holds the first rows of a graph.
type origin struct{ stage, job int32 }

func (b *batch) arrange(graphs []*Graph) {
	b.graphs, b.jobs, b.stages, b.scored = len(graphs), 0, 0, 0
	b.origins = b.origins[:0]
	b.stageToJob, b.jobToGraph, b.graphToJob = b.stageToJob[:0], b.jobToGraph[:0], b.graphToJob[:0]
	b.stageToScored, b.jobToScored = b.stageToScored[:0], b.jobToScored[:0]
	b.graphToHold, b.vectorToHold = b.graphToHold[:0], b.vectorToHold[:0]
	for i, g := range graphs {
		at := origin{int32(b.stages), int32(b.jobs)}
		b.origins = append(b.origins, at)
		b.linkJobs(g, int32(i), at)
		b.linkScored(g, int32(i), at)
		b.stages += len(g.StageJob)
		b.jobs += g.JobRows()
	}
}

func (b *batch) linkJobs(g *Graph, graph int32, at origin) {
	jobs := g.JobRows()
	up, down := extend(&b.jobToGraph, jobs), extend(&b.graphToJob, jobs)
	// Each stage overwrites its job's end, which spares a branch at the boundaries.
	starts := resize(&b.jobStarts, jobs+1)
	starts[0] = 0
	for stage, job := range g.StageJob {
		starts[job+1] = int32(stage) + 1
	}
	members := extend(&b.stageToJob, len(g.StageJob))
	for stage, job := range g.StageJob {
		members[stage] = kernel.Link{From: at.stage + int32(stage), To: at.job + job, Weight: 1 / float32(starts[job+1]-starts[job])}
	}
	share := 1 / float32(jobs)
	for j := range up {
		up[j] = kernel.Link{From: at.job + int32(j), To: graph, Weight: share}
		down[j] = link(graph, at.job+int32(j))
	}
}

func (b *batch) linkScored(g *Graph, graph int32, at origin) {
	stages, jobs := extend(&b.stageToScored, len(g.Candidates)), extend(&b.jobToScored, len(g.Candidates))
	row := int32(b.scored)
	for i, stage := range g.Candidates {
		stages[i] = link(at.stage+stage, row)
		jobs[i] = link(at.job+g.StageJob[stage], row)
		row++
	}
	if g.CanHold {
		b.graphToHold = append(b.graphToHold, link(graph, row))
		b.vectorToHold = append(b.vectorToHold, link(0, row))
		row++
	}
	b.scored = int(row)
}

func link(from, to int32) kernel.Link { return kernel.Link{From: from, To: to, Weight: 1} }

// extend lengthens a list by n arbitrary items, and returns them.
func extend[T any](list *[]T, n int) []T {
	size := len(*list)
	if size+n > cap(*list) {
		*list = slices.Grow(*list, n)
	}
	*list = (*list)[:size+n]
	return (*list)[size:]
}

// resize gives a list n arbitrary items, and returns it.
func resize[T any](list *[]T, n int) []T {
	*list = (*list)[:0]
	return extend(list, n)
}
