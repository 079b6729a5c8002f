package envops

import (
	"errors"
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/server/internal/record"
	"github.com/dagym/dagym/server/internal/wire"
)

// mostInCache is about how many environments stay in the cores' caches from one step to the next.
const mostInCache = 32

type stepRequest struct {
	wire.Request
	Envs    wire.Indices `json:"envs"`
	Actions positions    `json:"actions" want:"a list of [candidate, option] pairs of whole numbers, or a bin of them as int64"`
	Choices choices      `json:"choices"`
}

// Step takes an action in each environment, and runs it to its next decision.
func (set *Set) Step(r *stepRequest) error {
	slots, err := set.plan(r)
	if err != nil {
		return err
	}
	err = set.stepPace.share(set.ctx, set.workers, len(slots), func(i int) error {
		if len(set.slots) > mostInCache {
			slots[i].env.Prefetch()
		}
		return set.advance(slots[i])
	})
	if err != nil {
		return err
	}
	set.writeStep(slots)
	return nil
}

// plan checks every action before any is taken, so that an error changes nothing.
func (set *Set) plan(r *stepRequest) ([]*slot, error) {
	slots, err := set.pickBegun(r.Envs)
	switch {
	case err != nil:
	case r.Choices == nil:
		err = oneEach("actions", len(r.Actions), slots)
	case r.Actions == nil:
		err = oneEach("choices", len(r.Choices), slots)
	default:
		err = errors.New("give either actions or choices, not both")
	}
	for i := 0; i < len(slots) && err == nil; i++ {
		s := slots[i]
		switch s.chosen, s.repaired = nil, false; {
		case s.ended && set.autoreset == resetOff:
			err = wire.NoEpisode.Errorf("the episode of environment %d is over: reset it first", s.index)
		case r.Choices != nil:
			s.chosen = new(env.Action)
			*s.chosen, err = r.Choices.action(i, s)
		default:
			err = set.planPosition(s, r.Actions[i])
		}
	}
	return slots, err
}

// planPosition sets the position that the slot is to take, or says which rule it breaks.
func (set *Set) planPosition(s *slot, wanted position) error {
	switch s.planned = wanted; {
	// The graph is asked before the simulator, whose memory is in the cache of another core.
	case s.ended || s.graph.allows(wanted) || s.env.Over():
		return nil
	case set.repair:
		s.planned, s.repaired = s.graph.nearestLegal(wanted, set.made.Entry.Model.Ordered), true
		return nil
	}
	if _, err := s.menu.action(wanted); err != nil {
		return wire.IllegalAction.Errorf("environment %d: %w", s.index, err)
	}
	return nil
}

func (s *slot) plannedAction() (env.Action, error) {
	switch {
	case s.ended || s.env.Over():
		return env.Action{Hold: true}, nil
	case s.chosen != nil:
		return *s.chosen, nil
	}
	return s.menu.action(s.planned)
}

// advance takes the planned action, or the reset that is due in its place.
func (set *Set) advance(s *slot) error {
	s.outcome, s.scores, s.restarted = env.Step{}, nil, false
	if s.ended {
		s.restart(set.trace)
		return set.observe(s, &s.graph)
	}
	action, err := s.plannedAction()
	if err == nil {
		s.outcome, err = s.step(action)
	}
	if err != nil {
		return wire.InternalFault.Fatalf("environment %d refused one of its own candidates: %w", s.index, err)
	}
	s.steps++
	if s.steps >= set.maxEpisodeSteps && !s.ended {
		s.ended, s.outcome.Truncated = true, true
	}
	if s.ended {
		s.scores = record.NewScores(s.seed, s.env.Setup(), record.KnownResult(s.env))
		s.scores.Truncated = s.outcome.Truncated
	}
	if s.ended && set.autoreset == resetSameStep {
		if err := set.observe(s, &s.final); err != nil {
			return err
		}
		// The lists are the environment's own, and it is about to be reset.
		s.outcome.Finished, s.outcome.FinishTimes = slices.Clone(s.outcome.Finished), slices.Clone(s.outcome.FinishTimes)
		s.restart(set.trace)
	}
	return set.observe(s, &s.graph)
}
