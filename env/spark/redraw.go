package spark

import "github.com/dagym/dagym/env"

func (s *simulator) Redraw() {
	for _, job := range s.core.Jobs() {
		j := s.state(job)
		j.spec = s.core.Spec(job)
		for i := range j.stages {
			j.stages[i].sampler = sampler{}
		}
	}
	s.queue.Retime(func(at env.Time, x *int32) env.Time {
		if s.executors[*x].activity == travelling {
			return at
		}
		return s.core.Now() + s.remaining(*x)
	})
}

// remaining draws how much longer an executor's task takes.
func (s *simulator) remaining(x int32) env.Time {
	const tries = 16
	ex := &s.executors[x]
	j, elapsed := &s.jobs[ex.slot], s.core.Now()-ex.since
	if spec := &j.spec.Stages[ex.stage]; len(spec.Waves) > 0 {
		// The numbers past the stage's last task give draws that no other task has.
		for try := range tries {
			if length := s.duration(j, ex.stage, ex.previous, spec.Tasks+int(x)*tries+try); length > elapsed {
				return length - elapsed
			}
		}
	}
	var warmup env.Time
	if ex.previous == none {
		warmup = s.warmupDelay
	}
	return max(0, warmup-elapsed) + s.core.Remaining(j.job, int(ex.stage), int(x), max(0, elapsed-warmup))
}
