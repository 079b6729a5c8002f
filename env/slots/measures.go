package slots

import "github.com/dagym/dagym/env"

// account adds the time since the last instant to the slots' totals.
func (s *simulator) account() {
	elapsed := float64(s.core.Now() - s.busyUntil)
	s.busy += float64(elapsed * float64(s.running))
	if s.readyStages > 0 {
		s.heldIdle += float64(elapsed * float64(s.free))
	}
	s.busyUntil = s.core.Now()
}

// shareOfCapacity divides a total of slots' time by all the time that the slots have had.
func (s *simulator) shareOfCapacity(total float64) float64 {
	return min(1, total/max(1, float64(s.core.Now())*float64(s.slots)))
}

func (s *simulator) Utilization() float64 { return s.shareOfCapacity(s.busy) }

func (s *simulator) Measures() []env.Measure {
	return []env.Measure{{Name: measureHeld, Value: s.shareOfCapacity(s.heldIdle)}}
}
