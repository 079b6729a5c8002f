package env

// Unit says what a column measures, and so how an observation scales it.
type Unit string

const (
	// Seconds are observed as log(1 + seconds / the time scale). They are never negative.
	Seconds Unit = "seconds"
	// Count is observed as log(1 + n). It is never negative.
	Count Unit = "count"
	// Flag is 0 or 1.
	Flag Unit = "flag"
	// Ratio is a share or another small number with no dimension, observed as it is.
	Ratio Unit = "ratio"
)

// Column names one feature.
type Column struct {
	Name  string `json:"name"`
	Unit  Unit   `json:"unit"`
	About string `json:"about"`
}

// Columns lists the features of each kind of row. Columns are only ever added.
type Columns struct {
	Stage  []Column `json:"stage"`
	Job    []Column `json:"job"`
	Global []Column `json:"global"`
	Option []Column `json:"option"`
}

// Table is a window on some columns of a row-major matrix.
type Table struct {
	Data                  []float32
	Stride, Offset, Width int
}

// Row returns the window's part of a row.
func (t Table) Row(i int) []float32 {
	start := i*t.Stride + t.Offset
	return t.Data[start : start+t.Width]
}

// Rows is where a simulator writes its columns. Jobs has a row for each of View.Jobs, in that
// order, and Stages a row for each unfinished stage of those jobs, by job and then index.
type Rows struct {
	Stages, Jobs Table
	Global       []float32
	// Resting has a flag for each job, or is nil unless the caller keeps rows between calls.
	Resting []bool
}

// Rests lets a simulator skip the stage rows of a job to which nothing is happening. still says
// that those follow from the job's progress and estimates alone. If Rests returns true, the
// caller has kept them. The job's own row must be written in any case.
func (r *Rows) Rests(jobRow int, still bool) bool {
	if r.Resting == nil {
		return false
	}
	kept := still && r.Resting[jobRow]
	r.Resting[jobRow] = still
	return kept
}

// Bit is the value of a Flag.
func Bit(set bool) float32 {
	if set {
		return 1
	}
	return 0
}
