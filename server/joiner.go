package server

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/server/internal/wire"
)

// joiner writes several graphs as one. Packed, it leaves out each tensor's key and header,
// so the order of its calls is part of the protocol.
type joiner struct {
	w                   *wire.Writer
	graphs              []*graph
	columns             *env.Columns
	packed, withOptions bool
}

// rows counts one kind of row of a graph.
type rows func(g *graph) int

func noRows(*graph) int          { return 0 }
func stageRows(g *graph) int     { return len(g.StageIDs) }
func edgeRows(g *graph) int      { return len(g.Parents) }
func jobRows(g *graph) int       { return len(g.JobIDs) }
func candidateRows(g *graph) int { return len(g.Candidates) }
func optionRows(g *graph) int    { return len(g.optionIDs) }

// sizes count the rows of joined graphs.
type sizes struct{ graphs, stages, edges, jobs, candidates, options int }

func (s sizes) list() [6]int {
	return [...]int{s.graphs, s.stages, s.edges, s.jobs, s.candidates, s.options}
}

func (set *envSet) joiner(w *wire.Writer, graphs []*graph) joiner {
	return joiner{w: w, graphs: graphs, columns: &set.columns, packed: set.packed, withOptions: set.withOptions}
}

func (set *envSet) writeGraphs(w *wire.Writer, graphs []*graph) {
	const tensors, optionTensors = 16, 3
	j := set.joiner(w, graphs)
	sizes := j.sizes()
	if !j.packed {
		w.Map(tensors + optionTensors*count(j.withOptions))
		j.features(sizes)
		j.structure(sizes)
		return
	}
	w.Map(3)
	w.String("sizes")
	list := sizes.list()
	w.List(len(list))
	for _, size := range list {
		w.Int(size)
	}
	w.String("floats")
	w.Bin(4 * j.floatCount(sizes))
	j.features(sizes)
	w.String("ints")
	w.Bin(4 * j.intCount(sizes))
	j.structure(sizes)
}

// writeOptions writes the reply to the op options.
func (set *envSet) writeOptions(w *wire.Writer, graphs []*graph) {
	j := joiner{w: w, graphs: graphs, columns: &set.columns}
	w.Map(3)
	j.optionFeatures()
	j.optionIndices()
}

func (j joiner) sizes() sizes {
	return sizes{len(j.graphs), j.total(stageRows), j.total(edgeRows), j.total(jobRows), j.total(candidateRows), j.total(optionRows)}
}

func (j joiner) floatCount(s sizes) int {
	c := j.columns
	return s.stages*len(c.Stage) + s.jobs*len(c.Job) + s.graphs*len(c.Global) + s.options*len(c.Option)
}

func (j joiner) intCount(s sizes) int {
	ints := 2*s.edges + 3*s.stages + s.jobs + 3*s.candidates + s.graphs + 4*(s.graphs+1)
	if j.withOptions {
		ints += s.options + s.candidates + 1
	}
	return ints
}

func (j joiner) features(s sizes) {
	j.floats("stage_features", s.stages, len(j.columns.Stage), func(g *graph) []float32 { return g.Stages })
	j.floats("job_features", s.jobs, len(j.columns.Job), func(g *graph) []float32 { return g.Jobs })
	j.floats("global_features", s.graphs, len(j.columns.Global), func(g *graph) []float32 { return g.Global })
	if j.withOptions {
		j.optionFeatures()
	}
}

func (j joiner) structure(s sizes) {
	stages, edges, jobs, candidates := s.stages, s.edges, s.jobs, s.candidates
	j.begin("edges", "int32", 2, edges)
	j.shifted(stageRows, func(g *graph) []int32 { return g.Parents })
	j.shifted(stageRows, func(g *graph) []int32 { return g.Children })
	j.ints("stage_job", stages, jobRows, func(g *graph) []int32 { return g.StageJob })
	j.ints("stage_ids", stages, noRows, func(g *graph) []int32 { return g.StageIDs })
	j.ints("stage_level", stages, noRows, func(g *graph) []int32 { return g.Levels })
	j.ints("job_ids", jobs, noRows, func(g *graph) []int32 { return g.JobIDs })
	j.ints("candidates", candidates, stageRows, func(g *graph) []int32 { return g.Candidates })
	j.ints("option_count", candidates, noRows, func(g *graph) []int32 { return g.OptionCounts })
	j.ints("default_option", candidates, noRows, func(g *graph) []int32 { return g.DefaultOptions })
	j.canHold()
	j.offsets("stage_offsets", stageRows)
	j.offsets("edge_offsets", edgeRows)
	j.offsets("job_offsets", jobRows)
	j.offsets("candidate_offsets", candidateRows)
	if j.withOptions {
		j.optionIndices()
	}
}

func (j joiner) optionFeatures() {
	j.floats("option_features", j.total(optionRows), len(j.columns.Option), func(g *graph) []float32 { return g.optionFeatures })
}

func (j joiner) optionIndices() {
	j.ints("option_ids", j.total(optionRows), noRows, func(g *graph) []int32 { return g.optionIDs })
	j.begin("option_offsets", "int32", 1+j.total(func(g *graph) int { return len(g.optionEnds) }))
	j.w.Int32(0)
	j.shifted(optionRows, func(g *graph) []int32 { return g.optionEnds })
}

func (j joiner) total(count rows) (sum int) {
	for _, g := range j.graphs {
		sum += count(g)
	}
	return sum
}

func (j joiner) begin(key, dtype string, shape ...int) {
	if !j.packed {
		j.w.String(key)
		j.w.Tensor(dtype, 4, shape...)
	}
}

func (j joiner) floats(key string, height, width int, part func(g *graph) []float32) {
	j.begin(key, "float32", height, width)
	for _, g := range j.graphs {
		j.w.Floats(part(g))
	}
}

func (j joiner) ints(key string, length int, target rows, part func(g *graph) []int32) {
	j.begin(key, "int32", length)
	j.shifted(target, part)
}

// shifted writes numbers that point at rows of the target kind, moved past the graphs before.
func (j joiner) shifted(target rows, part func(g *graph) []int32) {
	offset := 0
	for _, g := range j.graphs {
		j.w.Ints(part(g), offset)
		offset += target(g)
	}
}

func (j joiner) offsets(key string, count rows) {
	j.begin(key, "int32", len(j.graphs)+1)
	offset := 0
	for _, g := range j.graphs {
		j.w.Int32(offset)
		offset += count(g)
	}
	j.w.Int32(offset)
}

func (j joiner) canHold() {
	if !j.packed {
		j.w.String("can_hold")
		j.w.Tensor("bool", 1, len(j.graphs))
	}
	for _, g := range j.graphs {
		if j.packed {
			j.w.Int32(count(g.CanHold))
		} else {
			j.w.Byte(byte(count(g.CanHold)))
		}
	}
}
