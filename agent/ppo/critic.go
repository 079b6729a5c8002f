package ppo

// The critic gives each job a value, and the state's value is their sum. A job's target is its own
// λ-return, from the cost that the job itself goes on to have.

import (
	"math"

	"github.com/dagym/dagym/agent/internal/player"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// criticErrorLimit clips one job's scaled error.
const criticErrorLimit = 5

// presence is one job at one moment.
type presence struct {
	id int32
	// value is the critic's estimate of the job's cost to come, and target what it should have been.
	value, target float32
}

// arrival is a job at the first moment that saw it.
type arrival struct {
	id, moment  int
	time, value float64
}

// jobValue is one job's cost to come, in value units. The exponential suits inputs that are
// logarithms, and jobs whose sizes lie far apart.
func jobValue(output float32) float32 { return float32(math.Exp(float64(min(max(output, -12), 12)))) }

// addMoment adds the player's last decision. If it has a critic, that lists its jobs, and values
// them if the decision was its own.
func (ep *episode) addMoment(view *env.View, p *player.Player, own bool) {
	now := moment{time: view.Now().Seconds(), first: len(ep.presences)}
	if _, ids := p.Decision(); p.Values {
		for _, id := range ids {
			ep.presences = append(ep.presences, presence{id: id})
		}
		now.jobs = len(ids)
	}
	if own && p.Values {
		for row, output := range p.Critic() {
			job := &ep.presences[now.first+row]
			job.value = float32(ep.scales.value) * jobValue(output)
			now.value += float64(job.value)
			if id, seen := int(job.id), len(ep.arrivals); seen == 0 || id > ep.arrivals[seen-1].id {
				ep.arrivals = append(ep.arrivals, arrival{id, len(ep.moments), view.Job(id).Arrival().Seconds(), float64(job.value)})
			}
		}
	}
	ep.moments = append(ep.moments, now)
}

func (ep *episode) jobsAt(moment int) []presence {
	now := &ep.moments[moment]
	return ep.presences[now.first : now.first+now.jobs]
}

// setOwnReturns sets the target of each job at each moment to its λ-return.
func (e *estimator) setOwnReturns(ep *episode) {
	// These have an entry for each job, as of the next moment. A job that has left has 0.
	values, returns := make([]float64, len(ep.outcomes)), make([]float64, len(ep.outcomes))
	var costs []float64
	for i := len(ep.moments) - 2; i >= 0; i-- {
		jobs := ep.jobsAt(i)
		if elapsed := ep.moments[i+1].time - ep.moments[i].time; elapsed > 0 {
			halfway, lambda := e.discount(elapsed/2), e.lambda(elapsed)
			costs = ep.ownCosts(i, costs[:0])
			for k, job := range jobs {
				returns[job.id] = halfway * (costs[k] + halfway*between(values[job.id], returns[job.id], lambda))
			}
		}
		for k, job := range jobs {
			values[job.id], jobs[k].target = float64(job.value), float32(returns[job.id])
		}
	}
	for k := range ep.samples {
		ep.samples[k].jobs, ep.samples[k].valueUnit = ep.jobsAt(ep.samples[k].moment), float32(ep.scales.value)
	}
}

// ownCosts appends what each job of moment i costs until the next. What the cluster itself costs,
// such as its bill, is shared equally.
func (ep *episode) ownCosts(i int, costs []float64) []float64 {
	now, rest := &ep.moments[i], ep.moments[i].cost
	for _, job := range ep.jobsAt(i) {
		outcome, end := ep.outcomes[job.id], workload.Round(ep.moments[i+1].time)
		if outcome.Finish >= 0 {
			end = min(end, outcome.Finish)
		}
		cost := (ep.setup.JobCost(outcome, end) - ep.setup.JobCost(outcome, workload.Round(now.time))) / ep.scales.cost
		costs, rest = append(costs, cost), rest-cost
	}
	for k := 0; k < len(costs) && ep.setup.Objective().Shared(); k++ {
		costs[k] += rest / float64(len(costs))
	}
	return costs
}

// criticGradient sets the gradient of the critic's loss at its outputs. Dividing by a root of the
// value keeps the largest jobs from drowning out the rest, and leaves the optimum at the mean.
func criticGradient(s *sample, weight float32, outputs, gradient []float32) {
	weight *= s.weight / sqrt32(float32(len(outputs)))
	for i, output := range outputs {
		value := s.valueUnit * jobValue(output)
		scaled := (value - s.jobs[i].target) / sqrt32(0.1+value)
		gradient[i] = weight * min(max(scaled, -criticErrorLimit), criticErrorLimit)
	}
}

func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }
