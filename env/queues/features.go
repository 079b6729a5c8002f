package queues

import (
	"math"
	"slices"

	"github.com/dagym/dagym/env"
)

func (s *simulator) Features(rows *env.Rows) {
	s.updateForecast()
	for row, job := range s.core.Jobs() {
		x, j, f := rows.Stages.Row(row), &s.jobs[job.Slot()], &s.forecast.jobs[job.Slot()]
		f.row = int32(row)
		x[stageWaiting] = float32(job.Unstarted())
		x[stageFinished] = float32(job.Stage(0).Tasks() - job.Stage(0).Left())
		x[stageUnstartedWork] = seconds(j.unstartedWork)
		x[stageWorkers] = float32(j.entries)
		x[stageTail] = seconds(f.tail() - s.core.Now())
		x[stageLargestEntry] = seconds(s.view.LargestEntry(job))
	}
	s.globalFeatures(rows.Global)
	// No worker is offered once a time limit has cut the episode.
	if s.turn < len(s.turns) {
		rows.Global[globalLoad] = seconds(s.forecast.workers[s.turns[s.turn]].until - s.core.Now())
		rows.Global[globalEntries] = float32(s.offered().queueLength())
		s.entryFeatures(rows.Stages)
		s.productFeatures(rows.Stages)
	}
}

// entryFeatures fills the columns that are about the offered worker's entries.
func (s *simulator) entryFeatures(stages env.Table) {
	f, queue := &s.forecast, s.offered().queue()
	ahead, leastLargest := env.Time(0), float32(math.MaxFloat32)
	f.ranked = f.ranked[:0]
	for position, entry := range queue {
		j := &f.jobs[entry.slot]
		x, size := stages.Row(int(j.row)), env.Time(entry.waiting)*s.jobs[entry.slot].estimate
		x[stageEntrySize], x[stagePosition], x[stageWorkAhead] = seconds(size), float32(position), seconds(ahead)
		x[stageSlack] = seconds(j.tail() - *f.endOf(entry))
		x[stageEntryShare] = float32(entry.waiting) / float32(s.jobs[entry.slot].largest)
		ahead, leastLargest = ahead+size, min(leastLargest, x[stageLargestEntry])
		// Floats that are not negative sort as their bits do, and rows are in order of job id.
		f.ranked = append(f.ranked, uint64(math.Float32bits(x[stageUnstartedWork]))<<32|uint64(j.row))
	}
	slices.Sort(f.ranked)
	leastWork := math.Float32frombits(uint32(f.ranked[0] >> 32))
	for rank, key := range f.ranked {
		x := stages.Row(int(uint32(key)))
		x[stageWorkRank], x[stageLeastWork] = float32(rank), env.Bit(rank == 0)
		x[stageWorkExcess] = excess(x[stageUnstartedWork], leastWork)
		x[stageLargestExcess] = excess(x[stageLargestEntry], leastLargest)
	}
}

// productFeatures marks the offered worker's entries as the bottleneck rule ranks them.
func (s *simulator) productFeatures(stages env.Table) {
	product := func(x []float32) float64 {
		return float64(x[stageUnstartedWork]) * math.Sqrt(float64(x[stageLargestEntry]))
	}
	var least []float32
	for _, entry := range s.offered().queue() {
		if x := stages.Row(int(s.forecast.jobs[entry.slot].row)); least == nil || product(x) < product(least) {
			least = x
		}
	}
	least[stageLeastProduct] = 1
}

func (s *simulator) globalFeatures(g []float32) {
	now, total, greatest, busy := s.core.Now(), 0.0, env.Time(0), 0
	for i, w := range s.forecast.workers {
		total, greatest = total+float64(w.until-now), max(greatest, w.until-now)
		if s.workers[i].running != idle {
			busy++
		}
	}
	g[globalMeanLoad], g[globalGreatestLoad] = seconds(env.Time(total/float64(len(s.workers)))), seconds(greatest)
	g[globalBusy] = float32(busy) / float32(len(s.workers))
}

// excess is x / least - 1, for times in seconds that may be 0.
func excess(x, least float32) float32 { return (x - least) / max(least, 1e-6) }

// seconds is never negative, even for a sum of absurd durations that has overflowed.
func seconds(t env.Time) float32 { return float32(max(0, t)) * 1e-6 }
