package rigid

import "github.com/dagym/dagym/env"

// tally sums up an episode.
type tally struct {
	// busy and lost are in processors times microseconds.
	busy, lost         float64
	starts, backfilled int
}

func (t *tally) countStart(outOfTurn bool) {
	t.starts++
	if outOfTurn {
		t.backfilled++
	}
}

func (s *simulator) accrue(elapsed env.Time) {
	s.tally.busy += float64(float64(s.procs-s.free) * float64(elapsed))
	if s.waiting.len() > 0 {
		s.tally.lost += float64(float64(s.free) * float64(elapsed))
	}
}

// share relates some processor time to all that the machine has had.
func (s *simulator) share(time float64) float64 {
	return min(1, time/float64(s.procs)/float64(max(1, s.core.Now())))
}

func (s *simulator) Utilization() float64 { return s.share(s.tally.busy) }

func measures() []env.Column {
	return []env.Column{
		{Name: "backfilled_share", Unit: env.Ratio, About: "share of the stages that started ahead of an older one"},
		{Name: "lost_capacity", Unit: env.Ratio, About: "share of the processors' time that was idle while a stage waited"},
	}
}

func (s *simulator) Measures() []env.Measure {
	names := measures()
	return []env.Measure{
		{Name: names[0].Name, Value: float64(s.tally.backfilled) / float64(max(1, s.tally.starts))},
		{Name: names[1].Name, Value: s.share(s.tally.lost)},
	}
}
