package alibaba

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/dagym/dagym/internal/jobs/format/trace"
	"github.com/dagym/dagym/workload"
)

// fault is why a job is skipped. Of several, the first in this order counts.
type fault uint8

const (
	sound fault = iota
	notTerminated
	badValue
	duplicateID
	missingParent
	cycle
)

func (f fault) counter() string {
	return [...]string{"", "job_not_terminated", "job_bad_value", "job_duplicate_id", "job_missing_parent", "job_cycle"}[f]
}

// builder makes jobs from the table, and keeps its scratch space between them.
type builder struct {
	table *table
	needs trace.SharedNeeds
	// ids lists the stages of the job in hand by id, and cutNames counts its names that were cut.
	ids      []stageName
	cutNames int
}

func newBuilder(t *table) *builder { return &builder{table: t, needs: trace.SharedNeeds{}} }

func (b *builder) judge(e *entry) fault {
	if e.rows > workload.MaxStages {
		return badValue
	}
	job, fault := b.build(e)
	// All else that Check refuses has been ruled out by now.
	if fault == sound && job.Check() != nil {
		return cycle
	}
	return fault
}

// build returns a job with its stages in the order of their rows.
func (b *builder) build(e *entry) (*workload.Job, fault) {
	job := &workload.Job{Arrival: e.arrival, Stages: make([]workload.Stage, e.rows)}
	// Only the anonymous names of the official trace are passed on.
	if name := b.table.read(e.name); bytes.HasPrefix(name, []byte("j_")) && isNumber(name[2:]) {
		job.Name = string(name)
	}
	b.ids, b.cutNames = b.ids[:0], 0
	work := 0.0
	for i, at := len(job.Stages)-1, e.lastStage; i >= 0; i-- {
		text, f, previous := b.table.stage(at)
		name := parseName(text)
		job.Stages[i] = workload.Stage{
			Name: string(name.label), Tasks: int(f.tasks), Duration: workload.Time(f.duration), Needs: b.needs.Of(f.memory, f.cores),
		}
		if name.cut {
			b.cutNames++
		}
		name.stage = int32(i)
		b.ids, at = append(b.ids, name), previous
		work += float64(float64(f.tasks) * job.Stages[i].Duration.Seconds())
	}
	if work > trace.MaxWork {
		return nil, badValue
	}
	return job, b.link(job)
}

func (b *builder) link(job *workload.Job) fault {
	slices.SortFunc(b.ids, compareIDs)
	for i := 1; i < len(b.ids); i++ {
		if compareIDs(b.ids[i-1], b.ids[i]) == 0 {
			return duplicateID
		}
	}
	for _, name := range b.ids {
		stage := &job.Stages[name.stage]
		for piece := range bytes.SplitSeq(name.parents, []byte("_")) {
			if !isNumber(piece) {
				continue
			}
			parent, found := slices.BinarySearchFunc(b.ids, stageName{number: withoutZeros(piece)}, compareIDs)
			if !found {
				return missingParent
			}
			stage.Parents = append(stage.Parents, b.ids[parent].stage)
		}
	}
	return sound
}

// cutLength is where the trace cuts a name short, often inside a parent's number.
const cutLength = 50

// stageName is a task_name taken apart: R4_1_2 has the label R4, the number 4 and the parents 1_2.
// A name of any other form is its own id, whole.
type stageName struct {
	label, number, parents, whole []byte
	cut                           bool
	stage                         int32
}

func parseName(text []byte) stageName {
	label, parents, _ := bytes.Cut(text, []byte("_"))
	if len(label) == 0 || !isLetter(label[0]) || !isNumber(label[1:]) {
		return stageName{whole: text}
	}
	name := stageName{label: label, number: withoutZeros(label[1:]), parents: parents, cut: len(text) == cutLength}
	if name.cut {
		name.parents = parents[:max(0, bytes.LastIndexByte(parents, '_'))]
	}
	return name
}

func compareIDs(a, b stageName) int {
	return cmp.Or(bytes.Compare(a.number, b.number), bytes.Compare(a.whole, b.whole))
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

func isNumber(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(c byte) bool { return c < '0' || c > '9' })
}

// withoutZeros drops leading zeros, so that equal numbers are equal text.
func withoutZeros(digits []byte) []byte {
	for len(digits) > 1 && digits[0] == '0' {
		digits = digits[1:]
	}
	return digits
}
