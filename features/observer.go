// Package features turns the view of any cluster model into a graph of tensors: the
// unfinished stages of the jobs in the system, with named columns.
package features

import (
	"cmp"
	"slices"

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
	stageScales, jobScales, globalScales, optionScales []float32

	own    env.Rows
	rowOf  []int32
	ranked []rankedJob
}

type rankedJob struct {
	work env.Time
	row  int
}

// NewObserver makes an observer that gives times relative to timeScale, which is usually
// the setup's.
func NewObserver(model *env.Model, timeScale env.Time) *Observer {
	columns := Columns(model)
	return &Observer{
		stageScales: logScales(columns.Stage, timeScale), jobScales: logScales(columns.Job, timeScale),
		globalScales: logScales(columns.Global, timeScale), optionScales: logScales(columns.Option, timeScale),
	}
}

// Observe fills obs from the view. Once the episode is over there are no candidates, and the
// model's own columns are 0.
func (o *Observer) Observe(view *env.View, obs *Observation) {
	o.size(view, obs)
	candidates, row, running := view.Candidates(), 0, 0
	obs.Global[globalCandidates] = float32(len(candidates))
	for jobRow, job := range view.Jobs() {
		own := 0
		for own < len(candidates) && candidates[own].Job == job {
			own++
		}
		o.observeJob(obs, job, jobRow, row)
		o.markCandidates(obs, job, jobRow, candidates[:own])
		obs.Jobs[jobRow*len(o.jobScales)+jobAge] = seconds(view.Now() - job.Arrival())
		candidates, row, running = candidates[own:], row+job.StagesLeft(), running+job.Running()
	}
	obs.Global[globalJobs] = float32(len(view.Jobs()))
	obs.Global[globalTasksRunning] = float32(running)
	obs.Global[globalWorkLeft] = o.rankJobs(view, obs)
	obs.CanHold = view.CanHold()
	if !view.Over() {
		o.own = env.Rows{
			Stages: window(obs.Stages, len(o.stageScales), sharedStageColumns),
			Jobs:   window(obs.Jobs, len(o.jobScales), sharedJobColumns),
			Global: obs.Global[sharedGlobalColumns:],
		}
		view.OwnFeatures(&o.own)
	}
	kernel.Log1pColumns(obs.Stages, o.stageScales)
	kernel.Log1pColumns(obs.Jobs, o.jobScales)
	kernel.Log1pColumns(obs.Global, o.globalScales)
}

// Options returns a row for each of the given option ids of a candidate, reusing dst.
func (o *Observer) Options(view *env.View, c env.Candidate, ids []int32, dst []float32) []float32 {
	dst = simkit.Zeroed(dst, len(ids)*len(o.optionScales))
	if len(dst) > 0 {
		view.OptionFeatures(c, ids, window(dst, len(o.optionScales), 0))
		kernel.Log1pColumns(dst, o.optionScales)
	}
	return dst
}

func (o *Observer) size(view *env.View, obs *Observation) {
	stages, jobs := 0, len(view.Jobs())
	for _, job := range view.Jobs() {
		stages += job.StagesLeft()
	}
	obs.Stages = simkit.Zeroed(obs.Stages, stages*len(o.stageScales))
	obs.Jobs = simkit.Zeroed(obs.Jobs, jobs*len(o.jobScales))
	obs.Global = simkit.Zeroed(obs.Global, len(o.globalScales))
	obs.StageJob, obs.StageIDs = simkit.Sized(obs.StageJob, stages), simkit.Sized(obs.StageIDs, stages)
	obs.Levels, obs.JobIDs = simkit.Sized(obs.Levels, stages), simkit.Sized(obs.JobIDs, jobs)
	obs.Parents, obs.Children = obs.Parents[:0], obs.Children[:0]
	obs.Candidates, obs.OptionCounts, obs.DefaultOptions = obs.Candidates[:0], obs.OptionCounts[:0], obs.DefaultOptions[:0]
}

