package ppo

// This is proximal policy optimisation (Schulman and others, 2017). The network plays each arrival
// sequence several times, drawing its actions. advantage.go tells by how much each choice did better
// than the other plays, and the clipped objective moves the weights towards the better ones.

import (
	"context"
	"math"
)

// improve makes one iteration, of a run of about so many steps of which the share done is over.
func (l *learner) improve(ctx context.Context, done, steps float64, p *Progress) error {
	lap := stopwatch()
	err := l.rollOut(float64(l.Batch), 2, l.Replicas, func(w *worker, ep *episode, index int) error {
		return l.record(ctx, w, ep, index, nil)
	})
	if err != nil {
		return err
	}
	p.Rollout = lap()

	p.ExplainedVariance = l.estimateAdvantages()
	p.Advantages = lap()

	rate := l.LearningRate * min(1, math.Sqrt(l.LongRun/steps)) * between(1, l.FinalRate, done)
	loss := clippedLoss{clip: l.Clip, entropy: float32(l.Entropy * between(1, l.FinalEntropy, done))}
	l.descend(ctx, l.Epochs, l.Minibatch, rate, loss.differentiate, p)
	err = l.account(p)
	l.follow(l.Averaging, l.HoldMargin)
	p.Update = lap()
	return err
}

type clippedLoss struct {
	clip float64
	// entropy is the bonus for it. It is also the penalty on the probability of holding: the bonus
	// alone would make holds multiply wherever one costs too little to show.
	entropy float32
}

func (c clippedLoss) differentiate(s *sample, stage, option *head, stats *lossStats) {
	change := float64(stage.logProbability + option.logProbability - s.choice.LogProbability)
	ratio := math.Exp(min(change, 2))
	weight := s.weight * s.advantage * float32(ratio)
	if s.advantage > 0 && ratio > 1+c.clip || s.advantage < 0 && ratio < 1-c.clip {
		weight, stats.clipped = 0, stats.clipped+float64(s.weight)
	}
	bonus, holdPenalty := s.weight*c.entropy, float32(0)
	if s.graph.CanHold {
		holdPenalty = bonus
	}
	stats.entropy += float64(s.weight * (stage.setGradient(weight, bonus, holdPenalty) + option.setGradient(weight, bonus, 0)))
	stats.divergence += float64(s.weight) * (ratio - 1 - change)
}
