package server

import (
	"context"
	"slices"

	"github.com/dagym/dagym/env"
)

// episode is an environment with the history that led to its state.
type episode struct {
	env *env.Env
	// source drew the environment's setup, which identity stands for in snapshots.
	source   *source
	identity *identity
	seed     uint64
	log      history
	// ended says that a step has reported the end.
	ended bool
}

func (e *episode) begin(src *source, seed uint64, trace bool) {
	setup, index := src.mixture.Draw(seed)
	if e.env == nil || e.env.Setup() != setup {
		e.env = env.New(setup)
		e.env.Trace(trace)
	}
	e.source, e.identity, e.seed, e.log, e.ended = src, src.identities[index], seed, e.log[:0], false
	e.env.Reset(seed)
}

func (e *episode) step(action env.Action) (env.Step, error) {
	step, err := e.env.Step(action)
	if err == nil {
		e.log, e.ended = e.log.withAction(action), step.Terminated || step.Truncated
	}
	return step, err
}

// reseed replaces all that the scheduler does not know by a draw.
func (e *episode) reseed(seed uint64) {
	e.env.Reseed(seed)
	e.log = e.log.with(reseedMark, seed)
}

// replay does to an episode that has just begun what a history lists.
func (e *episode) replay(ctx context.Context, log history) error {
	for rest := log; len(rest) > 0 && ctx.Err() == nil; {
		next, err := rest.next()
		if err != nil {
			return err
		}
		if next.redraw != nil {
			next.redraw(e.env, next.seed)
			continue
		}
		step, err := e.env.Step(next.action)
		if err != nil {
			return err
		}
		e.ended = step.Terminated || step.Truncated
	}
	e.log = append(e.log, log...)
	return ctx.Err()
}

func (e *episode) clone() episode {
	twin := *e
	twin.env, twin.log = e.env.Clone(), slices.Clone(e.log)
	return twin
}
