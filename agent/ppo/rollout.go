package ppo

import (
	"context"
	"math"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/internal/learner/network"
	"github.com/dagym/dagym/internal/learner/player"
	"github.com/dagym/dagym/internal/numeric/parallel"
	"github.com/dagym/dagym/internal/numeric/rng"
)

const (
	leastSequences = 2
	mostSequences  = 512
	// batchRows is about what fills half the store, which leaves room for the longer episodes.
	// A batch with more rows keeps a random share of its decisions.
	batchRows = 2_000_000
	// mostEmptyEpisodes is how many in a row may offer no choice. Those use none of the steps.
	mostEmptyEpisodes = 4096
)

// episode is one play of an arrival sequence.
type episode struct {
	// moments has one entry for each decision, and a last one for the end.
	moments []moment
	// arrivals lists the jobs as the critic first saw them, in order.
	arrivals []arrival
	samples  []sample
	rows     int64
	meanJCT  float64
}

type moment struct {
	time float64
	// value is the critic's estimate of the cost to come, and cost that of the step that follows.
	value, cost float64
	jobs        int
	// surplus is how much more the future cost than the critic expected.
	surplus float64
	// ownSurplus leaves out the value that later jobs had on arrival.
	ownSurplus float64
}

type arrival struct {
	time, value float64
	// moment is the first that saw the job.
	moment int
}

// sample is a decision that is kept for the update.
type sample struct {
	graph  network.Graph
	choice player.Choice
	moment int
	// The advantage is standardised. target is what the critic should have said, and scale the
	// size of its usual error.
	advantage, target, scale float32
}

// worker has the buffers of one thread.
type worker struct {
	envs    []*env.Env
	player  *player.Player
	teacher agent.Policy
	learner
}

func newWorker(t *trainer, live *player.Binding) (w *worker, err error) {
	w = &worker{envs: make([]*env.Env, len(t.plan.setups)), player: live.NewPlayer(true)}
	if t.Teacher != nil {
		w.teacher = t.Teacher()
	}
	w.backend, err = newBackend(t.Options.Backend)
	return w, err
}

// rollOut plays each of the batch's sequences several times: with the same arrivals and the
// same luck, but other draws by the policy.
func (t *trainer) rollOut(ctx context.Context, imitating bool) error {
	replicas, batch := t.Options.Replicas, float64(t.Options.Batch)
	if t.Steps > 0 {
		batch = min(batch, float64(t.Steps))
	}
	sequences := min(mostSequences, max(leastSequences, int(math.Round(batch/t.EpisodeDecisions/float64(replicas)))))
	count := sequences * replicas
	keepShare := batchRows / (t.EpisodeRows * float64(count))
	t.episodes = simkit.Sized(t.episodes, count)
	t.store.part(0, count)
	return parallel.For(t.Workers, count, func(worker, i int) error {
		sequence := t.Sequences + uint64(i)
		if !imitating {
			sequence -= uint64(i % replicas)
		}
		play := play{
			trainer: t, worker: t.workers[worker], episode: &t.episodes[i], room: t.store.part(i, count),
			keepShare: keepShare, imitating: imitating,
		}
		return play.run(ctx, rng.EpisodeSeed(t.Options.Seed, rng.Training, sequence), uint64(i))
	})
}

// play fills one episode.
type play struct {
	trainer   *trainer
	worker    *worker
	episode   *episode
	room      store
	keepShare float64
	imitating bool
	newestJob int
}

func (p *play) run(ctx context.Context, seed, replica uint64) error {
	w, ep := p.worker, p.episode
	variant := rng.Below(rng.Mix(seed, 0), len(w.envs))
	if w.envs[variant] == nil {
		w.envs[variant] = env.New(p.trainer.plan.setups[variant])
	}
	e := w.envs[variant]
	if p.imitating {
		agent.Begin(e, w.teacher, seed)
	} else {
		agent.Begin(e, w.player, seed)
	}
	w.player.Reset(rng.Mix(seed, 1+replica))
	keep := rng.New(rng.Mix(^seed, replica))
	*ep = episode{moments: ep.moments[:0], arrivals: ep.arrivals[:0], samples: ep.samples[:0]}
	p.newestJob = -1

	for view := e.View(); !e.Over(); {
		action, now, err := p.decide(view)
		if err != nil {
			return err
		}
		// A teacher may hold where its pupil cannot.
		if keep.Float64() < p.keepShare && (!action.Hold || !p.trainer.Options.NoHold) {
			if graph, ok := p.room.keep(w.player.Decision()); ok {
				ep.samples = append(ep.samples, sample{graph: graph, choice: w.player.Choice, moment: len(ep.moments)})
			}
		}
		ep.rows += rowsOf(view)
		step, err := e.Step(action)
		if err != nil {
			return err
		}
		now.cost = -step.Reward
		if ep.moments = append(ep.moments, now); len(ep.moments)%64 == 1 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	result := e.Result()
	ep.moments, ep.meanJCT = append(ep.moments, moment{time: result.End.Seconds()}), result.MeanJCT()
	return nil
}

func (p *play) decide(view *env.View) (env.Action, moment, error) {
	player, ep := p.worker.player, p.episode
	now := moment{time: view.Now().Seconds(), jobs: len(view.Jobs())}
	if p.imitating {
		action := p.worker.teacher.Act(view)
		return action, now, player.Show(view, action)
	}
	action := player.Act(view)
	for row, output := range player.Critic() {
		job, value := view.Jobs()[row], p.trainer.plan.valueUnit*float64(jobValue(output))
		now.value += value
		if job.ID() > p.newestJob {
			p.newestJob = job.ID()
			ep.arrivals = append(ep.arrivals, arrival{time: job.Arrival().Seconds(), value: value, moment: len(ep.moments)})
		}
	}
	return action, now, nil
}

// jobValue is one job's part of the cost to come, in value units. The exponential suits inputs
// that are logarithms, and jobs whose sizes lie far apart.
func jobValue(output float32) float32 { return float32(math.Exp(float64(min(max(output, -12), 12)))) }

// account adds the batch to the run's counts, and returns its mean completion time.
func (t *trainer) account() (meanJCT float64) {
	var decisions, rows int64
	for i := range t.episodes {
		decisions += int64(len(t.episodes[i].moments) - 1)
		rows += t.episodes[i].rows
		meanJCT += t.episodes[i].meanJCT
	}
	count := float64(len(t.episodes))
	if t.emptyEpisodes += len(t.episodes); decisions > 0 {
		t.emptyEpisodes = 0
	}
	t.Iteration++
	t.Sequences += uint64(len(t.episodes))
	t.Decisions, t.Rows = t.Decisions+decisions, t.Rows+max(1, rows)
	rate := max(0.25, 1/float64(t.Iteration))
	t.EpisodeDecisions += rate * (max(1, float64(decisions)/count) - t.EpisodeDecisions)
	t.EpisodeRows += rate * (max(1, float64(rows)/count) - t.EpisodeRows)
	return meanJCT / count
}
