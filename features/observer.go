// Package features turns the view of any cluster model into a graph of tensors: the
// unfinished stages of the jobs in the system, with named columns.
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
	// Parents and Children are the edges, as stage rows, sorted by parent.
	Parents, Children []int32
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

	columns                                            env.Columns
	stageScales, jobScales, globalScales, optionScales kernel.Cycle
	scales                                             []float32
	units

	own                env.Rows
	rowOf              []int32
	byWork, byWeighted ranking
}

// units are what the columns of one decision are relative to.
type units struct {
	timeScale env.Time
	// instant stands in for a time of 0, in seconds, where one is divided by.
	instant float32
	// perMachine is 1 over the cluster's size.
	perMachine float32
}

// NewObserver makes an observer that gives times relative to timeScale. With 0, they are relative
// to the time scale of whichever view it is given.
func NewObserver(model *env.Model, timeScale env.Time) *Observer {
	return &Observer{TimeScale: timeScale, columns: Columns(model)}
}

// Observe fills obs from the view. Once the episode is over there are no candidates. If it was
// truncated, the jobs that are left still have all their columns.
func (o *Observer) Observe(view *env.View, obs *Observation) {
	o.begin(view, obs)
	candidates := view.Candidates()
	for row, job := range view.Jobs() {
		own := takeCandidates(&candidates, job)
		criticalTime := o.addStages(obs, job, row, own, view.Now())
		o.setJob(obs, job, row, len(own), criticalTime)
	}
	o.setOwnColumns(view, obs, window(obs.Stages, len(o.columns.Stage), sharedStageColumns), nil)
	o.finish(view, obs)
}

// Options returns a row for each of the given option ids of a candidate, reusing dst.
func (o *Observer) Options(view *env.View, c env.Candidate, ids []int32, dst []float32) []float32 {
	o.setUnits(view)
	dst = simkit.Zeroed(dst, len(ids)*len(o.columns.Option))
	if len(dst) > 0 {
		view.OptionFeatures(c, ids, window(dst, len(o.columns.Option), 0))
		kernel.Log1pColumns(dst, &o.optionScales)
	}
	return dst
}

func (o *Observer) setUnits(view *env.View) {
	o.perMachine = 1 / float32(max(1, view.Size()))
	scale := cmp.Or(o.TimeScale, view.TimeScale())
	if scale == o.timeScale {
		return
	}
	o.timeScale, o.instant = scale, seconds(scale)/1024
	o.setScales(&o.stageScales, o.columns.Stage)
	o.setScales(&o.jobScales, o.columns.Job)
	o.setScales(&o.globalScales, o.columns.Global)
	o.setScales(&o.optionScales, o.columns.Option)
}

// setScales gives each column the factor inside its logarithm, or 0 if it has none.
func (o *Observer) setScales(scales *kernel.Cycle, columns []env.Column) {
	o.scales = simkit.Zeroed(o.scales, len(columns))
	for i, column := range columns {
		switch column.Unit {
		case env.Seconds:
			o.scales[i] = float32(1 / o.timeScale.Seconds())
		case env.Count:
			o.scales[i] = 1
		}
	}
	scales.Set(o.scales)
}

// begin leaves obs with no stages, and with zeros for the jobs and the cluster.
func (o *Observer) begin(view *env.View, obs *Observation) {
	o.setUnits(view)
	jobs := len(view.Jobs())
	obs.Jobs, obs.JobIDs = simkit.Zeroed(obs.Jobs, jobs*len(o.columns.Job)), simkit.Sized(obs.JobIDs, jobs)
	obs.Global, obs.CanHold = simkit.Zeroed(obs.Global, len(o.columns.Global)), view.CanHold()
	obs.Stages, obs.StageJob, obs.StageIDs, obs.Levels = obs.Stages[:0], obs.StageJob[:0], obs.StageIDs[:0], obs.Levels[:0]
	obs.Parents, obs.Children = obs.Parents[:0], obs.Children[:0]
	obs.Candidates, obs.OptionCounts, obs.DefaultOptions = obs.Candidates[:0], obs.OptionCounts[:0], obs.DefaultOptions[:0]
}

func (o *Observer) setOwnColumns(view *env.View, obs *Observation, stages env.Table, resting []bool) {
	if view.Over() && !view.Truncated() {
		return
	}
	o.own.Stages, o.own.Resting = stages, resting
	o.own.Jobs, o.own.Global = window(obs.Jobs, len(o.columns.Job), sharedJobColumns), obs.Global[sharedGlobalColumns:]
	view.OwnFeatures(&o.own)
}

// finish fills the columns that depend on all the jobs, and takes the logarithms.
func (o *Observer) finish(view *env.View, obs *Observation) {
	o.compareJobs(view, obs)
	kernel.Log1pColumns(obs.Stages, &o.stageScales)
	kernel.Log1pColumns(obs.Jobs, &o.jobScales)
	kernel.Log1pColumns(obs.Global, &o.globalScales)
}

// takeCandidates cuts a job's candidates off the front of the list.
func takeCandidates(list *[]env.Candidate, job *env.Job) []env.Candidate {
	all, own := *list, 0
	for own < len(all) && all[own].Job == job {
		own++
	}
	*list = all[own:]
	return all[:own]
}

func seconds(t env.Time) float32 { return float32(t) * 1e-6 }

func window(data []float32, stride, offset int) env.Table {
	return env.Table{Data: data, Stride: stride, Offset: offset, Width: stride - offset}
}
