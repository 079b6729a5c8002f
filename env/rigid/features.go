package rigid

import (
	"math"
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

const maxOverrun = 100

// outlook is what the rows of the waiting stages are relative to.
type outlook struct {
	head Request
	gap  Gap
	// firstDue is the waiting stage that is due first, and dueGap what its reservation leaves.
	firstDue Request
	dueGap   Gap
	// rank counts the waiting stages seen so far, and taken says that one of them backfills.
	rank  int
	taken bool
}

// due orders the queue so that small jobs go first and large ones do not starve: a stage is due
// 10 × its estimate × the eighth root of its processors after it began to wait.
func due(r Request) float64 {
	return float64(r.Since) + float64(10*float64(r.Estimate)*math.Sqrt(math.Sqrt(math.Sqrt(float64(r.Procs)))))
}

func (s *simulator) look() outlook {
	head := s.view.Head(nil)
	first, earliest := head, due(head)
	for r := range s.view.Waiting {
		if at := due(r); at < earliest {
			first, earliest = r, at
		}
	}
	return outlook{head: head, gap: s.view.Reserve(head.Procs), firstDue: first, dueGap: s.view.Reserve(first.Procs)}
}

func (s *simulator) Features(rows *env.Rows) {
	now, z := s.core.Now(), rows.Global
	s.freeBy = append(s.freeBy[:0], s.free)
	for i, release := range s.releases {
		s.freeBy = append(s.freeBy, s.freeBy[i]+release.Procs)
	}
	var o outlook
	if s.waiting.len() > 0 {
		o = s.look()
		z[globalDueWidth], z[globalDueReservation] = s.width(o.firstDue.Procs), seconds(o.dueGap.Length)
		z[globalHeadWidth], z[globalHeadWaited] = s.width(o.head.Procs), seconds(now-o.head.Since)
		z[globalReservation], z[globalSpare] = seconds(o.gap.Length), s.width(o.gap.Spare)
	}
	row := 0
	for jobRow, job := range s.core.Jobs() {
		y, firstRank := rows.Jobs.Row(jobRow), o.rank
		for i := range job.StageCount() {
			stage := job.Stage(i)
			if stage.Finished() {
				continue
			}
			x := rows.Stages.Row(row)
			row++
			x[stageWidth] = s.width(stage.Tasks())
			x[stageArea] = x[stageWidth] * seconds(stage.Estimate())
			if stage.Runnable() {
				r := s.request(job, i)
				if o.rank == firstRank {
					s.queueFeatures(y, r, o.rank)
				}
				s.startFeatures(x, r, &o)
				z[globalBacklog] += x[stageArea]
			} else if stage.Running() > 0 {
				left := s.runs[job.Slot()][i].start + stage.Estimate() - now
				y[jobUntilEnd], y[jobOverdue] = max(y[jobUntilEnd], seconds(left)), max(y[jobOverdue], seconds(-left))
				z[globalCommitted] += float32(seconds(max(0, left)) * x[stageWidth])
			}
		}
	}
	z[globalFree], z[globalEasyHolds] = s.width(s.free), env.Bit(!o.taken)
	z[globalWaiting], z[globalRunning] = float32(s.waiting.len()), float32(len(s.releases))
	if len(s.releases) > 0 {
		z[globalNextEnd] = seconds(max(0, s.releases[0].At-now))
	}
}

func (s *simulator) queueFeatures(y []float32, r Request, rank int) {
	waited := s.core.Now() - r.Since
	y[jobWaited], y[jobWaitedOverEstimate] = seconds(waited), float32(waited)/float32(max(1, r.Estimate))
	y[jobQueueRank] = float32(rank)
	if r.Procs > s.free {
		y[jobUntilFit] = seconds(s.untilFree(r.Procs))
	}
}

// startFeatures says what starting a waiting stage would do. It must see the queue in order.
func (s *simulator) startFeatures(x []float32, r Request, o *outlook) {
	x[stageHead] = env.Bit(o.rank == 0)
	o.rank++
	if r.Procs > s.free {
		return
	}
	x[stageFreeAfter] = s.width(s.free - r.Procs)
	x[stageDueLag] = float32((due(r) - due(o.firstDue)) * 1e-6)
	if r != o.firstDue && r.Procs > o.dueGap.Spare {
		x[stageDueOverrun] = min(maxOverrun, float32(r.Estimate)/float32(max(1, o.dueGap.Length)))
	}
	if r == o.head || o.gap.Holds(r) {
		x[stageBackfills], x[stageEasy] = 1, env.Bit(!o.taken)
		o.taken = true
		return
	}
	// The head then starts when this stage ends, or when there is room for both.
	x[stageHeadDelay] = seconds(min(r.Estimate, s.untilFree(o.head.Procs+r.Procs)) - o.gap.Length)
}

// untilFree is the expected time until so many processors are free, which is more than now are.
func (s *simulator) untilFree(procs int) env.Time {
	ends, _ := slices.BinarySearch(s.freeBy, procs)
	if ends == len(s.freeBy) {
		return workload.Never
	}
	return max(0, s.releases[ends-1].At-s.core.Now())
}

func (*simulator) OptionFeatures(env.Candidate, []int32, env.Table) {}

func (s *simulator) width(procs int) float32 { return float32(procs) / float32(s.procs) }

func seconds(t env.Time) float32 { return float32(t) * 1e-6 }
