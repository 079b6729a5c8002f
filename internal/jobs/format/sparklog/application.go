package sparklog

import (
	"strconv"

	"github.com/dagym/dagym/workload"
)

// application is what has been gathered from one log. Events get lost and come out of
// order, so nothing is judged until the whole log has been read.
type application struct {
	groups  []*group
	queries map[queryID]*group
	stages  map[int64]*stage
	// started and succeeded are by Spark job id; a job that never ended is not in succeeded.
	started, succeeded map[int64]bool
	// executors numbers the executors' ids, and cores is by that number.
	executors map[string]int32
	cores     map[int32]int
	skipped   map[string]int
}

// group is the Spark jobs of one query, which become one job.
type group struct {
	name      string
	arrival   workload.Time
	sparkJobs []int64
	stages    []*stage
}

type stage struct {
	id            int64
	owner         *group
	parents       []int64
	topRDD        int64
	writesShuffle bool
	// tasks gathers the successes, which settleTasks then turns into durations and warmup.
	tasks     taskList
	durations []workload.Time
	warmup    *workload.Warmup
}

const noRDD = -1

func newApplication(skipped map[string]int) *application {
	return &application{
		queries:   map[queryID]*group{},
		stages:    map[int64]*stage{},
		started:   map[int64]bool{},
		succeeded: map[int64]bool{},
		executors: map[string]int32{},
		cores:     map[int32]int{},
		skipped:   skipped,
	}
}

// groupOf finds or makes the group of a Spark job. With no query, the job stands alone.
func (a *application) groupOf(sparkJob int64, query queryID) *group {
	if g := a.queries[query]; g != nil {
		return g
	}
	g := &group{name: "job " + strconv.FormatInt(sparkJob, 10), arrival: workload.Never}
	if query != "" {
		g.name = "query " + string(query)
		a.queries[query] = g
	}
	a.groups = append(a.groups, g)
	return g
}

func (a *application) stage(id int64) *stage {
	s := a.stages[id]
	if s == nil {
		s = &stage{id: id, topRDD: noRDD}
		a.stages[id] = s
	}
	return s
}

func (a *application) executor(id string) int32 {
	number, known := a.executors[id]
	if !known {
		number = int32(len(a.executors))
		a.executors[id] = number
	}
	return number
}

func (s *stage) ran() bool { return len(s.durations) > 0 }
