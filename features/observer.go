// Package features turns the view of any cluster model into a graph of tensors: the
// unfinished stages of the jobs in the system, with named columns. It computes only the columns
// that are selected, and only for the rows that are asked for.
package features

import (
	"cmp"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/internal/numeric/kernel"
)

// Observation is one decision as flat, row-major tensors. The caller owns it, and
// observing into it again reuses its memory.
type Observation struct {
	// Stages has a row for each unfinished stage, by job and then index. Jobs has one for
	// each job in the system, in order of arrival.
	Stages, Jobs, Global []float32
	// Parents and Children are the edges, as stage rows, sorted by parent. Edges has a row for each.
	Parents, Children []int32
	Edges             []float32
	// For each stage row: its job's row, its index in the job, and the number of edges on
	// its longest path to a stage with no child.
	StageJob, StageIDs, Levels []int32
	// JobIDs has the id of each job row.
	JobIDs []int32
	// For each candidate: its stage row, its number of options, and its default option.
	Candidates, OptionCounts, DefaultOptions []int32
	CanHold                                  bool
}

// Observer makes observations of one model. It is not safe for concurrent use.
type Observer struct {
	// TimeScale is what times are relative to. If it is 0, they follow the view's.
	TimeScale env.Time
	// Plain leaves seconds and counts as they are, where otherwise their logarithms are taken.
	Plain bool

	selection *Selection
	// tables are those being filled. That of options has only its width.
	tables  [kinds]table
	writers []writer
	scales  [kinds]kernel.Cycle
	factors []float32
	d       *decision
	rowOf   []int32
	jobs    []*env.Job
}

// NewObserver makes an observer of all of a model's columns, which gives times relative to
// timeScale. With 0, they are relative to the time scale of whichever view it is given.
func NewObserver(model *env.Model, timeScale env.Time) *Observer {
	return everything(model).NewObserver(timeScale)
}

// NewObserver makes an observer of the selected columns.
func (s *Selection) NewObserver(timeScale env.Time) *Observer {
	o := &Observer{TimeScale: timeScale, selection: s, d: &decision{}}
	for kind, list := range byKind(&s.columns) {
		o.tables[kind].width = len(*list)
	}
	o.writers = []writer{{source: &s.sources[0], Hinter: o.d}, {source: &s.sources[1], Hinter: selective{}}}
	if !s.model.Selective {
		o.writers[1].Hinter = &wholesale{d: o.d}
	}
	if s.model.Hints != nil {
		o.writers = append(o.writers, writer{source: &s.sources[2], Hinter: s.model.Hints.New()})
	}
	return o
}

// Observe fills obs from the view. Once the episode is over there are no candidates. If it was
// truncated, the jobs that are left still have all their columns.
func (o *Observer) Observe(view *env.View, obs *Observation) {
	o.ObserveJobs(view, view.Jobs(), view.Candidates(), obs)
}

// ObserveJobs is Observe for some of the jobs, and some of their candidates. Both lists are in
// the view's order. The columns have the values that Observe gives them.
func (o *Observer) ObserveJobs(view *env.View, jobs []*env.Job, candidates []env.Candidate, obs *Observation) {
	o.begin(view, jobs, obs)
	o.listGraph(jobs, candidates, obs)
	o.fill(obs)
}

// ObserveCandidates is ObserveJobs with no edges, in which stage row i is that of candidate i.
// If jobs is nil, they are those of the candidates.
func (o *Observer) ObserveCandidates(view *env.View, jobs []*env.Job, candidates []env.Candidate, obs *Observation) {
	if jobs == nil {
		o.jobs = jobsOf(o.jobs[:0], candidates)
		jobs = o.jobs
	}
	o.begin(view, jobs, obs)
	d, n := o.d, len(candidates)
	obs.size(n, 0, n)
	// These are all of one length, which spares the loop its checks.
	jobRows, ids, levels := obs.StageJob[:n], obs.StageIDs[:n], obs.Levels[:n]
	rows, counts, defaults, jobRow := obs.Candidates[:n], obs.OptionCounts[:n], obs.DefaultOptions[:n], 0
	for row := range candidates {
		c := &candidates[row]
		for jobs[jobRow] != c.Job {
			jobRow++
		}
		jobRows[row], ids[row], levels[row] = int32(jobRow), int32(c.Stage), int32(c.Job.Stage(c.Stage).Level())
		rows[row], counts[row], defaults[row] = int32(row), int32(c.Options), int32(c.Default)
	}
	d.group(obs)
	o.fill(obs)
}

func jobsOf(dst []*env.Job, candidates []env.Candidate) []*env.Job {
	for i := range candidates {
		if i == 0 || candidates[i].Job != candidates[i-1].Job {
			dst = append(dst, candidates[i].Job)
		}
	}
	return dst
}

// Options returns a row for each of the given option ids of a candidate, reusing dst.
func (o *Observer) Options(view *env.View, c env.Candidate, ids []int32, dst []float32) []float32 {
	t := o.tables[optionKind]
	if t.clear(&dst, len(ids)); len(dst) == 0 {
		return dst
	}
	for i := range o.writers {
		w := &o.writers[i]
		if part := &w.source[optionKind]; part.wanted() {
			w.OptionFeatures(view, c, ids, part.open(t, &w.scratch[optionKind]))
			part.close(t, w.scratch[optionKind])
		}
	}
	if !o.Plain {
		o.setUnits(view)
		kernel.Log1pColumns(dst, &o.scales[optionKind])
	}
	return dst
}

