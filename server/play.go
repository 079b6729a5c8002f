package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/numeric/parallel"
)

const maxPlayedPolicies = 256

func (c *connection) play(r *request) error {
	set := c.set
	if len(r.policies) == 0 || len(r.seeds) == 0 || slices.Contains(r.seeds, nil) {
		return errors.New("play needs a list of policies and a list of seeds")
	}
	if len(r.policies) > maxPlayedPolicies {
		return overLimit.errorf("play has %d policies; the limit is %d", len(r.policies), maxPlayedPolicies)
	}
	if len(r.policies)*len(r.seeds) > maxReplyBytes/(512+8*jobColumns*set.setup.Scenario().Jobs) {
		return overLimit.errorf("%w", replyTooLarge())
	}
	entrants := make([]entrant, len(r.policies))
	for i, name := range r.policies {
		var err error
		if entrants[i], err = set.entrant(name); err != nil {
			return err
		}
	}
	results, err := c.playAll(entrants, r.seeds)
	if err == nil {
		c.answer("results", results)
	}
	return err
}

// entrant is a policy with the setup that it plays, and the settings that are its own.
type entrant struct {
	catalog.Contender
	setup *env.Setup
	own   map[string]string
}

// entrant gives a baseline the settings that it needs, as evaluate does, unless make set others.
func (set *envSet) entrant(name string) (entrant, error) {
	contender, err := set.spec.Policy(name)
	if err != nil || contender.Baseline == nil || contender.Baseline.Fits(set.setup) {
		return entrant{Contender: contender, setup: set.setup}, err
	}
	spec, inForce, own := set.spec, set.setup.Settings(), map[string]string{}
	spec.Set = maps.Clone(spec.Set)
	for key, value := range contender.Baseline.Requires {
		if strings.EqualFold(inForce[key], value) {
			continue
		}
		if _, given := spec.Set[key]; given {
			return entrant{}, needsSettings(contender.Baseline)
		}
		spec.Set[key], own[key] = value, value
	}
	setup, err := spec.Open()
	if err == nil {
		setup, err = setup.WithScenario(set.setup.Scenario()) // pairs need the same arrivals
	}
	return entrant{contender, setup, own}, err
}

func (c *connection) playAll(entrants []entrant, seeds []*seed) ([]*result, error) {
	// This can take hours, so it must not outlive its client.
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	defer c.frames.WatchPeer(cancel)()
	set, results := c.set, make([]*result, len(entrants))
	for i, e := range entrants {
		results[i] = &result{Name: e.Name, Set: e.own, Records: make([]*record, len(seeds))}
	}
	envs := make([]*env.Env, set.workers)
	var size atomic.Int64
	return results, parallel.For(set.workers, len(entrants)*len(seeds), func(worker, i int) (err error) {
		defer contain(&err)
		e, seed := entrants[i/len(seeds)], uint64(*seeds[i%len(seeds)])
		if envs[worker] == nil || envs[worker].Setup() != e.setup {
			envs[worker] = env.New(e.setup)
			envs[worker].Trace(set.trace)
		}
		if err := playUntil(ctx, envs[worker], e.New(), seed); err != nil {
			return fmt.Errorf("%s, seed %d: %w", e.Name, seed, err)
		}
		played := set.newRecord(seed, envs[worker])
		if size.Add(int64(played.size())) > maxReplyBytes {
			return overLimit.errorf("%w", replyTooLarge())
		}
		results[i/len(seeds)].Records[i%len(seeds)] = played
		return nil
	})
}

// playUntil plays an episode, unless the context ends first.
func playUntil(ctx context.Context, e *env.Env, policy agent.Policy, seed uint64) error {
	for agent.Begin(e, policy, seed); !e.Over() && ctx.Err() == nil; {
		if _, err := e.Step(policy.Act(e.View())); err != nil {
			return refused.errorf("%w", err)
		}
	}
	return ctx.Err()
}
