package queues

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// The lists of a description. The first two have a number for each worker, and the others
// one for each entry, by worker and then by job id.
const (
	listRunning     = "running_job"
	listStarted     = "started"
	listEntryWorker = "entry_worker"
	listEntryJob    = "entry_job"
	listEntryTasks  = "entry_tasks"

	factWorker = "worker"
)

var describedNames = env.FactNames{
	Lists: []string{listRunning, listStarted, listEntryWorker, listEntryJob, listEntryTasks},
	State: []string{factWorker},
}

func (s *simulator) Describe(d *env.Description) {
	if !s.core.Over() && s.turn < len(s.turns) {
		d.Facts[factWorker] = float64(s.turns[s.turn])
	}
	running, started := make([]float64, len(s.workers)), make([]float64, len(s.workers))
	workers, jobs, tasks := []float64{}, []float64{}, []float64{}
	for i := range s.workers {
		w := &s.workers[i]
		running[i] = idle
		if w.running != idle {
			running[i], started[i] = float64(s.core.AtSlot(int(w.running)).ID()), w.started.Seconds()
		}
		for _, entry := range w.queue() {
			workers, tasks = append(workers, float64(i)), append(tasks, float64(entry.waiting))
			jobs = append(jobs, float64(s.view.Job(entry).ID()))
		}
	}
	d.Lists[listRunning], d.Lists[listStarted] = running, started
	d.Lists[listEntryWorker], d.Lists[listEntryJob], d.Lists[listEntryTasks] = workers, jobs, tasks
}

// counts are the tasks of a job that a description's lists account for.
type counts struct{ running, waiting int }

func (s *simulator) Adopt(d *env.Description) error {
	if err := describedNames.Check(d); err != nil {
		return err
	}
	for _, job := range s.core.Jobs() {
		if job.StageCount() != 1 {
			return fmt.Errorf("job %d: must have one stage", job.ID())
		}
		s.track(job, job.Stage(0).Estimate())
	}
	listed := make([]counts, len(s.jobs))
	if err := s.adoptRunning(d.Lists[listRunning], d.Lists[listStarted], listed); err != nil {
		return err
	}
	if err := s.adoptEntries(d.Lists[listEntryWorker], d.Lists[listEntryJob], d.Lists[listEntryTasks], listed); err != nil {
		return err
	}
	for _, job := range s.core.Jobs() {
		if c := listed[job.Slot()]; c != (counts{job.Running(), job.Unstarted()}) {
			return fmt.Errorf("job %d: has %d tasks running and %d unstarted, but the lists have %d and %d",
				job.ID(), job.Running(), job.Unstarted(), c.running, c.waiting)
		}
	}
	if _, given := d.Facts[factWorker]; !given {
		return errors.New("the fact worker is missing: it names the idle worker to decide for")
	}
	offered, err := simkit.Whole(factWorker, d.Facts[factWorker], 0, len(s.workers)-1)
	if err != nil {
		return err
	}
	s.lineUp(int32(offered))
	return nil
}

func (s *simulator) adoptRunning(jobs, started []float64, listed []counts) error {
	if len(jobs) != len(s.workers) || len(started) != len(s.workers) {
		return fmt.Errorf("the lists %s and %s must each have a number for all %d workers", listRunning, listStarted, len(s.workers))
	}
	for i, id := range jobs {
		if id == idle {
			continue
		}
		job, err := s.describedJob(id)
		if err != nil {
			return fmt.Errorf("worker %d: %w", i, err)
		}
		w := &s.workers[i]
		w.started, err = workload.FromSeconds(started[i])
		if err != nil || w.started > s.core.Now() {
			return fmt.Errorf("worker %d: started is %g; it must be from 0 to the state's time", i, started[i])
		}
		w.running = int32(job.Slot())
		s.ends.Push(s.freeAt(w), int32(i))
		listed[job.Slot()].running++
	}
	return nil
}

func (s *simulator) adoptEntries(workers, jobs, tasks []float64, listed []counts) error {
	if len(jobs) != len(workers) || len(tasks) != len(workers) {
		return fmt.Errorf("the lists %s, %s and %s must be equally long", listEntryWorker, listEntryJob, listEntryTasks)
	}
	for i := range workers {
		index, badWorker := simkit.Whole(listEntryWorker, workers[i], 0, len(s.workers)-1)
		waiting, badTasks := simkit.Whole(listEntryTasks, tasks[i], 1, workload.MaxTasks)
		job, badJob := s.describedJob(jobs[i])
		if err := cmp.Or(badWorker, badTasks, badJob); err != nil {
			return fmt.Errorf("entry %d: %w", i, err)
		}
		if queue := s.workers[index].queue(); len(queue) > 0 && s.view.Job(queue[len(queue)-1]).ID() >= job.ID() {
			return fmt.Errorf("entry %d: the entries of worker %d must be in rising order of job id", i, index)
		}
		s.enqueue(int32(index), job, int32(waiting))
		listed[job.Slot()].waiting += waiting
	}
	return nil
}

func (s *simulator) describedJob(id float64) (*env.Job, error) {
	if job := s.core.Job(int(id)); job != nil && float64(job.ID()) == id {
		return job, nil
	}
	return nil, fmt.Errorf("job %g is not in the system", id)
}