// begin takes up a decision at which the given jobs have rows.
func (o *Observer) begin(view *env.View, jobs []*env.Job, obs *Observation) {
	o.setUnits(view)
	d := o.d
	d.view, d.now, d.jobs, d.work.known, d.deadlines.known = view, view.Now(), jobs, false, false
	d.offers.few = len(jobs) < len(view.Jobs())
	obs.JobIDs, obs.CanHold = simkit.Sized(obs.JobIDs, len(jobs)), view.CanHold()
	for row, job := range jobs {
		obs.JobIDs[row] = int32(job.ID())
	}
}

func (o *Observer) setUnits(view *env.View) {
	d := o.d
	d.perMachine = 1 / float32(max(1, view.Size()))
	scale := cmp.Or(o.TimeScale, view.TimeScale())
	if scale == d.timeScale {
		return
	}
	d.timeScale, d.instant = scale, seconds(scale)/1024
	for kind, list := range byKind(&o.selection.columns) {
		// A column's factor is that inside its logarithm, or 0 if it has none.
		o.factors = simkit.Zeroed(o.factors, len(*list))
		for i, column := range *list {
			switch column.Unit {
			case env.Seconds:
				o.factors[i] = float32(1 / scale.Seconds())
			case env.Count:
				o.factors[i] = 1
			}
		}
		o.scales[kind].Set(o.factors)
	}
}

// size gives the lists their lengths, with arbitrary contents.
func (obs *Observation) size(stages, edges, candidates int) {
	obs.StageJob, obs.StageIDs, obs.Levels = simkit.Sized(obs.StageJob, stages), simkit.Sized(obs.StageIDs, stages), simkit.Sized(obs.Levels, stages)
	obs.Parents, obs.Children = simkit.Sized(obs.Parents, edges), simkit.Sized(obs.Children, edges)
	obs.Candidates, obs.OptionCounts = simkit.Sized(obs.Candidates, candidates), simkit.Sized(obs.OptionCounts, candidates)
	obs.DefaultOptions = simkit.Sized(obs.DefaultOptions, candidates)
}

// wholeJobs appends the jobs with all their unfinished stages, and counts those and their edges.
func (d *decision) wholeJobs(dst []env.JobRows, jobs []*env.Job) (_ []env.JobRows, stages, edges int) {
	for _, job := range jobs {
		outline := d.outline(job)
		dst = append(dst, env.JobRows{Job: job, Stages: outline.unfinished, First: stages, FirstEdge: edges})
		stages, edges = stages+len(outline.unfinished), edges+outline.edges
	}
	return dst, stages, edges
}

// listGraph gives rows to the jobs' stages and edges, and lists their candidates.
func (o *Observer) listGraph(jobs []*env.Job, candidates []env.Candidate, obs *Observation) {
	d := o.d
	var stages, edges int
	d.graph, stages, edges = d.wholeJobs(d.graph[:0], jobs)
	obs.size(stages, edges, len(candidates))
	listed := 0
	for jobRow, w := range d.graph {
		o.rowOf = simkit.Sized(o.rowOf, w.Job.StageCount())
		for k, i := range w.Stages {
			row, stage := w.First+k, w.Job.Stage(int(i))
			o.rowOf[i] = int32(row)
			obs.StageJob[row], obs.StageIDs[row], obs.Levels[row] = int32(jobRow), i, int32(stage.Level())
		}
		// The children of an unfinished stage are all unfinished, so each has a row.
		edge := w.FirstEdge
		for k, i := range w.Stages {
			for _, child := range w.Job.Children(int(i)) {
				obs.Parents[edge], obs.Children[edge] = int32(w.First+k), o.rowOf[child]
				edge++
			}
		}
		for _, c := range takeCandidates(&candidates, w.Job) {
			obs.Candidates[listed], obs.OptionCounts[listed], obs.DefaultOptions[listed] = o.rowOf[c.Stage], int32(c.Options), int32(c.Default)
			listed++
		}
	}
}

// fill writes the columns of all the rows that obs lists.
func (o *Observer) fill(obs *Observation) {
	o.tables[stageKind].clear(&obs.Stages, len(obs.StageIDs))
	o.tables[jobKind].clear(&obs.Jobs, len(obs.JobIDs))
	o.tables[globalKind].clear(&obs.Global, 1)
	o.tables[edgeKind].clear(&obs.Edges, len(obs.Parents))
	for i := range o.writers {
		// A simulator whose jobs are all done has no columns of its own.
		if w, view := &o.writers[i], o.d.view; !w.idle() && (i == 0 || !view.Over() || view.Truncated()) {
			w.write(view, o.d.graph, o.tables)
		}
	}
	for kind := range o.tables {
		if t := &o.tables[kind]; len(t.data) > 0 && !o.Plain {
			kernel.Log1pColumns(t.data, &o.scales[kind])
		}
	}
}
