package swf

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/dagym/dagym/internal/file/text"
	"github.com/dagym/dagym/internal/jobs/format/trace"
	"github.com/dagym/dagym/workload"
)

const maxLine = 1 << 20

// Format is the entry for the table of formats.
func Format() trace.Format { return trace.Format{Name: "swf", Sniff: sniff, Read: read} }

func sniff(name string, head []byte) bool {
	if name = strings.ToLower(name); strings.HasSuffix(name, ".swf") || strings.Contains(name, ".swf.") {
		return true
	}
	for line := range strings.Lines(string(head)) {
		if fields := split(line, nil).Fields; len(fields) >= fieldCount && allNumbers(fields[:status+1]) {
			return true
		}
	}
	return false
}

func allNumbers(fields []string) bool {
	for column := range fields {
		if _, err := (text.Row{Fields: fields}).Number(column); errors.Is(err, text.ErrNotNumber) {
			return false
		}
	}
	return true
}

func read(source *text.File, _ trace.Options) (*trace.Trace, error) {
	result := trace.New()
	var records []record
	var row text.Row
	for line, err := range source.Lines(maxLine) {
		if err != nil {
			return nil, err
		}
		if row = split(string(line.Text), row.Fields); len(row.Fields) == 0 {
			continue
		}
		row.Line = line.Number
		r, skip, err := parse(row)
		if err != nil {
			return nil, err
		}
		if skip != "" {
			result.Skipped[skip]++
			continue
		}
		if r.followsAnother {
			result.Notes["preceding_job_ignored"]++
		}
		records = append(records, r)
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.submit, b.submit) })
	result.Jobs = jobs(records)
	return result, nil
}

func jobs(records []record) iter.Seq[*workload.Job] {
	return func(yield func(*workload.Job) bool) {
		needs := trace.SharedNeeds{}
		for _, r := range records {
			stage := workload.Stage{Tasks: int(r.processors), Duration: r.runTime, Needs: needs.Of(r.memory, trace.Amount(1))}
			job := &workload.Job{Arrival: r.submit, Procs: stage.Tasks, Stages: []workload.Stage{stage}}
			if r.number >= 0 {
				job.Name = "job " + strconv.FormatInt(r.number, 10)
			}
			if !yield(job) {
				return
			}
		}
	}
}
