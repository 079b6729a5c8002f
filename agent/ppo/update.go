package ppo

import (
	"context"
	"math"

	"github.com/dagym/dagym/internal/numeric/kernel"
	"github.com/dagym/dagym/internal/numeric/parallel"
	"github.com/dagym/dagym/internal/numeric/rng"
)

const (
	// A minibatch is cut into shards that do not depend on the workers, and their gradients are
	// summed in order, so any number of workers gives the same weights.
	shardSize  = 64
	mostShards = 64
)

type shard struct {
	gradient []float32
	stats    lossStats
}

// update makes the epochs of minibatch steps on the batch. Only the end of the budget stops it
// early: after an interruption the run must go on from a whole iteration.
func (t *trainer) update(ctx context.Context, settings lossSettings) (stats lossStats) {
	t.samples = t.samples[:0]
	decisions := 0.0
	for i := range t.episodes {
		for k := range t.episodes[i].samples {
			s := &t.episodes[i].samples[k]
			t.samples, decisions = append(t.samples, s), decisions+float64(s.weight)
		}
	}
	order := rng.New(rng.Mix(rng.Key(t.Options.Seed, rng.Policy), uint64(t.Iteration)))
	minibatches := min(len(t.samples), int(math.Ceil(decisions/float64(settings.minibatch))))
	for range settings.epochs {
		rng.Shuffle(&order, t.samples)
		for i := 0; i < minibatches && !outOfTime(ctx, ctx.Err()); i++ {
			total := t.gradient(ctx, piece(t.samples, i, minibatches), settings)
			stats.add(total.stats)
			t.Updates++
			t.optimiser.step(t.network.Weights.Data, total.gradient, total.stats.count, t.Updates, settings.learningRate)
		}
	}
	return stats
}

// gradient sums over a minibatch, or over as much of it as there is time for.
func (t *trainer) gradient(ctx context.Context, minibatch []*sample, settings lossSettings) *shard {
	count := min(mostShards, (len(minibatch)+shardSize-1)/shardSize)
	for len(t.shards) < count {
		t.shards = append(t.shards, shard{gradient: make([]float32, len(t.network.Weights.Data))})
	}
	_ = parallel.For(t.Workers, count, func(worker, i int) error {
		own := shard{gradient: t.shards[i].gradient}
		clear(own.gradient)
		if !outOfTime(ctx, ctx.Err()) {
			t.workers[worker].addGradient(t.network.Weights, piece(minibatch, i, count), settings, &own)
		}
		t.shards[i] = own
		return nil
	})
	total := &t.shards[0]
	for _, next := range t.shards[1:count] {
		kernel.Add(total.gradient, next.gradient)
		total.stats.add(next.stats)
	}
	return total
}

// piece is the i-th of n nearly equal parts.
func piece(samples []*sample, i, n int) []*sample {
	return samples[i*len(samples)/n : (i+1)*len(samples)/n]
}
