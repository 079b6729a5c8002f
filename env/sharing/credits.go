package sharing

import "github.com/dagym/dagym/env"

// A waiting job earns 100 credits a microsecond, or 50 while it is slowed, and each step in its
// id costs it a million. Only the differences between jobs matter, so a job is filed by the
// credit that it lacks, in units of 50: 2 × arrival + time slowed + idCost × id.
const idCost = 1_000_000 / 50

// credits orders the waiting jobs. The slowed ones all lose ground at the same rate, so they keep
// their order in a heap of their own, whose keys leave out the present time.
type credits struct {
	earning, slowed jobHeap
	positions       []int32
}

func (c *credits) len() int { return len(c.earning) + len(c.slowed) }

// head returns the slot of the waiting job with the most credit. There must be one.
func (s *simulator) head() int {
	c := &s.credits
	if len(c.slowed) == 0 {
		return int(c.earning[0].slot)
	}
	first := c.slowed[0]
	first.key += s.core.Now()
	if len(c.earning) > 0 && c.earning[0].before(first) {
		first = c.earning[0]
	}
	return int(first.slot)
}

// earn files a job that earns at the full rate.
func (s *simulator) earn(slot int) {
	s.credits.earning.push(s.lacking(slot), s.credits.positions)
}

func (s *simulator) lacking(slot int) entry {
	job := s.core.AtSlot(slot)
	return entry{2*job.Arrival() + s.jobs[slot].slowed + idCost*env.Time(job.ID()), int32(job.ID()), int32(slot)}
}

func (s *simulator) timeSlowed(slot int) env.Time {
	j := &s.jobs[slot]
	if j.slowedSince < 0 {
		return j.slowed
	}
	return j.slowed + s.core.Now() - j.slowedSince
}

// slowHead halves the rate of the head of a queue that an instant leaves waiting.
func (s *simulator) slowHead() {
	c := &s.credits
	if c.len() == 0 {
		return
	}
	head := s.head()
	if s.jobs[head].slowedSince >= 0 {
		return
	}
	s.jobs[head].slowedSince = s.core.Now()
	c.earning.remove(head, c.positions)
	filed := s.lacking(head)
	filed.key -= s.core.Now()
	c.slowed.push(filed, c.positions)
}

// restoreRates gives every waiting job the full rate again, as each start does.
func (s *simulator) restoreRates() {
	for _, e := range s.credits.slowed {
		slot := int(e.slot)
		s.jobs[slot].slowed, s.jobs[slot].slowedSince = s.timeSlowed(slot), -1
		s.earn(slot)
	}
	s.credits.slowed = s.credits.slowed[:0]
}
