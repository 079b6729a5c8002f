package spark

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// sampler keeps what a stage's draws have in common from one task to the next.
type sampler struct {
	// key is good for one call of Advance, since the episode may be reseeded between two.
	key, advance uint64
	// A job of this many executors draws from level or, with the chance higher / 2^32, the next.
	executors, level int32
	higher           uint32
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
	from := &j.stages[stage].sampler
	if from.advance != s.advances {
		from.key, from.advance = s.core.Draw(j.job, int(stage)), s.advances
	}
	if from.executors != j.attached {
		s.locate(from, spec, j.attached)
	}
	// The low half of the draw chooses the level, with no branch, and the high half the sample.
	draw := simkit.Mix(from.key, uint64(task))
	wave := &spec.Waves[uint64(from.level)+(uint64(uint32(draw))-uint64(from.higher))>>63]
	samples := wave.First
	switch {
	case last == stage && len(wave.Rest) > 0:
		samples = wave.Rest
	case last == none && len(wave.Fresh) > 0, len(samples) == 0:
		samples, warmup = wave.Fresh, 0
	}
	return samples[simkit.Below(draw, len(samples))] + warmup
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
func (s *simulator) locate(from *sampler, spec *workload.Stage, executors int32) {
	waves, n, level := spec.Waves, int(executors), 0
	for level+1 < len(waves) && waves[level+1].Executors <= n {
		level++
	}
	isNew := from.executors == 0 || from.level != int32(level)
	from.executors, from.level, from.higher = executors, int32(level), 0
	if low := waves[level].Executors; low < n && level+1 < len(waves) {
		from.higher = uint32(min(s.chanceOfHigher(n, low, waves[level+1].Executors)*(1<<32), 1<<32-1))
		if isNew {
			s.preload(&waves[level+1])
		}
	}
	if isNew {
		s.preload(&waves[level])
	}
}

// preload reads a wave's samples into the processor's cache. These misses overlap, while
// those of the draws would come one at a time.
func (s *simulator) preload(wave *workload.Wave) {
	const perLine, most = 8, 512
	var sum env.Time
	for _, samples := range [...][]env.Time{wave.First, wave.Rest} {
		for i := 0; i < min(len(samples), most); i += perLine {
			sum += samples[i]
		}
	}
	s.preloaded = sum
}

// chanceOfHigher is the chance that n executors, strictly between two levels, draw from the higher.
func (c *cluster) chanceOfHigher(n, low, high int) float64 {
	if c.linear {
		return float64(n-low) / float64(high-low)
	}
	return float64(high-n) / float64(high-low)
}
