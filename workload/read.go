package workload

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dagym/dagym/internal/file/text"
)

const fileFormat = "dagym.workload/1"

// demandKeys are in the order of Needs.Demand.
var demandKeys = []string{"memory", "cpu", "disk", "network"}

// Read loads a workload file: JSON in the format dagym.workload/1, plain or compressed.
// An error names the job, stage and field.
func Read(r io.Reader) (*Workload, error) {
	source, isText := r.(*text.File)
	if !isText {
		var err error
		if source, err = text.New(r); err != nil {
			return nil, err
		}
		defer func() { _ = source.Close() }()
	}
	d := newDecoder(source)
	jobs, err := d.file()
	if errors.As(err, &unsoundJob{}) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("line %d: %w", d.line(), err)
	}
	return New(jobs)
}

func (d *decoder) file() (jobs []*Job, err error) {
	hasFormat := false
	err = d.object([]string{"format", "jobs"}, func(key string) error {
		if key == "format" {
			hasFormat = true
			return within(key, d.format())
		}
		if d.json.PeekKind() != '[' {
			return within(key, d.unexpected("a list"))
		}
		return d.each(func() error {
			job := &Job{}
			if err := d.job(job); err != nil {
				return within(job.Label(len(jobs)), err)
			}
			jobs = append(jobs, job)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	if !hasFormat {
		return nil, fmt.Errorf(`the file lacks "format": %q`, fileFormat)
	}
	return jobs, d.end()
}

func (d *decoder) format() error {
	name, err := d.text()
	if err == nil && name != fileFormat {
		return fmt.Errorf("is %.80q, but this release reads %q", name, fileFormat)
	}
	return err
}

var jobKeys = []string{"name", "arrival", "stages", "probes", "program", "procs"}

func (d *decoder) job(job *Job) error {
	err := d.object(jobKeys, func(key string) (err error) {
		switch key {
		case "name":
			job.Name, err = d.text()
		case "arrival":
			job.Arrival, err = d.time()
		case "probes":
			job.Probes, err = d.indices()
		case "program":
			job.Program, err = d.text()
		case "procs":
			job.Procs, err = d.whole(1, math.MaxInt32)
		case "stages":
			return d.stages(job)
		}
		return within(key, err)
	})
	if err != nil {
		return err
	}
	if err := job.Check(); err != nil {
		return unsoundJob{err}
	}
	return nil
}

// unsoundJob is a fault that shows only once a job has been read, when its line has passed.
type unsoundJob struct{ error }

func (d *decoder) stages(job *Job) error {
	if d.json.PeekKind() != '[' {
		return within("stages", d.unexpected("a list"))
	}
	return d.each(func() error {
		index := len(job.Stages)
		if index == MaxStages {
			return fmt.Errorf("has more stages than the limit of %d", MaxStages)
		}
		job.Stages = append(job.Stages, Stage{})
		if err := d.stage(&job.Stages[index]); err != nil {
			return within(job.Stages[index].Label(index), err)
		}
		return nil
	})
}

var stageKeys = []string{"name", "tasks", "parents", "duration", "waves", "warmup", "demand", "priority", "inputs"}

func (d *decoder) stage(stage *Stage) error {
	hasDuration := false
	err := d.object(stageKeys, func(key string) (err error) {
		switch key {
		case "name":
			stage.Name, err = d.text()
		case "tasks":
			stage.Tasks, err = d.whole(1, MaxTasks)
		case "parents":
			stage.Parents, err = d.indices()
		case "duration":
			if hasDuration = true; d.json.PeekKind() == '[' {
				stage.Durations, err = list(d, d.time)
			} else {
				stage.Duration, err = d.time()
			}
		case "waves":
			stage.Waves, err = list(d, d.wave)
		case "warmup":
			stage.Warmup, err = d.warmup()
		default:
			if stage.Needs == nil {
				stage.Needs = NewNeeds()
			}
			err = d.need(key, stage.Needs)
		}
		return within(key, err)
	})
	switch {
	case err != nil:
		return err
	case stage.Tasks == 0:
		return errors.New("lacks tasks, the number of its tasks")
	case hasDuration && len(stage.Waves) > 0:
		return errors.New("has both duration and waves")
	case !hasDuration && len(stage.Waves) == 0:
		return errors.New("needs a duration or waves")
	case stage.Needs != nil && len(stage.Needs.Inputs) > 0 && len(stage.Needs.Inputs) != stage.Tasks:
		return fmt.Errorf("has %d inputs for %d tasks", len(stage.Needs.Inputs), stage.Tasks)
	}
	return nil
}

var waveKeys = []string{"executors", "fresh", "first", "rest"}

func (d *decoder) wave() (wave Wave, err error) {
	err = d.object(waveKeys, func(key string) (err error) {
		switch key {
		case "executors":
			wave.Executors, err = d.whole(1, math.MaxInt32)
		case "fresh":
			wave.Fresh, err = list(d, d.time)
		case "first":
			wave.First, err = list(d, d.time)
		case "rest":
			wave.Rest, err = list(d, d.time)
		}
		return within(key, err)
	})
	if err == nil && wave.Executors == 0 {
		err = errors.New("lacks executors")
	}
	return wave, err
}

var warmupKeys = []string{"tasks", "delay"}

func (d *decoder) warmup() (*Warmup, error) {
	warmup := &Warmup{}
	return warmup, d.object(warmupKeys, func(key string) (err error) {
		if key == "tasks" {
			warmup.Tasks, err = d.whole(0, MaxTasks)
		} else {
			warmup.Delay, err = d.time()
		}
		return within(key, err)
	})
}

func (d *decoder) need(key string, needs *Needs) (err error) {
	switch key {
	case "priority":
		needs.Priority, err = d.whole(0, 2)
	case "inputs":
		needs.Inputs, err = list(d, func() ([][]int32, error) { return list(d, d.indices) })
	case "demand":
		err = d.object(demandKeys, func(resource string) (err error) {
			needs.Demand[slices.Index(demandKeys, resource)], err = d.thousandths()
			return within(resource, err)
		})
	}
	return err
}
