package ppo

import (
	"math"
	"slices"

	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/internal/learner/network"
	"github.com/dagym/dagym/internal/learner/player"
)

// criticWeight is that of the critic's loss beside the policy's. It is small because the two share
// the embeddings, and the critic's gradient, being far less noisy, would take them over.
const criticWeight = 0.03

type lossSettings struct {
	// imitate makes the loss the cross-entropy to the choices, which are then a teacher's.
	imitate      bool
	learningRate float64
	entropy      float32
}

type lossStats struct{ count, entropy, divergence, clipped float64 }

func (s *lossStats) add(more lossStats) {
	*s = lossStats{s.count + more.count, s.entropy + more.entropy, s.divergence + more.divergence, s.clipped + more.clipped}
}

func (s *lossStats) means() (entropy, approxKL, clipFraction float64) {
	n := max(1, s.count)
	return s.entropy / n, s.divergence / n, s.clipped / n
}

// backend runs the network on so many decisions at a time.
type backend struct {
	network.Backend
	chunk int
}

// nativeChunk keeps the activations of a pass in the processor's cache.
const nativeChunk = 32

// learner turns samples into gradients.
type learner struct {
	backend backend
	graphs  []*network.Graph
	slopes  network.Outputs
}

// addGradient adds the gradient of the samples' summed loss.
func (l *learner) addGradient(w *network.Weights, samples []*sample, settings lossSettings, into *shard) {
	for chunk := range slices.Chunk(samples, l.backend.chunk) {
		l.graphs = l.graphs[:0]
		for _, s := range chunk {
			l.graphs = append(l.graphs, &s.graph)
		}
		out := *l.backend.Forward(w, l.graphs)
		l.slopes = network.Outputs{
			Stage: simkit.Zeroed(l.slopes.Stage, len(out.Stage)), Option: simkit.Zeroed(l.slopes.Option, len(out.Option)), Job: simkit.Zeroed(l.slopes.Job, len(out.Job)),
		}
		slopes := l.slopes
		for _, s := range chunk {
			stages, options, jobs := len(s.graph.Candidates), w.Shape.OptionRows(s.graph.Options), s.graph.JobRows()
			if s.graph.CanHold {
				stages++
			}
			stage := newHead(take(&out.Stage, stages), take(&slopes.Stage, stages), s.choice.Stage)
			option := newHead(take(&out.Option, options), take(&slopes.Option, options), s.choice.Option)
			weight := float32(1)
			if !settings.imitate {
				weight = surrogate(s, stage.logProbability+option.logProbability, &into.stats)
				criticSlopes(s, take(&out.Job, jobs), take(&slopes.Job, jobs))
			}
			into.stats.entropy += float64(stage.setSlopes(weight, settings.entropy) + option.setSlopes(weight, settings.entropy))
			into.stats.count++
		}
		l.backend.Backward(&l.slopes, into.gradient)
	}
}

// surrogate returns the weight that the clipped objective gives to the choice's log-probability.
func surrogate(s *sample, logProbability float32, stats *lossStats) float32 {
	change := float64(logProbability - s.choice.LogProbability)
	ratio := math.Exp(min(change, 2))
	stats.divergence += ratio - 1 - change
	if (s.advantage > 0 && ratio > 1+clipRange) || (s.advantage < 0 && ratio < 1-clipRange) {
		stats.clipped++
		return 0
	}
	return s.advantage * float32(ratio)
}

// criticSlopes shares a bounded error among the jobs, each by its part of the value.
func criticSlopes(s *sample, outputs, slopes []float32) {
	var value float32
	for i, output := range outputs {
		slopes[i] = jobValue(output)
		value += slopes[i]
	}
	factor := criticWeight * min(max((value-s.target)/s.scale, -3), 3) / value
	for i := range slopes {
		slopes[i] *= factor
	}
}

// head is one softmax of a decision. Its slopes hold the probabilities until setSlopes.
type head struct {
	logits, slopes           []float32
	chosen                   int
	logTotal, logProbability float32
}

func newHead(logits, slopes []float32, chosen int) head {
	h := head{logits: logits, slopes: slopes, chosen: chosen}
	if len(logits) > 0 {
		h.logTotal = player.Softmax(slopes, logits)
		h.logProbability = logits[chosen] - h.logTotal
	}
	return h
}

// setSlopes differentiates -weight*log p(chosen) - bonus*entropy, and returns the entropy.
func (h *head) setSlopes(weight, bonus float32) (entropy float32) {
	for i, p := range h.slopes {
		entropy -= p * (h.logits[i] - h.logTotal)
	}
	for i, p := range h.slopes {
		h.slopes[i] = p * (weight + bonus*(h.logits[i]-h.logTotal+entropy))
	}
	if len(h.slopes) > 0 {
		h.slopes[h.chosen] -= weight
	}
	return entropy
}

func take(from *[]float32, n int) []float32 {
	first := (*from)[:n]
	*from = (*from)[n:]
	return first
}
