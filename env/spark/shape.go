package spark

import (
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// shape is what schedulers know of a stage's waves. It holds only multiples of the stage's
// estimate, so that it tells nothing of the true size behind a noisy one.
type shape struct {
	levels []level
	// mean is over the levels, and warmups is the share of them with no fresh sample.
	mean    pace
	warmups float32
	// slowdown is the logarithm of the rest wave at the widest level over that at the narrowest.
	slowdown float32
}

type pace struct{ fresh, first, rest float32 }

// level has the mean of each kind of task at one width.
type level struct {
	executors int
	pace
	// warmup says that a fresh task takes as long as a first one and the warm-up delay.
	warmup bool
}

// flat is the shape of a stage that has no waves.
var flat = shape{mean: pace{1, 1, 1}, warmups: 1}

// Bounds that keep features in range when a wave is all but empty of time.
const (
	leastPace   = 1e-6
	maxSlowdown = 3
)

func (j *jobState) shape(stage int) *shape {
	if j.shapes == nil {
		return &flat
	}
	return &j.shapes[stage]
}

// measureShapes returns a shape for each stage, or nil if all are flat.
func measureShapes(job *workload.Job) []shape {
	var shapes []shape
	for i := range job.Stages {
		stage := &job.Stages[i]
		if stage.Warmup != nil {
			shapes = withShape(shapes, len(job.Stages), i, []level{measureWarmup(stage)})
		}
		if len(stage.Waves) == 0 || stage.Estimate() == 0 {
			continue
		}
		levels := make([]level, len(stage.Waves))
		for k, wave := range stage.Waves {
			levels[k] = measureLevel(wave, stage.Estimate())
		}
		shapes = withShape(shapes, len(job.Stages), i, levels)
	}
	return shapes
}

func measureLevel(wave workload.Wave, estimate workload.Time) level {
	mean := func(samples []workload.Time, otherwise float32) float32 {
		if len(samples) == 0 {
			return otherwise
		}
		sum := 0.0
		for _, sample := range samples {
			sum += float64(sample)
		}
		return float32(sum / float64(len(samples)) / float64(estimate))
	}
	first := mean(wave.First, mean(wave.Fresh, 0))
	return level{wave.Executors, pace{mean(wave.Fresh, first), first, mean(wave.Rest, first)}, len(wave.Fresh) == 0}
}

// measureWarmup gives the one level of a stage that has its own warm-up.
func measureWarmup(stage *workload.Stage) level {
	delay := float64(stage.Warmup.Delay) / float64(max(1, stage.Estimate()))
	rest := max(0, 1-float64(delay*float64(stage.Warmup.Tasks))/float64(stage.Tasks))
	first := float32(rest + delay)
	return level{executors: 1, pace: pace{first, first, float32(rest)}}
}

// withShape sets one stage's shape from its levels, in a list that it makes if there is none.
func withShape(shapes []shape, stages, stage int, levels []level) []shape {
	for len(shapes) < stages {
		shapes = append(shapes, flat)
	}
	s, count := shape{levels: levels}, float32(len(levels))
	for _, l := range levels {
		s.mean = pace{s.mean.fresh + l.fresh/count, s.mean.first + l.first/count, s.mean.rest + l.rest/count}
		if l.warmup {
			s.warmups += 1 / count
		}
	}
	growth := max(levels[len(levels)-1].rest, leastPace) / max(levels[0].rest, leastPace)
	s.slowdown = float32(min(max(simkit.Log(float64(growth)), -maxSlowdown), maxSlowdown))
	shapes[stage] = s
	return shapes
}

// expect gives the mean first and rest task with n executors on the job.
func (c *cluster) expect(s *shape, n int) (first, rest float32) {
	if len(s.levels) == 0 {
		return 1, 1
	}
	at := 0
	for at+1 < len(s.levels) && s.levels[at+1].executors <= n {
		at++
	}
	low := &s.levels[at]
	if low.executors >= n || at+1 == len(s.levels) {
		return low.first, low.rest
	}
	high := &s.levels[at+1]
	p := float32(c.chanceOfHigher(n, low.executors, high.executors))
	return float32((1-p)*low.first) + float32(p*high.first), float32((1-p)*low.rest) + float32(p*high.rest)
}
