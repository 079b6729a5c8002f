package sharing

import (
	"slices"

	"github.com/dagym/dagym/env"
)

// View is what a policy may know of the cluster beside env.View, whose Own returns it.
type View struct{ s *simulator }

// Head is the waiting job with the most credit. At a decision there always is one.
func (v *View) Head() *env.Job { return v.s.core.AtSlot(v.s.head()) }

// Fits reports whether a job could start now at a scale.
func (v *View) Fits(job *env.Job, scale int) bool {
	level := slices.Index(scales[:], scale)
	return level >= 0 && !v.s.jobs[job.Slot()].running() && v.s.fits(v.s.shapeOf(job.Slot()), level)
}

// Preference lists the scales 1, 2 and 4 by the profiled time of the job's program, least first.
func (v *View) Preference(job *env.Job) [3]int {
	order := v.s.shapeOf(job.Slot()).program.preference
	return [3]int{scales[order[0]], scales[order[1]], scales[order[2]]}
}

// Shortest yields, for each program and process count that fits now, the waiting job with the
// least estimate, ties to the oldest. They come in no fixed order.
func (v *View) Shortest(yield func(*env.Job) bool) {
	for _, index := range v.s.wanted {
		sh := &v.s.shapes[index]
		if v.s.fitsAtAll(sh) && !yield(v.s.core.AtSlot(int(sh.waiting[0].slot))) {
			return
		}
	}
}

// Spread is what a job would take at one scale.
type Spread struct {
	// Scale is 0 if the job cannot run so on this cluster.
	Scale int
	// Slowness is the run time over that at scale 1.
	Slowness float64
	// Cores and Ways are shares of the whole cluster's.
	Cores, Ways float64
}

// Spreads describes a job at the scales 1, 2 and 4, whether they fit now or not.
func (v *View) Spreads(job *env.Job) *[3]Spread { return &v.s.shapeOf(job.Slot()).spreads }