// observeJob fills the rows of a job and of its stages, which begin at firstRow.
func (o *Observer) observeJob(obs *Observation, job *env.Job, jobRow, firstRow int) {
	o.rowOf = simkit.Sized(o.rowOf, job.StageCount())
	row, perWork := firstRow, 1/float32(max(1, job.WorkLeft()))
	var criticalTime env.Time
	for i := range o.rowOf {
		stage := job.Stage(i)
		if stage.Finished() {
			continue
		}
		x := obs.Stages[row*len(o.stageScales):][:sharedStageColumns]
		x[stageFrontier] = env.Bit(stage.Unblocked())
		x[stageRunnable] = env.Bit(stage.Runnable())
		x[stageTasksLeft] = float32(stage.Left())
		x[stageTasksRunning] = float32(stage.Running())
		x[stageEstimate] = seconds(stage.Estimate())
		x[stageWorkLeft] = seconds(stage.WorkLeft())
		x[stageDescendantWork] = seconds(job.DescendantWork(i))
		x[stageCriticalWork] = seconds(stage.CriticalWork())
		x[stageCriticalTime] = seconds(stage.CriticalTime())
		x[stageCriticalShare] = float32(stage.CriticalWork()) * perWork
		criticalTime = max(criticalTime, stage.CriticalTime())
		obs.StageJob[row], obs.StageIDs[row], obs.Levels[row] = int32(jobRow), int32(i), int32(stage.Level())
		o.rowOf[i] = int32(row)
		row++
	}
	// The children of an unfinished stage are all unfinished, so each has a row.
	for parent := firstRow; parent < row; parent++ {
		for _, child := range job.Children(int(obs.StageIDs[parent])) {
			obs.Parents, obs.Children = append(obs.Parents, int32(parent)), append(obs.Children, o.rowOf[child])
		}
	}
	y := obs.Jobs[jobRow*len(o.jobScales):][:sharedJobColumns]
	y[jobWorkLeft] = seconds(job.WorkLeft())
	y[jobWork] = seconds(job.Work())
	y[jobStagesLeft] = float32(job.StagesLeft())
	y[jobTasksRunning] = float32(job.Running())
	y[jobCriticalTime] = seconds(criticalTime)
	obs.JobIDs[jobRow] = int32(job.ID())
}

// markCandidates lists the candidates of the job that observeJob saw last.
func (o *Observer) markCandidates(obs *Observation, job *env.Job, jobRow int, candidates []env.Candidate) {
	if len(candidates) == 0 {
		return
	}
	critical := candidates[0].Stage
	for _, c := range candidates {
		obs.Candidates = append(obs.Candidates, o.rowOf[c.Stage])
		obs.OptionCounts = append(obs.OptionCounts, int32(c.Options))
		obs.DefaultOptions = append(obs.DefaultOptions, int32(c.Default))
		obs.Stages[int(o.rowOf[c.Stage])*len(o.stageScales)+stageCandidate] = 1
		if job.Stage(c.Stage).CriticalWork() > job.Stage(critical).CriticalWork() {
			critical = c.Stage
		}
	}
	obs.Stages[int(o.rowOf[critical])*len(o.stageScales)+stageMostCritical] = 1
	obs.Jobs[jobRow*len(o.jobScales)+jobCandidates] = float32(len(candidates))
}

// rankJobs orders the jobs by work left, and returns the total.
func (o *Observer) rankJobs(view *env.View, obs *Observation) float32 {
	o.ranked = o.ranked[:0]
	for row, job := range view.Jobs() {
		o.ranked = append(o.ranked, rankedJob{job.WorkLeft(), row})
	}
	slices.SortFunc(o.ranked, func(a, b rankedJob) int {
		if a.work != b.work {
			return cmp.Compare(a.work, b.work)
		}
		return a.row - b.row
	})
	var ahead float32
	for rank, job := range o.ranked {
		y := obs.Jobs[job.row*len(o.jobScales):]
		y[jobRank], y[jobWorkAhead] = float32(rank), ahead
		ahead += y[jobWorkLeft]
	}
	return ahead
}

func seconds(t env.Time) float32 { return float32(t) * 1e-6 }

func window(data []float32, stride, offset int) env.Table {
	return env.Table{Data: data, Stride: stride, Offset: offset, Width: stride - offset}
}
