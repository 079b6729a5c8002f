package ppo

// Imitation is behaviour cloning: a teacher plays, and the network learns its choices by
// cross-entropy. The critic learns what jobs cost under the teacher, so that PPO's first
// advantages mean something.

import (
	"context"
	"math"

	"github.com/dagym/dagym/catalog"
)

const (
	// A teacher's choices have no noise, so imitation takes smaller steps than PPO and more of them,
	// and uses each decision more than once.
	imitationEpochs, imitationMinibatch = 2, 256
	leastImitationIterations            = 8
)

// imitate learns from one batch of the teacher's decisions. The whole imitation has so many steps,
// of which the share done is over.
func (l *learner) imitate(ctx context.Context, teacher catalog.Contender, steps, done float64, p *Progress) error {
	lap := stopwatch()
	err := l.rollOut(min(float64(l.Batch), steps/leastImitationIterations), 2, 1, func(w *worker, ep *episode, index int) error {
		if w.teacher == nil {
			w.teacher = teacher.New()
		}
		err := l.record(ctx, w, ep, index, w.teacher)
		if err == nil && l.Critic > 0 {
			// With λ = 1 the returns need no values.
			(&estimator{horizon: ep.scales.horizon, lookahead: math.Inf(1)}).setOwnReturns(ep)
		}
		return err
	})
	if err != nil {
		return err
	}
	p.Rollout = lap()

	rate := max(l.ImitationRate, l.LearningRate) * between(1, 0.1, done)
	l.descend(ctx, imitationEpochs, min(imitationMinibatch, l.Minibatch), rate, crossEntropy, p)
	err = l.account(p)
	l.follow(0, 0)
	p.Update = lap()
	return err
}

func crossEntropy(s *sample, stage, option *head, stats *lossStats) {
	stats.entropy += float64(s.weight * (stage.setGradient(s.weight, 0, 0) + option.setGradient(s.weight, 0, 0)))
}
