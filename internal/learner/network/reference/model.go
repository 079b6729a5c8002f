package reference

import "github.com/dagym/dagym/internal/learner/network"

// embeddings holds the inputs x, y and u of stages, jobs and clusters, and their
// embeddings h, g and z, named as in docs/network.md.
type embeddings struct{ x, y, u, h, g, z node }

// model returns a column for each head. That of the options is nil if there are none.
func model(m *expressions, b *batch, shape network.Shape) (stage, option, job node) {
	e := embed(m, b, shape)
	if len(b.chosen) > 0 {
		option = optionHead(m, b, e, m.input(b.options, len(b.optionChoice), shape.Option))
	}
	return stageHead(m, b, e), option, critic(m, b, e)
}

func embed(m *expressions, b *batch, shape network.Shape) embeddings {
	e := embeddings{
		x: m.input(b.stages, len(b.stageJob), shape.Stage),
		y: m.input(b.jobs, len(b.jobGraph), shape.Job),
		u: m.input(b.globals, b.graphs, shape.Global),
	}
	e.h = relu(m.affine("stage", e.x))
	if shape.Messages {
		for _, edges := range b.levels {
			e.h = passMessages(m, e.h, edges)
		}
	}
	e.g = relu(m.affine("job", mean(e.h, b.stageJob), e.y))
	e.z = relu(m.affine("cluster", mean(e.g, b.jobGraph), e.u))
	return e
}

// passMessages updates the parents of one level.
func passMessages(m *expressions, h node, edges []edge) node {
	var parents, children, group []int
	for i, e := range edges {
		if i == 0 || e.parent != edges[i-1].parent {
			parents = append(parents, e.parent)
		}
		children, group = append(children, e.child), append(group, len(parents)-1)
	}
	messages := softsign(m.affine("message", mean(gather(h, children), group)))
	return add(h, scatter(messages, parents, rows(h)))
}

func stageHead(m *expressions, b *batch, e embeddings) node {
	clusters := m.affine("stage_head.cluster", e.z, e.u)
	jobs := add(m.linear("stage_head.job", e.g, e.y), gather(clusters, b.jobGraph))
	stages := m.linear("stage_head.stage", gather(e.h, b.candidates), gather(e.x, b.candidates))
	first := scatter(add(stages, gather(jobs, lookUp(b.stageJob, b.candidates))), b.candidateRows, b.scored())
	if len(b.holdRows) == 0 {
		return tail(m, "stage_head", first)
	}
	holds := add(gather(clusters, b.holdGraphs), m.repeat("stage_head.hold.vector", len(b.holdRows)))
	logits := tail(m, "stage_head", add(first, scatter(holds, b.holdRows, b.scored())))
	return add(logits, scatter(m.repeat("stage_head.hold.bias", len(b.holdRows)), b.holdRows, b.scored()))
}

func optionHead(m *expressions, b *batch, e embeddings, options node) node {
	jobs := lookUp(b.stageJob, b.chosen)
	graphs := lookUp(b.jobGraph, jobs)
	contexts := m.affine("option_head.context",
		gather(e.h, b.chosen), gather(e.x, b.chosen),
		gather(e.g, jobs), gather(e.y, jobs),
		gather(e.z, graphs), gather(e.u, graphs))
	return tail(m, "option_head", add(m.linear("option_head.option", options), gather(contexts, b.optionChoice)))
}

func critic(m *expressions, b *batch, e embeddings) node {
	clusters := m.affine("critic.cluster", e.z, e.u)
	first := add(m.linear("critic.job", e.g, e.y), gather(clusters, b.jobGraph))
	return add(tail(m, "critic", first), m.repeat("critic.output.bias", rows(first)))
}

// tail takes a head from its first layer's sums to its scores.
func tail(m *expressions, head string, first node) node {
	hidden := relu(m.affine(head+".hidden", relu(first)))
	return m.linear(head+".output", hidden)
}
