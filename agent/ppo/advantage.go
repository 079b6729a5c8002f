package ppo

import (
	"math"

	"github.com/dagym/dagym/internal/numeric/parallel"
)

const advantageLimit = 5

// estimator has the settings of the advantages in one iteration.
type estimator struct {
	horizon, lookahead, valueUnit float64
	// contrast is the part of the critic's target that comes from comparing replicas, which alone
	// sees what a state costs later jobs. The rest comes from what the present jobs went on to
	// cost, without which the critic's level would drift to zero.
	contrast float64
}

// estimateAdvantages gives each sample its advantage, and returns the share of the variance
// in the discounted cost between replicas that the critic explains.
//
// A decision's surplus is generalised advantage estimation in simulated time. Most of it is due
// to the jobs that happen to arrive, so the mean surplus of the other replicas at the same time
// is taken off.
func (t *trainer) estimateAdvantages(e *estimator) float64 {
	replicas := t.Options.Replicas
	spreads := make([]spread, len(t.episodes)/replicas)
	_ = parallel.For(t.Workers, len(spreads), func(_, i int) error {
		spreads[i] = e.compareReplicas(t.episodes[i*replicas : (i+1)*replicas])
		return nil
	})
	var total spread
	for _, s := range spreads {
		total = spread{total.count + s.count, total.squares + s.squares, total.blindSquares + s.blindSquares}
	}
	deviation := float32(max(math.Sqrt(total.squares/max(1, total.count)), 1e-6))
	for i := range t.episodes {
		for k := range t.episodes[i].samples {
			s := &t.episodes[i].samples[k]
			s.scale *= deviation
			s.advantage = min(max(s.advantage/s.scale, -advantageLimit), advantageLimit)
		}
	}
	return 1 - total.squares/max(total.blindSquares, 1e-12)
}

// spread sums the squares of the advantages, and of what they would be if no replica's own
// value were taken off.
type spread struct{ count, squares, blindSquares float64 }

func (e *estimator) compareReplicas(replicas []episode) (total spread) {
	for i := range replicas {
		e.accumulateSurplus(&replicas[i])
	}
	cursors := make([]cursor, len(replicas))
	for i := range replicas {
		own := &replicas[i]
		clear(cursors)
		for k := range own.samples {
			s := &own.samples[k]
			now := &own.moments[s.moment]
			var surplus, value, jobs float64
			for other := range replicas {
				if other != i {
					surplus += e.surplusAt(&replicas[other], &cursors[other], now.time)
					value += replicas[other].moments[cursors[other].moment].value
					jobs += float64(replicas[other].moments[cursors[other].moment].jobs)
				}
			}
			others := float64(len(replicas) - 1)
			excess := (now.surplus - surplus/others) / e.valueUnit
			// Noise grows with the jobs in the system, and would drown out the quiet stretches.
			scale := math.Sqrt(1 + (jobs+float64(now.jobs))/(others+1))
			s.advantage, s.target, s.scale = float32(-excess), float32((now.value+(1-e.contrast)*now.ownSurplus)/e.valueUnit+e.contrast*excess), float32(scale)
			blind := excess + (now.value-value/others)/e.valueUnit
			total = spread{total.count + 1, total.squares + excess*excess/(scale*scale), total.blindSquares + blind*blind/(scale*scale)}
		}
	}
	return total
}

// fade is the weight of what happens after a time, discount and lookahead together.
func (e *estimator) fade(time float64) float64 { return math.Exp(-time/e.horizon - time/e.lookahead) }

// surprise is the temporal-difference error of the step after moment i.
func (e *estimator) surprise(ep *episode, i int) float64 {
	now, next := &ep.moments[i], &ep.moments[i+1]
	halfway := math.Exp(-(next.time - now.time) / (2 * e.horizon))
	return halfway*(now.cost+halfway*next.value) - now.value
}

func (e *estimator) accumulateSurplus(ep *episode) {
	arrivals := ep.arrivals
	for i := len(ep.moments) - 2; i >= 0; i-- {
		now, next := &ep.moments[i], &ep.moments[i+1]
		surprise, fade, newcomers := e.surprise(ep, i), e.fade(next.time-now.time), 0.0
		for ; len(arrivals) > 0 && arrivals[len(arrivals)-1].moment > i; arrivals = arrivals[:len(arrivals)-1] {
			newcomers += arrivals[len(arrivals)-1].value
		}
		now.surplus = surprise + fade*next.surplus
		now.ownSurplus = surprise - newcomers*math.Exp(-(next.time-now.time)/e.horizon) + fade*next.ownSurplus
	}
}

// cursor is a place in an episode: the last moment at or before some time, and the first
// arrival that this moment had not seen.
type cursor struct{ moment, arrival int }

// surplusAt is an episode's surplus from any time on; times must rise from call to call.
// Within a step, the surprise that a new job brings counts at that job's arrival, so that it
// cancels between replicas that decide at different times. The rest is spread evenly.
func (e *estimator) surplusAt(ep *episode, at *cursor, time float64) float64 {
	last := len(ep.moments) - 1
	for at.moment < last && ep.moments[at.moment+1].time <= time {
		at.moment++
	}
	if at.moment == last {
		return 0
	}
	for at.arrival < len(ep.arrivals) && ep.arrivals[at.arrival].moment <= at.moment {
		at.arrival++
	}
	now, next := &ep.moments[at.moment], &ep.moments[at.moment+1]
	if time < now.time {
		return now.surplus
	}
	even, coming := e.surprise(ep, at.moment), 0.0
	for _, job := range ep.arrivals[at.arrival:] {
		if job.moment > at.moment+1 {
			break
		}
		if even -= job.value; job.time > time {
			coming += job.value
		}
	}
	return even*(next.time-time)/(next.time-now.time) + coming + e.fade(next.time-time)*next.surplus
}
