package sparklog

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dagym/dagym/internal/jobs/format/trace"
	"github.com/dagym/dagym/workload"
)

// jobs turns the groups that ran to their end into jobs, in the order of the log.
func (a *application) jobs() []*workload.Job {
	a.settleTasks()
	writers := a.shuffleWriters()
	oneCore := trace.SharedNeeds{}.Of(workload.Unset, trace.Amount(1))
	var jobs []*workload.Job
	for _, g := range a.groups {
		if reason := a.reasonToSkip(g); reason != "" {
			a.skipped[reason]++
			continue
		}
		jobs = append(jobs, a.job(g, writers, oneCore))
	}
	return jobs
}

// settleTasks measures the stages that a job lists, by the first success of each of their tasks.
func (a *application) settleTasks() {
	byIdentity := func(x, y task) int {
		return cmp.Or(cmp.Compare(x.attempt, y.attempt), cmp.Compare(x.index, y.index))
	}
	for id, s := range a.stages {
		all := s.tasks.count
		if s.owner == nil {
			a.skipped["task_orphan"] += all
			delete(a.stages, id)
			continue
		}
		tasks := s.tasks.drain()
		slices.SortStableFunc(tasks, byIdentity)
		if tasks = slices.CompactFunc(tasks, func(x, y task) bool { return byIdentity(x, y) == 0 }); len(tasks) < all {
			a.skipped["task_duplicate"] += all - len(tasks)
		}
		s.durations, s.warmup = measure(tasks, a.cores)
	}
}

// shuffleWriters lists, by top RDD, the stages that ran and wrote a shuffle, in order of id.
func (a *application) shuffleWriters() map[int64][]int64 {
	writers := map[int64][]int64{}
	for id, s := range a.stages {
		if s.writesShuffle && s.topRDD != noRDD {
			writers[s.topRDD] = append(writers[s.topRDD], id)
		}
	}
	for _, ids := range writers {
		slices.Sort(ids)
	}
	return writers
}

func (a *application) reasonToSkip(g *group) string {
	switch {
	case slices.ContainsFunc(g.sparkJobs, func(id int64) bool { _, ended := a.succeeded[id]; return !ended }):
		return "job_incomplete"
	case slices.ContainsFunc(g.sparkJobs, func(id int64) bool { return !a.succeeded[id] }):
		return "job_failed"
	case !slices.ContainsFunc(g.stages, (*stage).ran):
		return "job_empty"
	}
	return ""
}

func (a *application) job(g *group, writers map[int64][]int64, needs *workload.Needs) *workload.Job {
	slices.SortFunc(g.stages, func(x, y *stage) int { return cmp.Compare(x.id, y.id) })
	var kept []*stage
	indexOf := map[*stage]int32{}
	for _, s := range g.stages {
		if !s.ran() {
			a.skipped["stage_not_run"]++
			continue
		}
		indexOf[s] = int32(len(kept))
		kept = append(kept, s)
	}
	job := &workload.Job{Name: g.name, Arrival: g.arrival, Stages: make([]workload.Stage, len(kept))}
	for i, s := range kept {
		out := &job.Stages[i]
		out.Name, out.Tasks, out.Needs = "stage "+strconv.FormatInt(s.id, 10), len(s.durations), needs
		out.Durations, out.Warmup = s.durations, s.warmup
		slices.Sort(s.parents)
		for _, parent := range slices.Compact(s.parents) {
			if index, inJob := indexOf[a.source(parent, writers)]; inJob {
				out.Parents = append(out.Parents, index)
			} else {
				a.skipped["edge_outside_job"]++
			}
		}
	}
	return job
}

// source finds the stage that did a parent's work, or nil. Adaptive execution and reused
// shuffles list a finished stage again under a new id, which never runs but has the same top RDD.
func (a *application) source(parent int64, writers map[int64][]int64) *stage {
	s := a.stages[parent]
	if s == nil || s.ran() {
		return s
	}
	ids := writers[s.topRDD]
	if below, _ := slices.BinarySearch(ids, parent); below > 0 {
		return a.stages[ids[below-1]]
	}
	return nil
}
