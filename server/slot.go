package server

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/numeric/rng"
)

// episode is an environment with the history that led to its state.
type episode struct {
	env  *env.Env
	seed uint64
	log  history
	// ended says that a step has reported the end.
	ended bool
}

func (e *episode) begin(seed uint64) {
	e.seed, e.log, e.ended = seed, e.log[:0], false
	e.env.Reset(seed)
}

func (e *episode) step(action env.Action) (env.Step, error) {
	step, err := e.env.Step(action)
	if err == nil {
		e.log, e.ended = e.log.withAction(action), step.Terminated || step.Truncated
	}
	return step, err
}

func (e *episode) reseed(seed uint64) {
	e.env.Reseed(seed)
	e.log = e.log.withReseed(seed)
}

func (e *episode) clone() episode {
	return episode{env: e.env.Clone(), seed: e.seed, log: append(history(nil), e.log...), ended: e.ended}
}

// slot is one numbered environment of a set. Its env is nil until the first reset or restore.
type slot struct {
	episode
	index    int
	pickedIn int
	// The sequence of seeds starts at origin, and played of them have been used.
	origin, played uint64
	// epoch changes whenever the episode is replaced, so that advisers know to start again.
	epoch int

	observer *features.Observer
	graph    graph

	// What the present step is to do, and what came of it.
	action   env.Action
	repaired bool
	outcome  env.Step
	scores   *scores // nil unless it ended an episode
	final    graph
}

func (s *slot) nextSeed() uint64 {
	if s.played++; s.played == 1 {
		return s.origin
	}
	return rng.EpisodeSeed(s.origin, rng.Sequels, s.played-1)
}

// restart begins the next episode of the slot's sequence.
func (set *envSet) restart(s *slot) {
	if s.env == nil {
		s.env = set.newEnv()
	}
	s.epoch++
	s.begin(s.nextSeed())
}
