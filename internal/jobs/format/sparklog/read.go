package sparklog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagym/dagym/internal/file/text"
	"github.com/dagym/dagym/internal/jobs/format/trace"
	"github.com/dagym/dagym/workload"
)

// maxLine is what Spark's own history server accepts.
const maxLine = 512 << 20

var (
	// A vendor's event may come first, and be so long that no other is in the head.
	eventKey = regexp.MustCompile(`"Event"\s*:\s*"(\w*Listener|(org|com)\.)`)
	partName = regexp.MustCompile(`^events_(\d{1,9})_`)

	errCompacted = errors.New("the history server has compacted this log, which removes its finished jobs: " +
		"import logs that spark.history.fs.eventLog.rolling.maxFilesToRetain has not touched")
)

// Format is the entry for the table of formats.
func Format() trace.Format {
	return trace.Format{
		Name:        "spark",
		Sniff:       func(_ string, head []byte) bool { return eventKey.Match(head) },
		Read:        readFile,
		SniffFolder: isRolling,
		ReadFolder:  readFolder,
	}
}

// isRolling also knows a folder that has been renamed, by the status file that Spark keeps in it.
func isRolling(name string, folder fs.FS) bool {
	status, _ := fs.Glob(folder, "appstatus_*")
	return strings.HasPrefix(name, "eventlog_v2_") || len(status) == 1
}

// isCompacted also knows a compacted file that was compressed afterwards.
func isCompacted(name string) bool { return slices.Contains(strings.Split(name, ".")[1:], "compact") }

type reader struct {
	*trace.Trace
	application *application
}

func newReader() reader {
	result := trace.New()
	return reader{result, newApplication(result.Skipped)}
}

func readFile(source *text.File, _ trace.Options) (*trace.Trace, error) {
	if isCompacted(source.Name()) {
		return nil, errCompacted
	}
	r := newReader()
	if partName.MatchString(source.Name()) {
		r.Warnings = append(r.Warnings, "this is a part of a rolling log, and read alone it lacks the jobs that reach into other parts: "+
			"give the log's folder, under its name eventlog_v2_...")
	}
	if err := r.read(source, "the log"); err != nil {
		return nil, err
	}
	return r.finish()
}

// readFolder reads the parts of a rolling log as one.
func readFolder(_ string, folder fs.FS, _ trace.Options) (*trace.Trace, error) {
	parts, err := listParts(folder)
	if err != nil {
		return nil, err
	}
	r, next := newReader(), 1
	for _, p := range parts {
		if p.number > next {
			r.Warnings = append(r.Warnings, fmt.Sprintf("part %d of the rolling log is missing, so its events are lost", next))
		}
		next = p.number + 1
		if err := r.readPart(folder, p); err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return r.finish()
}

type part struct {
	number int
	name   string
}

func listParts(folder fs.FS) ([]part, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, text.WithoutPath(err)
	}
	var parts []part
	for _, entry := range entries {
		match := partName.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		if isCompacted(entry.Name()) {
			return nil, fmt.Errorf("%s: %w", entry.Name(), errCompacted)
		}
		number, _ := strconv.Atoi(match[1])
		parts = append(parts, part{number, entry.Name()})
	}
	if len(parts) == 0 {
		return nil, errors.New("the rolling log has no part named events_1_... or the like")
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.number, b.number) })
	return parts, nil
}

func (r reader) readPart(folder fs.FS, p part) error {
	source, err := text.OpenIn(folder, p.name)
	if err != nil {
		return err
	}
	return errors.Join(r.read(source, fmt.Sprintf("part %d", p.number)), source.Close())
}

func (r reader) read(source *text.File, what string) error {
	for line, err := range source.Lines(maxLine) {
		switch {
		case errors.Is(err, text.ErrCutOff):
			r.Warnings = append(r.Warnings, what+" is cut off, as that of a running application is; the events before the cut were read")
		case err != nil:
			return err
		case !r.application.addLine(line.Text):
			r.Skipped["bad_line"]++
		}
	}
	return nil
}

func (r reader) finish() (*trace.Trace, error) {
	jobs := r.application.jobs()
	for _, job := range jobs {
		if err := job.Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", job.Name, err)
		}
	}
	slices.SortStableFunc(jobs, func(a, b *workload.Job) int { return cmp.Compare(a.Arrival, b.Arrival) })
	r.Jobs = slices.Values(jobs)
	return r.Trace, nil
}
