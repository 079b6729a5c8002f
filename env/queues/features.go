package queues

import (
	"math"
	"slices"

	"github.com/dagym/dagym/env"
)

func (s *simulator) Features(rows *env.Rows) {
	forecasts := rows.Stages.Wants(stageTail, stageSlack) || rows.WantsGlobal(globalLoad, globalMeanLoad, globalGreatestLoad, globalBusy)
	if forecasts {
		s.updateForecast()
		s.globalFeatures(rows.Global)
	}
	for _, w := range rows.Wanted {
		if len(w.Stages) == 0 {
			continue
		}
		x, job, j := rows.Stages.Row(w.First), w.Job, &s.jobs[w.Job.Slot()]
		x[stageWaiting] = float32(job.Unstarted())
		x[stageFinished] = float32(job.Stage(0).Tasks() - job.Stage(0).Left())
		x[stageUnstartedWork] = seconds(j.unstartedWork)
		x[stageWorkers] = float32(j.entries)
		x[stageLargestEntry] = seconds(s.view.LargestEntry(job))
		if forecasts {
			x[stageTail] = seconds(s.forecast.jobs[job.Slot()].tail() - s.core.Now())
		}
	}
	if !s.view.Offers() {
		return
	}
	rows.Global[globalEntries] = float32(s.offered().queueLength())
	if forecasts {
		rows.Global[globalLoad] = seconds(s.forecast.workers[s.turns[s.turn]].until - s.core.Now())
	}
	if rows.Stages.Wants(stageEntrySize, stageEntryShare, stageSlack) {
		s.entryFeatures(rows)
	}
	if rows.Stages.Wants(stagePosition, stageWorkAhead, stageWorkRank, stageLeastWork, stageWorkExcess, stageLargestExcess) {
		s.queueFeatures(rows)
	}
}

// entryFeatures fills the columns that are about a job's entry on the offered worker.
func (s *simulator) entryFeatures(rows *env.Rows) {
	offered := s.offered()
	for _, w := range rows.Wanted {
		position, found := offered.find(w.Job.ID())
		if !found || len(w.Stages) == 0 {
			continue
		}
		x, entry, j := rows.Stages.Row(w.First), offered.entries[position], &s.jobs[w.Job.Slot()]
		x[stageEntrySize], x[stageEntryShare] = seconds(env.Time(entry.waiting)*j.estimate), float32(entry.waiting)/float32(j.largest)
		if rows.Stages.Wants(stageSlack) {
			x[stageSlack] = seconds(s.forecast.jobs[entry.slot].tail() - *s.forecast.endOf(entry))
		}
	}
}

// queueFeatures fills the columns that compare that entry with the others there.
func (s *simulator) queueFeatures(rows *env.Rows) {
	f, queue, wanted := &s.forecast, s.offered().queue(), rows.Wanted
	// Floats that are not negative sort as their bits do, and a queue is in order of job id.
	key := func(position int) uint64 {
		return uint64(math.Float32bits(seconds(s.jobs[queue[position].slot].unstartedWork)))<<32 | uint64(position)
	}
	least, leastLargest := uint64(math.MaxUint64), float32(math.MaxFloat32)
	f.ranked = f.ranked[:0]
	if rows.Stages.Wants(stageWorkRank, stageLeastWork, stageWorkExcess, stageLargestExcess) {
		for position, entry := range queue {
			f.ranked = append(f.ranked, key(position))
			least, leastLargest = min(least, f.ranked[position]), min(leastLargest, seconds(s.view.LargestEntry(s.view.Job(entry))))
		}
	}
	sorted := rows.Stages.Wants(stageWorkRank) && len(wanted) > fewRanks
	if sorted {
		slices.Sort(f.ranked)
	}
	ahead := env.Time(0)
	for position, entry := range queue {
		job, j := s.view.Job(entry), &s.jobs[entry.slot]
		for len(wanted) > 0 && wanted[0].Job.ID() < job.ID() {
			wanted = wanted[1:]
		}
		if len(wanted) > 0 && wanted[0].Job == job && len(wanted[0].Stages) > 0 {
			x := rows.Stages.Row(wanted[0].First)
			x[stagePosition], x[stageWorkAhead], x[stageLeastWork] = float32(position), seconds(ahead), env.Bit(key(position) == least)
			x[stageWorkExcess] = excess(x[stageUnstartedWork], math.Float32frombits(uint32(least>>32)))
			x[stageLargestExcess] = excess(x[stageLargestEntry], leastLargest)
			if rows.Stages.Wants(stageWorkRank) {
				x[stageWorkRank] = float32(countBelow(f.ranked, key(position), sorted))
			}
		}
		ahead += env.Time(entry.waiting) * j.estimate
	}
}

// fewRanks are sooner counted one by one than found by a sort.
const fewRanks = 32

func countBelow(keys []uint64, key uint64, sorted bool) (count int) {
	if sorted {
		count, _ = slices.BinarySearch(keys, key)
		return count
	}
	for _, other := range keys {
		// The keys have no top bit, so the difference has it if it is negative.
		count += int((other - key) >> 63)
	}
	return count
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
