package spark

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// aheadTasks is how many of a stage's later tasks are drawn in one go. Their samples lie far
// apart in memory, and the processor can then wait for them all at once.
const aheadTasks = 16

// sampler keeps what a stage's draws have in common from one task to the next.
type sampler struct {
	// key is good for one call of Advance, since the episode may be reseeded between two.
	key, advance uint64
	// A job of this many executors draws from level or, with the chance higher / 2^32, the next.
	executors, level int32
	higher           uint32
	// ahead has the lengths of count tasks from first on, if each follows a task of this stage.
	first, count int32
	ahead        [aheadTasks]env.Time
}

// drawnAhead returns a later task's length, if it has been drawn and is still good.
func (from *sampler) drawnAhead(task int, executors int32, advance uint64) (duration env.Time, drawn bool) {
	at := uint32(task) - uint32(from.first)
	return from.ahead[at%aheadTasks], at < uint32(from.count) && from.executors == executors && from.advance == advance
}

// laterDuration is the length of a task that follows one of its own stage on the same executor.
func (s *simulator) laterDuration(j *jobState, stage int32, task int) env.Time {
	spec := &j.spec.Stages[stage]
	if len(spec.Waves) == 0 {
		return s.duration(j, stage, stage, task)
	}
	from := s.sampler(j, stage)
	if duration, drawn := from.drawnAhead(task, j.attached, s.advances); drawn {
		return duration
	}
	var levels [2][]env.Time
	levels[0], _ = samplesOf(&spec.Waves[from.level], stage, stage)
	if from.higher > 0 {
		levels[1], _ = samplesOf(&spec.Waves[from.level+1], stage, stage)
	}
	from.first, from.count = int32(task), int32(min(aheadTasks, spec.Tasks-task))
	key, higher, ahead := from.key, from.higher, from.ahead[:from.count]
	for i := range ahead {
		draw := simkit.Mix(key, uint64(task+i))
		samples := levels[levelsUp(draw, higher)]
		ahead[i] = samples[simkit.Below(draw, len(samples))]
	}
	return from.ahead[0]
}

// duration draws the length of a stage's task-th task, on an executor with the given last stage.
func (s *simulator) duration(j *jobState, stage, last int32, task int) env.Time {
	spec, warmup := &j.spec.Stages[stage], env.Time(0)
	if spec.Warmup != nil {
		return measuredDuration(spec, task, last != stage)
	}
	if last == none {
		warmup = s.warmupDelay
	}
	if len(spec.Waves) == 0 {
		if spec.Durations != nil {
			return spec.Durations[task] + warmup
		}
		return spec.Duration + warmup
	}
	from := s.sampler(j, stage)
	draw := simkit.Mix(from.key, uint64(task))
	samples, fresh := samplesOf(&spec.Waves[uint64(from.level)+levelsUp(draw, from.higher)], stage, last)
	if fresh {
		warmup = 0
	}
	return samples[simkit.Below(draw, len(samples))] + warmup
}

// levelsUp is 1 if a draw chooses the higher level, and else 0, with no branch. It reads the
// low half of the draw, and the high half chooses the sample.
func levelsUp(draw uint64, higher uint32) uint64 {
	return (uint64(uint32(draw)) - uint64(higher)) >> 63
}

// samplesOf returns the samples for an executor with the given last stage, and whether they are
// fresh ones, which hold the warm-up already.
func samplesOf(wave *workload.Wave, stage, last int32) (samples []env.Time, fresh bool) {
	switch {
	case last == stage && len(wave.Rest) > 0:
		return wave.Rest, false
	case last == none && len(wave.Fresh) > 0, len(wave.First) == 0:
		return wave.Fresh, true
	}
	return wave.First, false
}

// sampler brings the sampler of a stage with waves up to date.
func (s *simulator) sampler(j *jobState, stage int32) *sampler {
	from := &j.stages[stage].sampler
	if from.advance != s.advances {
		from.advance = s.advances
		if key := s.core.Draw(j.job, int(stage)); key != from.key {
			from.key, from.count = key, 0
		}
	}
	if from.executors != j.attached {
		s.locate(from, j.spec.Stages[stage].Waves, j.attached)
	}
	return from
}

// measuredDuration moves a stage's own warm-up from the tasks that held it when it was recorded
// to those that are an executor's first in the stage now. At the recorded width they are the same.
func measuredDuration(spec *workload.Stage, task int, joins bool) env.Time {
	duration := spec.Durations[task]
	if task < spec.Warmup.Tasks {
		duration -= spec.Warmup.Delay
	}
	if joins {
		duration += spec.Warmup.Delay
	}
	return duration
}

// locate finds where a number of executors falls among a stage's recorded levels.
func (s *simulator) locate(from *sampler, waves []workload.Wave, executors int32) {
	n, level := int(executors), 0
	for level+1 < len(waves) && waves[level+1].Executors <= n {
		level++
	}
	isNew := from.executors == 0 || from.level != int32(level)
	from.executors, from.level, from.higher, from.count = executors, int32(level), 0, 0
	if low := waves[level].Executors; low < n && level+1 < len(waves) {
		from.higher = uint32(min(s.chanceOfHigher(n, low, waves[level+1].Executors)*(1<<32), 1<<32-1))
		if isNew {
			preload(&waves[level+1])
		}
	}
	if isNew {
		preload(&waves[level])
	}
}

// preload brings a wave's samples into the processor's cache. These misses overlap, while
// those of the draws would come a few at a time.
func preload(wave *workload.Wave) {
	simkit.Prefetch(wave.First)
	simkit.Prefetch(wave.Rest)
}

// chanceOfHigher is the chance that n executors, strictly between two levels, draw from the higher.
func (c *cluster) chanceOfHigher(n, low, high int) float64 {
	if c.linear {
		return float64(n-low) / float64(high-low)
	}
	return float64(high-n) / float64(high-low)
}
