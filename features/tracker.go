package features

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/internal/numeric/kernel"
)

// Tracker is an Observer for a policy that keeps what it has made of each job's stages. It
// reports only the stages of the jobs that have changed since its last call.
type Tracker struct {
	Observer
	// ignoresClock says that the caller reads no shared stage column that moves with the clock.
	ignoresClock bool

	seen    []seenJob // by slot
	units   units
	changed []*env.Job
	resting []bool
	own     []float32 // the model's stage columns, for all jobs
}

// seenJob is all that the last rows of a job's stages came from.
type seenJob struct {
	job               *env.Job
	revision          uint64
	now, criticalTime env.Time
	resting           bool
	candidates        []int
	own               []float32
}

// NewTracker makes a tracker for a caller that reads the named stage columns. A change in the
// others may go unreported.
func NewTracker(model *env.Model, stageColumns []string) *Tracker {
	t := &Tracker{Observer: *NewObserver(model, 0)}
	t.ignoresClock = !slices.Contains(stageColumns, t.columns.Stage[stageRunningAge].Name) &&
		!slices.Contains(stageColumns, t.columns.Stage[stageOverrun].Name)
	return t
}

// Forget makes the next call of Changes report every job.
func (t *Tracker) Forget() {
	for i := range t.seen {
		t.seen[i].job = nil
	}
}

// Changes is Observe, except that obs gets stages, edges and candidates only for the returned
// jobs, whose positions in that list are in StageJob. The others' are as last reported for their
// slots. The list is valid until the next call.
func (t *Tracker) Changes(view *env.View, obs *Observation) []*env.Job {
	t.begin(view, obs)
	if t.units != t.Observer.units {
		t.units = t.Observer.units
		t.Forget()
	}
	width := len(t.columns.Stage) - sharedStageColumns
	t.askModel(view, obs, width)
	t.changed = t.changed[:0]
	candidates, own, now := view.Candidates(), t.own, view.Now()
	for row, job := range view.Jobs() {
		seen, jobCandidates, size := &t.seen[job.Slot()], takeCandidates(&candidates, job), job.StagesLeft()*width
		same := seen.is(job) && (t.ignoresClock || seen.now == now || job.Running() == 0) && seen.offers(jobCandidates)
		skipped := seen.is(job) && seen.resting && t.resting[row]
		if !skipped && !(same && slices.Equal(seen.own, own[:size])) {
			same, seen.own = false, append(seen.own[:0], own[:size]...)
		}
		if !same {
			t.report(obs, seen, job, jobCandidates, now)
		}
		t.setJob(obs, job, row, len(jobCandidates), seen.criticalTime)
		seen.resting, own = t.resting[row], own[size:]
	}
	t.finish(view, obs)
	return t.changed
}

// askModel has the model write its columns, but for the stages of jobs that are still at rest.
func (t *Tracker) askModel(view *env.View, obs *Observation, width int) {
	stages := 0
	t.resting = simkit.Sized(t.resting, len(view.Jobs()))
	for row, job := range view.Jobs() {
		for len(t.seen) <= job.Slot() {
			t.seen = append(t.seen, seenJob{})
		}
		seen := &t.seen[job.Slot()]
		t.resting[row] = seen.resting && seen.is(job)
		stages += job.StagesLeft()
	}
	t.own = simkit.Zeroed(t.own, stages*width)
	t.setOwnColumns(view, obs, window(t.own, width, 0), t.resting)
}

func (t *Tracker) report(obs *Observation, seen *seenJob, job *env.Job, candidates []env.Candidate, now env.Time) {
	first, count, stride := len(obs.Stages), job.StagesLeft(), len(t.columns.Stage)
	seen.criticalTime = t.addStages(obs, job, len(t.changed), candidates, now)
	rows := kernel.View(obs.Stages[first:], count, stride)
	kernel.Copy(rows.ColRange(sharedStageColumns, stride), kernel.View(seen.own, count, stride-sharedStageColumns))

	seen.job, seen.revision, seen.now, seen.candidates = job, job.Revision(), now, seen.candidates[:0]
	for _, c := range candidates {
		seen.candidates = append(seen.candidates, c.Stage)
	}
	t.changed = append(t.changed, job)
}

func (s *seenJob) is(job *env.Job) bool { return s.job == job && s.revision == job.Revision() }

func (s *seenJob) offers(candidates []env.Candidate) bool {
	if len(candidates) != len(s.candidates) {
		return false
	}
	for i, stage := range s.candidates {
		if candidates[i].Stage != stage {
			return false
		}
	}
	return true
}
