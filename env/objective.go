package env

import (
	"cmp"

	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/settings"
	"github.com/dagym/dagym/workload"
)

// Objective is what an episode's rewards sum to, negated. Times are in seconds.
type Objective string

const (
	// JCT is the total of the jobs' completion times.
	JCT Objective = "jct"
	// Makespan is the time at which the last job ends.
	Makespan Objective = "makespan"
	// Slowdown is the total of each job's completion time over its estimated work.
	Slowdown Objective = "slowdown"
	// BoundedSlowdown is the total of Result.BoundedSlowdown.
	BoundedSlowdown Objective = "bounded_slowdown"
	// WeightedJCT is the total of each job's weight times its completion time.
	WeightedJCT Objective = "weighted_jct"
	// Tardiness is the total of each job's weight times its time past its deadline.
	Tardiness Objective = "tardiness"
	// SquaredJCT is the total of the squares of the completion times, which the tail decides.
	SquaredJCT Objective = "squared_jct"
)

// SlowdownBound is the least time alone that bounded slowdown divides by.
const SlowdownBound = 10 * workload.Second

func readObjective(values *settings.Values) Objective {
	return Objective(values.Choice("objective", string(JCT), string(Makespan), string(Slowdown),
		string(BoundedSlowdown), string(WeightedJCT), string(Tardiness), string(SquaredJCT)))
}

// charge is how a job adds to the cost: at a rate for each second, once a time has passed.
type charge struct {
	rate   float64
	from   Time
	active bool
}

// meter integrates the cost over time, with no visit to the jobs in the system.
type meter struct {
	cost float64 // since the last step
	time Time
	// rate is the sum over the active charges, and ages the sum of those jobs' ages in seconds.
	rate, ages float64
	active     int
	// pending has the ids of jobs whose charges begin later.
	pending simkit.Queue[int]
}

func (m *meter) reset() {
	m.cost, m.time, m.rate, m.ages, m.active = 0, 0, 0, 0, 0
	m.pending.Reset()
}

func (s *Setup) chargeFor(job *Outcome) charge {
	switch s.objective {
	case Slowdown:
		// A job of no work counts as one typical task.
		return charge{rate: 1 / cmp.Or(job.Work, s.timeScale).Seconds()}
	case BoundedSlowdown:
		alone := max(SlowdownBound, job.Alone)
		return charge{rate: 1 / alone.Seconds(), from: job.Arrival + alone}
	case WeightedJCT:
		return charge{rate: job.Weight}
	case Tardiness:
		return charge{rate: job.Weight, from: job.Deadline}
	}
	return charge{rate: 1}
}

// JobCost is what a job has added to the objective from its arrival until a time that is no
// later than its finish. It is 0 under Makespan, which is no sum over jobs.
func (s *Setup) JobCost(job Outcome, until Time) float64 {
	charge := s.chargeFor(&job)
	seconds := max(0, until-max(job.Arrival, charge.from)).Seconds()
	switch s.objective {
	case Makespan:
		return 0
	case SquaredJCT:
		return seconds * seconds
	case BoundedSlowdown:
		return 1 + float64(charge.rate*seconds)
	}
	return charge.rate * seconds
}

func (c *Core) startCharging(job *Job) {
	c.accrue()
	if c.setup.objective == BoundedSlowdown {
		c.meter.cost++
	}
	c.schedule(job)
}

// schedule begins a job's charge, now or when its time comes.
func (c *Core) schedule(job *Job) {
	job.charge = c.setup.chargeFor(&c.outcomes[job.id])
	switch {
	case job.charge.from <= c.now:
		c.meter.activate(job)
	case job.charge.from != workload.Never:
		c.meter.pending.Push(job.charge.from, job.id)
	}
}

func (m *meter) activate(job *Job) {
	job.charge.active = true
	m.rate, m.ages, m.active = m.rate+job.charge.rate, m.ages+(m.time-job.arrival).Seconds(), m.active+1
}

func (c *Core) stopCharging(job *Job) {
	c.accrue()
	if !job.charge.active {
		return
	}
	m := &c.meter
	m.rate, m.ages, m.active = max(0, m.rate-job.charge.rate), max(0, m.ages-(c.now-job.arrival).Seconds()), m.active-1
	if m.active == 0 {
		// The sums' rounding errors end here.
		m.rate, m.ages = 0, 0
	}
}

// recharge begins all charges anew, after the jobs' true sizes have been redrawn.
func (c *Core) recharge() {
	c.accrue()
	cost := c.meter.cost
	c.meter.reset()
	c.meter.cost, c.meter.time = cost, c.now
	for _, job := range c.jobs {
		c.schedule(job)
	}
}

// accrue brings the cost up to the present.
func (c *Core) accrue() {
	m := &c.meter
	for m.pending.Len() > 0 {
		at, id := m.pending.Peek()
		if at > c.now {
			break
		}
		m.pending.Pop()
		if job := c.Job(id); job != nil {
			m.advance(c.setup.objective, at)
			m.activate(job)
		}
	}
	m.advance(c.setup.objective, c.now)
}

func (m *meter) advance(objective Objective, to Time) {
	seconds := (to - m.time).Seconds()
	m.time = to
	switch objective {
	case Makespan:
		m.cost += seconds
	case SquaredJCT:
		// An age a that grows by t adds (2a + t)t to its square.
		growth := float64(float64(m.active) * seconds)
		m.cost += float64((m.ages + m.ages + growth) * seconds)
		m.ages += growth
	default:
		m.cost += float64(m.rate * seconds)
	}
}
