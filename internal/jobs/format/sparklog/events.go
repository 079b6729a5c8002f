package sparklog

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dagym/dagym/workload"
)

const millisecond = workload.Second / 1000

// event holds the fields that are read of any kind of event, so that a line is decoded once.
type event struct {
	Kind string `json:"Event"`

	JobID      *int64      `json:"Job ID"`
	Submitted  *int64      `json:"Submission Time"`
	StageInfos []stageInfo `json:"Stage Infos"`
	JobResult  struct {
		Result string `json:"Result"`
	} `json:"Job Result"`
	Properties struct {
		Root      queryID `json:"spark.sql.execution.root.id"`
		Execution queryID `json:"spark.sql.execution.id"`
	} `json:"Properties"`

	StageID  *int64 `json:"Stage ID"`
	Attempt  int32  `json:"Stage Attempt ID"`
	TaskType string `json:"Task Type"`
	TaskEnd  struct {
		Reason string `json:"Reason"`
	} `json:"Task End Reason"`
	TaskInfo struct {
		Index    *int32 `json:"Index"`
		Launch   *int64 `json:"Launch Time"`
		Finish   *int64 `json:"Finish Time"`
		Executor string `json:"Executor ID"`
	} `json:"Task Info"`

	Executor     string `json:"Executor ID"`
	ExecutorInfo struct {
		Cores int `json:"Total Cores"`
	} `json:"Executor Info"`
}

type stageInfo struct {
	ID      int64   `json:"Stage ID"`
	Parents []int64 `json:"Parent IDs"`
	RDDs    []struct {
		ID int64 `json:"RDD ID"`
	} `json:"RDD Info"`
}

// queryID is a whole number, which Spark writes as a string.
type queryID string

// UnmarshalJSON refuses other text, since the id goes into a job's name.
func (id *queryID) UnmarshalJSON(value []byte) (err error) {
	if text := strings.Trim(string(value), `"`); text != "" && text != "null" {
		_, err = strconv.ParseInt(text, 10, 64)
		*id = queryID(text)
	}
	return err
}

// lenient lets pass what Spark's own reader does.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// addLine takes in one line of the log, and reports whether it was a sound event.
func (a *application) addLine(line []byte) bool {
	// A decoding error is slow to make, and a small compressed file can hold millions of bad lines.
	if !bytes.HasSuffix(line, []byte("}")) || !bytes.Contains(line, []byte(`"Event"`)) {
		return false
	}
	var e event
	err := json.Unmarshal(line, &e, lenient)
	if errors.As(err, new(*json.SemanticError)) {
		// Events that are not read, vendors' too, may use the same keys for values of another type.
		var bare struct {
			Kind string `json:"Event"`
		}
		err = json.Unmarshal(line, &bare, lenient)
		return err == nil && bare.Kind != "" && handlers[bare.Kind] == nil
	}
	handle := handlers[e.Kind]
	return err == nil && e.Kind != "" && (handle == nil || handle(a, &e))
}

// handlers take in the events that matter, and report whether each had its fields.
var handlers = map[string]func(*application, *event) bool{
	"SparkListenerExecutorAdded": (*application).addExecutor,
	"SparkListenerJobStart":      (*application).startJob,
	"SparkListenerJobEnd":        (*application).endJob,
	"SparkListenerTaskEnd":       (*application).endTask,
}

func (a *application) addExecutor(e *event) bool {
	a.cores[a.executor(e.Executor)] = e.ExecutorInfo.Cores
	return true
}

func (a *application) startJob(e *event) bool {
	if e.JobID == nil || !isTime(e.Submitted) {
		return false
	}
	if a.started[*e.JobID] {
		a.skipped["job_duplicate"]++
		return true
	}
	a.started[*e.JobID] = true
	g := a.groupOf(*e.JobID, cmp.Or(e.Properties.Root, e.Properties.Execution))
	g.sparkJobs = append(g.sparkJobs, *e.JobID)
	g.arrival = min(g.arrival, workload.Time(*e.Submitted)*millisecond)
	for _, info := range e.StageInfos {
		s := a.stage(info.ID)
		if s.owner != nil {
			continue
		}
		s.owner, s.parents = g, info.Parents
		for _, rdd := range info.RDDs {
			s.topRDD = max(s.topRDD, rdd.ID)
		}
		g.stages = append(g.stages, s)
	}
	return true
}

func (a *application) endJob(e *event) bool {
	if e.JobID == nil {
		return false
	}
	a.succeeded[*e.JobID] = e.JobResult.Result == "JobSucceeded"
	return true
}

func (a *application) endTask(e *event) bool {
	if e.TaskEnd.Reason != "Success" {
		a.skipped["task_not_success"]++
		return true
	}
	info := &e.TaskInfo
	if e.StageID == nil || info.Index == nil || !isTime(info.Launch) || !isTime(info.Finish) {
		return false
	}
	if *info.Finish < *info.Launch {
		a.skipped["task_bad_time"]++
		return true
	}
	s := a.stage(*e.StageID)
	s.writesShuffle = s.writesShuffle || e.TaskType == "ShuffleMapTask"
	s.tasks.add(task{
		launch:   workload.Time(*info.Launch) * millisecond,
		finish:   workload.Time(*info.Finish) * millisecond,
		attempt:  e.Attempt,
		index:    *info.Index,
		executor: a.executor(info.Executor),
	})
	return true
}

func isTime(milliseconds *int64) bool {
	return milliseconds != nil && *milliseconds >= 0 && *milliseconds <= int64(workload.MaxTime/millisecond)
}
