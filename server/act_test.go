package server

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/server/internal/wire"
)

func TestFollowingActPlaysThePolicysEpisode(t *testing.T) {
	eachModel(t, func(t *testing.T, entry catalog.Entry, keys object, setup *env.Setup) {
		c := newClient(t)
		for _, name := range c.call("make", keys).Policies {
			contender, err := catalog.Spec{Env: entry.Model.Name}.Policy(name)
			require.NoError(t, err)
			for seed := range uint64(2) {
				policy := contender.New()
				want, err := agent.Play(env.New(setup), policy, seed)
				require.NoError(t, err)
				a := c.call("reset", object{"seed": seed})
				for a.Scores == nil {
					a = c.follow(name)
				}
				assert.Equal(t, []any{want.Cost, want.Decisions}, []any{a.Scores[0].Cost, a.Scores[0].Decisions}, name)
				played := c.call("play", object{"policies": []string{name}, "seeds": []uint64{seed}})
				// Only play knows whose episode it was, so only its record counts the guard's decisions.
				stepped := c.call("record").Records
				stepped[0].Guard.Rule, stepped[0].Guard.Decisions = agent.GuardOf(policy)
				assert.Equal(t, stepped, played.Results[0].Records, name)
			}
		}
	})
}

func TestActOnAStateEqualsActOnItsEnvironment(t *testing.T) {
	entry := catalog.Models()[0]
	keys, _ := small(t, entry)
	c, outsider := newClient(t), newClient(t, keys)
	for _, name := range append(c.call("make", keys).Policies, entry.Safe) {
		// The outsider draws from the seed of make, as the episode does.
		for a := c.call("reset", object{"seed": 0}); a.Scores == nil; {
			inside := c.call("act", object{"policy": name})
			outside := outsider.call("act", object{"policy": name, "states": c.call("state").States})
			require.Equal(t, inside.frame, outside.frame, name)
			a = c.step(inside.Actions...)
		}
	}
	outsider.fails(wire.BadRequest, "state 0: ", "act", object{"policy": "random", "states": []object{{"time": -1}}})
	outsider.fails(wire.Refused, "described state", "act", object{"policy": "search:base=fair", "states": []object{{}}})
	outsider.fails(wire.BadRequest, "state 0 is nil", "act", object{"policy": "random", "states": []any{nil}})
	outsider.fails(wire.BadRequest, `states: unknown field "tiem"`, "act", object{"policy": "random", "states": []object{{"tiem": 1}}})
}

func TestABaselineThatRemembersMustHavePlayedTheEpisode(t *testing.T) {
	eachModel(t, func(t *testing.T, entry catalog.Entry, keys object, _ *env.Setup) {
		for _, baseline := range entry.Baselines {
			if !baseline.Remembers {
				continue
			}
			c, ask := newClient(t, keys, object{"jobs": 40, "load": 20}), object{"policy": baseline.Name}
			c.call("reset")
			c.follow(baseline.Name)
			saved, advised := object{"snapshots": c.call("snapshot").Snapshots}, c.call("act", ask)
			assert.Equal(t, advised, c.call("act", ask), "asking twice")
			c.fails(wire.Refused, "described state", "act", ask, object{"states": c.call("state").States})
			for range 12 {
				c.follow("random")
			}
			c.fails(wire.Refused, "was not its own", "act", ask)
			c.fails(wire.Refused, "was not its own", "act", ask)
			c.call("restore", saved)
			assert.Equal(t, advised, c.call("act", ask))
			for a := c.call("restore", saved, object{"seeds": []int{9}}); a.Scores == nil; {
				a = c.follow(baseline.Name)
			}
		}
	})
}

func TestABaselineThatNeedsOtherSettingsIsRefused(t *testing.T) {
	eachModel(t, func(t *testing.T, entry catalog.Entry, keys object, setup *env.Setup) {
		c := newClient(t)
		fitting := c.call("make", keys).Policies
		c.call("reset")
		for _, baseline := range entry.Baselines {
			if !baseline.Fits(setup) {
				assert.NotContains(t, fitting, baseline.Name)
				c.fails(wire.Refused, "plays only with the setting", "act", object{"policy": baseline.Name})
			}
		}
	})
}

func TestActTakesRealStatesOnTheModelOfTheWorkloadsOrigin(t *testing.T) {
	c := newClient(t)
	made := c.call("make", object{"workload": object{
		"format": "dagym.workload/1", "origin": object{"env": "slots", "set": object{"slots": "6"}},
		"jobs": []object{{"stages": []object{{"tasks": 3, "duration": 1}}}},
	}})
	assert.Equal(t, "slots", made.Env)
	assert.EqualValues(t, 6, made.Machines)

	c.call("reset")
	state := c.call("state").States[0].(object)
	busy := object{"id": 2_000_000_000, "stages": []object{
		{"tasks": 0},                 // a stage that was skipped
		{"tasks": 4, "unstarted": 4}, // with no estimate
	}}
	betweenStages := object{"id": 3, "stages": []object{{"tasks": 2, "estimate": 1}}}
	states := []object{{"facts": state["facts"], "jobs": []object{betweenStages, busy}}, {"facts": state["facts"], "jobs": []object{betweenStages}}}
	choices := c.call("act", object{"policy": "least-work", "states": states}).Choices
	assert.Equal(t, []int{2_000_000_000, 1}, choices[0][:2])
	assert.Nil(t, choices[1], "with nothing to start, it holds")
}
