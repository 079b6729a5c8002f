package features

import (
	"cmp"
	"math"
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// decision is what the shared columns are made from: the rows that are wanted, and what several
// columns have in common, which is worked out when the first of them asks.
type decision struct {
	view *env.View
	now  env.Time
	units
	// jobs have a row each, and graph has their rows of stages.
	jobs  []*env.Job
	graph []env.JobRows

	offers   offers
	outlines []outline // by slot
	// weighted lists the jobs whose weight is not 1.
	byWork, byWeighted, weighted env.JobOrder
	places                       []float32 // by slot
	work                         workCensus
	deadlines                    deadlineCensus
}

// group makes the graph of an observation whose stage rows are listed already.
func (d *decision) group(obs *Observation) {
	d.graph = simkit.Sized(d.graph, len(d.jobs))
	graph, jobRows, row := d.graph, obs.StageJob, 0
	for jobRow, job := range d.jobs {
		w, first := &graph[jobRow], row
		for row < len(jobRows) && int(jobRows[row]) == jobRow {
			row++
		}
		w.Job, w.Stages, w.First = job, obs.StageIDs[first:row], first
	}
}

// units are what the columns of one decision are relative to.
type units struct {
	timeScale env.Time
	// instant stands in for a time of 0, in seconds, where one is divided by.
	instant float32
	// perMachine is 1 over the cluster's size.
	perMachine float32
}

// divisor keeps a time in seconds away from 0.
func (u *units) divisor(time float32) float32 { return greater(time, u.instant) }

// outline is what a pass over a job's stages finds. It holds until the job changes.
type outline struct {
	job          *env.Job
	revision     uint64
	unfinished   []int32
	edges        int
	criticalTime float32
}

func (d *decision) outline(job *env.Job) *outline {
	if slot := job.Slot(); slot < len(d.outlines) && d.outlines[slot].job == job && d.outlines[slot].revision == job.Revision() {
		return &d.outlines[slot]
	}
	o := simkit.At(&d.outlines, job.Slot())
	unfinished, edges, longest := o.unfinished[:0], 0, env.Time(0)
	for i := range job.StageCount() {
		if stage := job.Stage(i); !stage.Finished() {
			unfinished, edges, longest = append(unfinished, int32(i)), edges+len(job.Children(i)), max(longest, stage.CriticalTime())
		}
	}
	*o = outline{job, job.Revision(), unfinished, edges, seconds(longest)}
	return o
}

// fills turns seconds of work into the time for which they fill the cluster.
func (d *decision) fills() float32 { return float32(d.view.Footprint(workload.Second)) }

func (d *decision) timeLeft(job *env.Job) float32 {
	return greater(seconds(job.WorkLeft())*d.fills(), d.outline(job).criticalTime)
}

// slack takes a job with a deadline. It is negative if the job will be late.
func (d *decision) slack(job *env.Job) float32 {
	// The conversions keep a product from fusing with the difference.
	return float32(seconds(job.Deadline()-d.now)) - float32(d.timeLeft(job))
}

// leastWeight keeps the weighted work of a job that counts for nothing finite.
const leastWeight = 1e-6

func weightedWork(job *env.Job) float32 {
	return seconds(job.WorkLeft()) / greater(float32(job.Weight()), leastWeight)
}

func workKey(job *env.Job) (float64, bool)         { return float64(job.WorkLeft()), true }
func weightedWorkKey(job *env.Job) (float64, bool) { return float64(weightedWork(job)), true }

// weightedOrder is that of the exact work while all weights are 1, since floats would tie more often.
func (d *decision) weightedOrder() (order *env.JobOrder, jobs int) {
	if d.weighted.Update(d.view, func(job *env.Job) (float64, bool) { return 0, job.Weight() != 1 }) == 0 {
		return &d.byWork, d.byWork.Update(d.view, workKey)
	}
	return &d.byWeighted, d.byWeighted.Update(d.view, weightedWorkKey)
}

// ranks writes the jobs' places in an order of so many. A job with nothing left is in none.
func (d *decision) ranks(t env.Table, column int, order *env.JobOrder, jobs int) {
	// A search for a job costs about as much as a walk past so many.
	const searchCost = 8
	if len(d.jobs)*searchCost < jobs {
		for row, job := range d.jobs {
			if job.StagesLeft() > 0 {
				t.Row(row)[column] = float32(order.Position(job))
			}
		}
		return
	}
	for rank := range jobs {
		job, _ := order.At(rank)
		*simkit.At(&d.places, job.Slot()) = float32(rank)
	}
	d.bySlot(t, column, d.places)
}

func (d *decision) bySlot(t env.Table, column int, values []float32) {
	for row, job := range d.jobs {
		if job.StagesLeft() > 0 {
			t.Row(row)[column] = values[job.Slot()]
		}
	}
}

// workCensus sums the work left of all jobs.
type workCensus struct {
	known bool
	total float32
	// ahead has the work of the jobs of a lower rank, by slot.
	ahead []float32
}

func (d *decision) census() *workCensus {
	c := &d.work
	if !c.known {
		c.known, c.total = true, 0
		for rank := range d.byWork.Update(d.view, workKey) {
			job, work := d.byWork.At(rank)
			*simkit.At(&c.ahead, job.Slot()) = c.total
			c.total += float32(seconds(env.Time(work)))
		}
	}
	return c
}

func (d *decision) drainTime() float32 { return d.census().total * d.fills() }

// deadlineCensus compares the jobs that have deadlines.
type deadlineCensus struct {
	known      bool
	late       int
	leastSlack float32
}

func (d *decision) lateness() *deadlineCensus {
	c := &d.deadlines
	if c.known {
		return c
	}
	*c = deadlineCensus{known: true, leastSlack: math.MaxFloat32}
	for _, job := range d.view.Jobs() {
		if job.Deadline() != workload.Never {
			slack := d.slack(job)
			if c.leastSlack = min(c.leastSlack, slack); slack < 0 {
				c.late++
			}
		}
	}
	return c
}

func (d *decision) runningTasks() (running float32) {
	tasks := 0
	for _, job := range d.view.Jobs() {
		tasks += job.Running()
	}
	return float32(tasks)
}

// jobLister is the typed view of a model that can list one job's candidates without the others'.
type jobLister interface {
	CandidatesOf(job *env.Job, dst []env.Candidate) []env.Candidate
}

// offers finds a job's candidates. It is quickest when jobs are asked for in order.
type offers struct {
	// few says that it is not worth listing all candidates.
	few  bool
	next int
	own  []env.Candidate
}

// of returns a list that is valid until the next call.
func (o *offers) of(view *env.View, job *env.Job) []env.Candidate {
	if o.few && !view.Over() {
		if lister, ok := view.Own().(jobLister); ok {
			o.own = lister.CandidatesOf(job, o.own[:0])
			return o.own
		}
	}
	all, at := view.Candidates(), o.next
	if at > len(all) || at > 0 && all[at-1].Job.ID() >= job.ID() || at < len(all) && all[at].Job.ID() < job.ID() {
		at, _ = slices.BinarySearchFunc(all, job.ID(), func(c env.Candidate, id int) int { return cmp.Compare(c.Job.ID(), id) })
	}
	rest := all[at:]
	own := takeCandidates(&rest, job)
	o.next = at + len(own)
	return own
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

// greater is max without its care for NaN, which is slow.
func greater(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}
