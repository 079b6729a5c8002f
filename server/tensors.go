package server

import "github.com/dagym/dagym/server/internal/wire"

// joiner writes several graphs as one. Packed, it leaves out each tensor's key and header,
// so the order of its calls is part of the protocol.
type joiner struct {
	w      *wire.Writer
	graphs []*graph
	packed bool
}

// rows counts one kind of row of a graph.
type rows func(g *graph) int

func noRows(*graph) int          { return 0 }
func stageRows(g *graph) int     { return len(g.StageIDs) }
func edgeRows(g *graph) int      { return len(g.Parents) }
func jobRows(g *graph) int       { return len(g.JobIDs) }
func candidateRows(g *graph) int { return len(g.Candidates) }
func optionRows(g *graph) int    { return len(g.optionIDs) }

func (set *envSet) writeGraphs(w *wire.Writer, graphs []*graph) {
	j, columns := joiner{w, graphs, set.packed}, &set.columns
	n, stages, edges, jobs := len(graphs), j.total(stageRows), j.total(edgeRows), j.total(jobRows)
	candidates, options := j.total(candidateRows), j.total(optionRows)
	tensors, ints := 16, 2*edges+3*stages+jobs+3*candidates+n+4*(n+1)
	if set.withOptions {
		tensors, ints = tensors+3, ints+options+candidates+1
	}
	if j.packed {
		w.Map(3)
		w.String("sizes")
		w.List(6)
		for _, size := range [...]int{n, stages, edges, jobs, candidates, options} {
			w.Int(size)
		}
		w.String("floats")
		w.Bin(4 * (stages*len(columns.Stage) + jobs*len(columns.Job) + n*len(columns.Global) + options*len(columns.Option)))
	} else {
		w.Map(tensors)
	}
	j.floats("stage_features", stages, len(columns.Stage), func(g *graph) []float32 { return g.Stages })
	j.floats("job_features", jobs, len(columns.Job), func(g *graph) []float32 { return g.Jobs })
	j.floats("global_features", n, len(columns.Global), func(g *graph) []float32 { return g.Global })
	if set.withOptions {
		j.optionFeatures(len(columns.Option))
	}
	if j.packed {
		w.String("ints")
		w.Bin(4 * ints)
	}
	j.structure(stages, edges, jobs, candidates)
	if set.withOptions {
		j.optionIndices()
	}
}

// writeOptions writes the reply to the op options.
func (set *envSet) writeOptions(w *wire.Writer, graphs []*graph) {
	j := joiner{w: w, graphs: graphs}
	w.Map(3)
	j.optionFeatures(len(set.columns.Option))
	j.optionIndices()
}

func (j joiner) structure(stages, edges, jobs, candidates int) {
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
}

func (j joiner) optionFeatures(width int) {
	j.floats("option_features", j.total(optionRows), width, func(g *graph) []float32 { return g.optionFeatures })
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
		var bit byte
		if g.CanHold {
			bit = 1
		}
		if j.packed {
			j.w.Int32(int(bit))
		} else {
			j.w.Byte(bit)
		}
	}
}
