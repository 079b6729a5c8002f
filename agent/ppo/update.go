package ppo

import (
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

// update makes the epochs of minibatch steps on the batch.
func (t *trainer) update(settings lossSettings) (stats lossStats) {
	t.samples = t.samples[:0]
	for i := range t.episodes {
		for k := range t.episodes[i].samples {
			t.samples = append(t.samples, &t.episodes[i].samples[k])
		}
	}
	order := rng.New(rng.Mix(rng.Key(t.Options.Seed, rng.Policy), uint64(t.Iteration)))
	minibatches := (len(t.samples) + t.Options.Minibatch - 1) / t.Options.Minibatch
	for range t.Options.Epochs {
		rng.Shuffle(&order, t.samples)
		for i := range minibatches {
			minibatch := piece(t.samples, i, minibatches)
			total := t.gradient(minibatch, settings)
			stats.add(total.stats)
			t.Updates++
			t.optimiser.step(t.network.Weights.Data, total.gradient, len(minibatch), t.Updates, settings.learningRate)
		}
	}
	return stats
}

// gradient sums over a minibatch.
func (t *trainer) gradient(minibatch []*sample, settings lossSettings) *shard {
	count := min(mostShards, (len(minibatch)+shardSize-1)/shardSize)
	for len(t.shards) < count {
		t.shards = append(t.shards, shard{gradient: make([]float32, len(t.network.Weights.Data))})
	}
	_ = parallel.For(t.Workers, count, func(worker, i int) error {
		own := shard{gradient: t.shards[i].gradient}
		clear(own.gradient)
		t.workers[worker].addGradient(t.network.Weights, piece(minibatch, i, count), settings, &own)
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

// adam is the optimiser of Kingma and Ba, with a limit on the gradient's length.
type adam struct{ mean, square []float32 }

func (a *adam) step(weights, gradientSum []float32, samples, count int, learningRate float64) {
	const meanDecay, squareDecay, longestGradient, epsilon = 0.9, 0.999, 1.0, 1e-7
	length := 0.0
	for _, g := range gradientSum {
		length += float64(g) * float64(g)
	}
	factor := float32(1 / max(float64(samples), math.Sqrt(length)/longestGradient))
	rate := float32(learningRate * math.Sqrt(1-math.Pow(squareDecay, float64(count))) / (1 - math.Pow(meanDecay, float64(count))))
	for i, g := range gradientSum {
		// The tiny term keeps the moments of unused weights from fading into slow denormals.
		g = g*factor + 1e-15
		a.mean[i] += (1 - meanDecay) * (g - a.mean[i])
		a.square[i] += (1 - squareDecay) * (g*g - a.square[i])
		weights[i] -= rate * a.mean[i] / (float32(math.Sqrt(float64(a.square[i]))) + epsilon)
	}
}
