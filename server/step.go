package server

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/server/internal/wire"
)

func (c *connection) step(r *request) error {
	set := c.set
	slots, err := set.pickBegun(r.envs)
	if err != nil {
		return err
	}
	if err := oneEach("actions", len(r.actions), slots); err != nil {
		return err
	}
	// Every action is checked before any is taken, so that an error changes nothing.
	for i, s := range slots {
		if err := set.plan(s, r.actions[i]); err != nil {
			return err
		}
	}
	if err := set.stepPace.share(set.workers, len(slots), func(i int) error { return set.advance(slots[i]) }); err != nil {
		return err
	}
	set.writeStep(c.reply, slots)
	return nil
}

// plan sets the position that the slot is to take, or says which rule it breaks.
func (set *envSet) plan(s *slot, wanted position) error {
	s.planned, s.repaired = wanted, false
	switch {
	case s.ended && set.autoreset == resetOff:
		return noEpisode.errorf("the episode of environment %d is over: reset it first", s.index)
	// The graph is asked before the simulator, whose memory is in the cache of another core.
	case s.ended || s.graph.allows(wanted) || s.env.Over():
		return nil
	case set.repair:
		s.planned, s.repaired = nearestLegal(s.env.View(), wanted), true
		return nil
	}
	if _, err := actionAt(s.env.View(), wanted); err != nil {
		return illegalAction.errorf("environment %d: %w", s.index, err)
	}
	return nil
}

// advance takes the planned action, or the reset that is due in its place.
func (set *envSet) advance(s *slot) (err error) {
	s.outcome, s.scores, s.restarted = env.Step{}, nil, false
	if s.ended {
		s.restart(set.trace)
		return set.observe(s, &s.graph)
	}
	action := env.Action{Hold: true}
	if !s.env.Over() {
		action, err = actionAt(s.env.View(), s.planned)
	}
	if err == nil {
		s.outcome, err = s.step(action)
	}
	if err != nil {
		return internalFault.fatalf("environment %d refused one of its own candidates: %w", s.index, err)
	}
	s.steps++
	if s.steps >= set.maxEpisodeSteps && !s.ended {
		s.ended, s.outcome.Truncated = true, true
	}
	if s.ended {
		s.scores = newScores(s.seed, s.env.Setup(), knownResult(s.env))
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

func (set *envSet) writeStep(w *wire.Writer, slots []*slot) {
	var ends []*scores
	var finals []*graph
	restarts := 0
	for _, s := range slots {
		if s.scores != nil {
			ends, finals = append(ends, s.scores), append(finals, &s.final)
		}
		if s.restarted {
			restarts++
		}
	}
	withFinals := ends != nil && set.autoreset == resetSameStep
	more := count(ends != nil) + count(withFinals) + startsKeys*count(restarts > 0)
	if set.flat {
		w.Map(flatKeys + more)
		set.writeFlat(w, slots)
	} else {
		w.Map(outcomeKeys + more)
		set.writeOutcomes(w, slots)
	}
	if ends != nil {
		w.String("scores")
		w.Value(ends)
	}
	if withFinals {
		w.String("final_observation")
		set.writeGraphs(w, finals)
	}
	if restarts > 0 {
		writeStarts(w, slots)
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// outcomeKeys is how many keys writeOutcomes writes.
const outcomeKeys = 9

func (set *envSet) writeOutcomes(w *wire.Writer, slots []*slot) {
	set.writePresent(w, slots)
	writeEach(w, "reward", slots, func(s *slot) { w.Float(s.outcome.Reward) })
	writeEach(w, "elapsed", slots, func(s *slot) { w.Float(s.outcome.Elapsed.Seconds()) })
	writeEach(w, "terminated", slots, func(s *slot) { w.Bool(s.outcome.Terminated) })
	writeEach(w, "truncated", slots, func(s *slot) { w.Bool(s.outcome.Truncated) })
	writeEach(w, "repaired", slots, func(s *slot) { w.Bool(s.repaired) })
	writeEach(w, "finished", slots, func(s *slot) {
		w.List(len(s.outcome.Finished))
		for _, id := range s.outcome.Finished {
			w.Int(id)
		}
	})
	writeEach(w, "finish_times", slots, func(s *slot) {
		w.List(len(s.outcome.FinishTimes))
		for _, at := range s.outcome.FinishTimes {
			w.Float(at.Seconds())
		}
	})
}
