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

import (
	"cmp"
	"math"
	"slices"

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
type estimator struct {
	horizon, lookahead float64
	// contrast is the part of the critic's target that comes from the advantage: see critic.go.
	contrast float64
}

// variances sums the squares of the advantages, and of what they would be without a critic.
type variances struct{ count, advantages, withoutCritic float64 }

func (v *variances) add(more variances) {
	v.count, v.advantages, v.withoutCritic = v.count+more.count, v.advantages+more.advantages, v.withoutCritic+more.withoutCritic
}

// mean is the variance of the advantages.
func (v *variances) mean() float64 { return v.advantages / max(1, v.count) }

// estimateAdvantages gives each sample its advantage and the critic's targets. It returns the share
// of the variance between replicas that the critic explains.
func (t *trainer) estimateAdvantages(lookaheadShare, contrast float64) (explained float64) {
	replicas := t.Options.Replicas
	parts := make([]variances, len(t.episodes)/replicas)
	_ = parallel.For(t.Workers, len(parts), func(_, i int) error {
		group := t.episodes[i*replicas : (i+1)*replicas]
		e := estimator{horizon: group[0].scales.horizon, lookahead: lookaheadShare * group[0].scales.lookahead, contrast: contrast}
		for k := range group {
			e.setOwnReturns(&group[k])
		}
		parts[i] = e.compareReplicas(group)
		return nil
	})
	return t.standardize(parts)
}

// standardize divides the advantages by their deviation over recent batches. By its own deviation,
// a batch in which little was at stake would weigh as much as any. A sequence far above that
// deviation is scaled down first, so that it cannot drown out all the others.
func (t *trainer) standardize(sequences []variances) (explained float64) {
	var total variances
	shrink := make([]float64, len(sequences))
	limit := sequenceLimit * cmp.Or(t.Variance, medianVariance(sequences))
	for i, v := range sequences {
		shrink[i] = 1
		if limit > 0 && v.mean() > limit {
			shrink[i] = limit / v.mean()
		}
		total.add(variances{v.count, shrink[i] * v.advantages, shrink[i] * v.withoutCritic})
	}
	t.Variance = between(cmp.Or(t.Variance, total.mean()), total.mean(), varianceRate)
	for i := range t.episodes {
		factor := float32(math.Sqrt(shrink[i/t.Options.Replicas] / max(t.Variance, 1e-12)))
		for k := range t.episodes[i].samples {
			s := &t.episodes[i].samples[k]
			s.advantage = min(max(s.advantage*factor, -advantageLimit), advantageLimit)
		}
	}
	return 1 - total.advantages/max(total.withoutCritic, 1e-12)
}

func medianVariance(sequences []variances) float64 {
	sorted := slices.SortedFunc(slices.Values(sequences), func(a, b variances) int { return cmp.Compare(a.mean(), b.mean()) })
	return sorted[len(sorted)/2].mean()
}

// compareReplicas sets the advantages of the plays of one arrival sequence.
func (e *estimator) compareReplicas(replicas []episode) (total variances) {
	for i := range replicas {
		e.setGAE(&replicas[i])
	}
	cursors, others := make([]cursor, len(replicas)), float64(len(replicas)-1)
	for i := range replicas {
		own := &replicas[i]
		clear(cursors)
		for k := range own.samples {
			s := &own.samples[k]
			now := &own.moments[s.moment]
			var gae, value, jobs float64
			for other := range replicas {
				if other != i {
					gae += e.gaeAt(&replicas[other], &cursors[other], now.time)
					then := &replicas[other].moments[cursors[other].moment]
					value, jobs = value+then.value, jobs+float64(then.jobs)
				}
			}
			advantage := gae/others - now.gae
			e.addContrast(own, s.moment, advantage)
			// Noise grows with the jobs in the system, and would drown out the quiet stretches.
			noise := math.Sqrt(1 + (jobs+float64(now.jobs))/(others+1))
			s.advantage = float32(advantage / noise)
			withoutCritic, weight := advantage+value/others-now.value, float64(s.weight)
			total.add(variances{weight, weight * square(advantage/noise), weight * square(withoutCritic/noise)})
		}
	}
	return total
}

func square(x float64) float64 { return x * x }

// discount is γ, and lambda is λ, over a time.
func (e *estimator) discount(time float64) float64 { return math.Exp(-time / e.horizon) }
func (e *estimator) lambda(time float64) float64   { return math.Exp(-time / e.lookahead) }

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
