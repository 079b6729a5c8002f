package evaluate

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// jobsFile streams a row for each job. A sweep adds a column, named for its setting.
type jobsFile struct {
	rows  *csv.Writer
	swept bool
}

func newJobsFile(w io.Writer, sweptSetting string) *jobsFile {
	f := &jobsFile{rows: csv.NewWriter(w), swept: sweptSetting != ""}
	f.write(sweptSetting, "policy", "seed", "job", "name", "arrival", "start", "finish")
	return f
}

func (f *jobsFile) add(sweptValue, policy string, seed uint64, result env.Result) error {
	for id, job := range result.Jobs {
		f.write(sweptValue, asText(policy), strconv.FormatUint(seed, 10), strconv.Itoa(id), asText(job.Job.Name),
			exactSeconds(job.Arrival), exactSeconds(job.Start), exactSeconds(job.Finish))
	}
	f.rows.Flush()
	return f.rows.Error()
}

// write leaves a failure for rows.Error.
func (f *jobsFile) write(swept string, cells ...string) {
	if f.swept {
		cells = append(cells, asText(swept))
	}
	_ = f.rows.Write(cells)
}

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string {
	if start := strings.TrimLeft(cell, " "); start != "" && strings.ContainsRune("=+-@\t\r\n", rune(start[0])) {
		return "'" + cell
	}
	return cell
}

// exactSeconds is empty for what had not happened when the episode was truncated.
func exactSeconds(t env.Time) string {
	if t < 0 {
		return ""
	}
	return fmt.Sprintf("%d.%06d", t/workload.Second, t%workload.Second)
}
