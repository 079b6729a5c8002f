package ppo

// This is generalised advantage estimation (GAE; Schulman and others, 2016) with two changes.
//
// First, most steps take no time, so the discount γ and the weight λ follow simulated time. For
// step i, which takes the time Δ, costs c and leads from the value V(i) to V(i+1):
//
//	γ = exp(−Δ / horizon)      λ = exp(−Δ / lookahead)
//	TD error      δ(i) = √γ c + γ V(i+1) − V(i)
//	GAE           G(i) = δ(i) + γ λ G(i+1)
//
// Values are costs to come, so a G above 0 is bad news. A step's cost counts at its middle.
//
// Second, most of G is due to the jobs that happen to arrive. So each arrival sequence is played
// several times, and the other replicas are the baseline:
//
//	advantage     A(i) = mean of the other replicas' G at the same simulated time − G(i)
//
// Without a critic, V is 0 and λ is 1. Where the cost is no sum over jobs, γ is 1 too, so that an
// advantage is just by how much the episode cost less than the others.

import (
	"cmp"
	"math"

	"github.com/dagym/dagym/internal/numeric/parallel"
)

const (
	// advantageLimit clips a standardised advantage. It is high because gains are often small and
	// frequent where losses are large and rare, and clipping the losses would make risks look good.
	advantageLimit = 20
	// varianceRate is the weight of the newest batch in the running variance of the advantages.
	varianceRate = 0.1
	// sequenceLimit bounds the variance of one arrival sequence, as a multiple of that one.
	sequenceLimit = 16
)

// estimator has the settings of the advantages for one arrival sequence.
type estimator struct{ horizon, lookahead float64 }

// variances sums the squares of the advantages, and of what they would be without a critic.
type variances struct{ count, advantages, withoutCritic float64 }

// add takes in more samples, with their squares scaled by a factor.
func (v *variances) add(more variances, factor float64) {
	*v = variances{v.count + more.count, v.advantages + factor*more.advantages, v.withoutCritic + factor*more.withoutCritic}
}

// mean is the variance of the advantages.
func (v *variances) mean() float64 { return v.advantages / max(1, v.count) }

// estimateAdvantages gives each sample its advantage and the critic's targets. It returns the share
// of the variance between replicas that the critic explains.
func (l *learner) estimateAdvantages() (explained float64) {
	sequences := make([]variances, len(l.episodes)/l.Replicas)
	replicasOf := func(i int) []episode { return l.episodes[i*l.Replicas:][:l.Replicas] }
	_ = parallel.For(len(l.workers), len(sequences), func(_, i int) error {
		replicas := replicasOf(i)
		e := estimator{horizon: replicas[0].scales.horizon, lookahead: math.Inf(1)}
		for k := 0; k < len(replicas) && l.Critic > 0; k++ {
			e.lookahead = replicas[k].scales.lookahead
			e.setOwnReturns(&replicas[k])
		}
		sequences[i] = e.compareReplicas(replicas)
		return nil
	})

	// The advantages are divided by their deviation over recent batches. By its own, a batch in which
	// little was at stake would weigh as much as any. But no sequence may drown out all the others.
	var total variances
	limit := sequenceLimit * cmp.Or(l.Variance, math.Inf(1))
	for _, v := range sequences {
		total.add(v, min(1, limit/max(v.mean(), 1e-300)))
	}
	l.Variance = between(cmp.Or(l.Variance, total.mean()), total.mean(), varianceRate)
	for i, v := range sequences {
		factor := float32(1 / math.Sqrt(max(l.Variance, v.mean()/sequenceLimit, 1e-12)))
		for _, ep := range replicasOf(i) {
			for k := range ep.samples {
				s := &ep.samples[k]
				s.advantage = min(max(s.advantage*factor, -advantageLimit), advantageLimit)
			}
		}
	}
	return 1 - total.advantages/max(total.withoutCritic, 1e-12)
}

// compareReplicas sets the advantages of the plays of one arrival sequence.
func (e *estimator) compareReplicas(replicas []episode) (total variances) {
	for i := range replicas {
		e.setGAE(&replicas[i])
	}
	// Problems of any size count alike where no usual cost is known to scale them by.
	unit := 1.0
	if replicas[0].scales.relative {
		unit = cmp.Or(replicas[0].tally.cost, 1)
	}
	cursors, others := make([]cursor, len(replicas)), float64(len(replicas)-1)
	for i := range replicas {
		own, time := &replicas[i], -1.0
		var gae, value, jobs float64
		clear(cursors)
		for k := range own.samples {
			s := &own.samples[k]
			now := &own.moments[s.moment]
			if now.time != time {
				time, gae, value, jobs = now.time, 0, 0, 0
				for other := range replicas {
					if other != i {
						gae += e.gaeAt(&replicas[other], &cursors[other], time)
						then := &replicas[other].moments[cursors[other].moment]
						value, jobs = value+then.value, jobs+float64(then.jobs)
					}
				}
			}
			advantage := gae/others - now.gae
			// Noise grows with the jobs in the system, and would drown out the quiet stretches.
			noise := unit * math.Sqrt(1+(jobs+float64(now.jobs))/(others+1))
			s.advantage = float32(advantage / noise)
			withoutCritic, weight := advantage+value/others-now.value, float64(s.weight)
			total.add(variances{weight, square(advantage / noise), square(withoutCritic / noise)}, weight)
		}
	}
	return total
}

// discount is γ, and lambda is λ, over a time.
func (e *estimator) discount(time float64) float64 { return decay(time, e.horizon) }
func (e *estimator) lambda(time float64) float64   { return decay(time, e.lookahead) }

func decay(time, scale float64) float64 {
	if time == 0 {
		return 1
	}
	return math.Exp(-time / scale)
}

// tdError is δ of the step after moment i.
func (e *estimator) tdError(ep *episode, i int) float64 {
	now, next := &ep.moments[i], &ep.moments[i+1]
	halfway := e.discount((next.time - now.time) / 2)
	return halfway*(now.cost+halfway*next.value) - now.value
}

// setGAE sets G at each moment, from the last to the first.
func (e *estimator) setGAE(ep *episode) {
	for i := len(ep.moments) - 2; i >= 0; i-- {
		now, next := &ep.moments[i], &ep.moments[i+1]
		elapsed := next.time - now.time
		now.gae = e.tdError(ep, i) + e.discount(elapsed)*e.lambda(elapsed)*next.gae
	}
}

// cursor is a place in an episode: the last moment at or before some time, and the first
// arrival that this moment had not seen.
type cursor struct{ moment, arrival int }

// gaeAt is an episode's G from any time on, which may lie within a step. Times must rise from
// call to call.
//
// A job that arrives within a step adds its value to that step's TD error. That part counts at the
// time of the arrival, so that it cancels between replicas that decide at different times. The
// rest of the TD error is spread evenly over the step.
func (e *estimator) gaeAt(ep *episode, at *cursor, time float64) float64 {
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
		return now.gae
	}
	spread, stillToArrive := e.tdError(ep, at.moment), 0.0
	for _, job := range ep.arrivals[at.arrival:] {
		if job.moment > at.moment+1 {
			break
		}
		spread -= job.value
		if job.time > time {
			stillToArrive += job.value
		}
	}
	left := next.time - time
	return spread*left/(next.time-now.time) + stillToArrive + e.discount(left)*e.lambda(left)*next.gae
}
