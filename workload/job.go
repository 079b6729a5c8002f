package workload

import "fmt"

// Job is a DAG of stages. Fill in the exported fields and pass it to New, which checks it
// and works out the rest. From then on it is shared between episodes and must not change.
type Job struct {
	Name    string
	Arrival Time
	Stages  []Stage

	// Template is text that runs of the same query, or jobs of the same user, share.
	Template string
	// Recorded is how long the job really took from its arrival, or 0 if that is not known.
	Recorded Time
	// RecordedWait is how long it really waited for its first start, or nil if that is not known.
	RecordedWait *Time
	// Weight scales the job's cost under the weighted objectives. 0 means not given, which is 1.
	Weight float64
	// Deadline is the time after its arrival by which it should end, or 0 if it has none.
	Deadline Time
	// Queue names the queue that it was submitted to.
	Queue string

	// Probes are the workers that the job may use in the queues model. Nil means drawn.
	Probes []int32
	// Program and Procs describe the job to the sharing model.
	Program string
	Procs   int

	order []int32
	work  Time
}

// Stage is a number of tasks that can start once all the stage's parents have finished.
type Stage struct {
	Name    string
	Tasks   int
	Parents []int32

	// Duration is the length of every task, unless Durations or Waves is given.
	Duration Time
	// Durations has one length for each task, in the order of starting.
	Durations []Time
	// Waves has samples recorded at several widths, in rising order of width.
	Waves []Wave
	// Warmup says how much of Durations is executors' warm-up. It may be nil.
	Warmup *Warmup

	// Requested is the length of a task that its user asked for, or 0.
	Requested Time
	// Submission numbers the groups of the job's stages that were submitted together, in order.
	// A group is submitted when the first of its stages can run.
	Submission int
	// Delay is the time that its driver took to submit it, once its job had arrived and its
	// parents had ended. It applies in models that have a driver.
	Delay Time
	// InputMB is the size of the stage's input, for models that place it themselves.
	InputMB float64

	// Needs is what the packing model reads. It may be nil.
	Needs *Needs

	children []int32
	estimate Time
}

// Wave holds the task durations that were measured with a number of executors on the job.
type Wave struct {
	Executors int
	// Fresh tasks were an executor's first in the job, First ones its first in the stage,
	// and Rest all the others.
	Fresh, First, Rest []Time
}

// Warmup is a stage's own, measured cost of taking on an executor. The spark model charges it
// in place of its warmup_delay, and to the executors that join in the episode.
type Warmup struct {
	// Tasks is how many durations, at the head of the list, were an executor's first in the stage.
	Tasks int
	// Delay is the part of each of them that was warm-up.
	Delay Time
}

// Needs is what each task of a stage asks of its host.
type Needs struct {
	// Demand is memory, cpu, disk and network, in thousandths of MB, cores, MB/s and MB/s.
	// An amount that was not given is Unset.
	Demand [4]int64
	// Priority is 0 (low), 1 (normal) or 2 (high).
	Priority int
	// Inputs lists, for each task, its chunks, and for each chunk the hosts with a replica.
	Inputs [][][]int32
}

// Unset marks an amount of a demand that the workload does not give.
const Unset = -1

// NewNeeds returns needs with no demand, normal priority and no input.
func NewNeeds() *Needs { return &Needs{Demand: [4]int64{Unset, Unset, Unset, Unset}, Priority: 1} }

// Children lists the stages that have this one as a parent, by index.
func (s *Stage) Children() []int32 { return s.children }

// Estimate is the mean of the stage's durations or samples.
func (s *Stage) Estimate() Time { return s.estimate }

// Order lists the stages with every parent before its children.
func (j *Job) Order() []int32 { return j.order }

// Work is the sum of the estimates of all the job's tasks.
func (j *Job) Work() Time { return j.work }

// Label names the job in a message, given its index.
func (j *Job) Label(index int) string { return label("job", index, j.Name) }

// Label names the stage in a message, given its index.
func (s *Stage) Label(index int) string { return label("stage", index, s.Name) }

func label(kind string, index int, name string) string {
	if name == "" {
		return fmt.Sprintf("%s %d", kind, index)
	}
	return fmt.Sprintf("%s %d (%.80q)", kind, index, name)
}
