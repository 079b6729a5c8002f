package server

import (
	"errors"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/server/internal/wire"
)

func (c *connection) reset(r *request) error {
	set := c.set
	slots, err := set.pick(r.envs)
	switch {
	case err != nil:
		return err
	case r.seed != nil && r.seeds != nil:
		return errors.New("give either seed or seeds, not both")
	case r.seeds != nil && len(r.seeds) != len(slots):
		return oneEach("seeds", len(r.seeds), slots)
	}
	err = set.resetPace.share(set.workers, len(slots), func(i int) error {
		s := slots[i]
		if r.seed != nil {
			s.origin, s.played = uint64(*r.seed)+uint64(s.index), 0
		} else if r.seeds != nil && r.seeds[i] != nil {
			s.origin, s.played = uint64(*r.seeds[i]), 0
		}
		set.restart(s)
		return set.observe(s, &s.graph)
	})
	if err == nil {
		set.writeStart(c.reply, slots)
	}
	return err
}

// writeStart writes the reply to reset and restore.
func (set *envSet) writeStart(w *wire.Writer, slots []*slot) {
	w.Map(3)
	set.writePresent(w, slots)
	writeEach(w, "seeds", slots, func(s *slot) { w.Uint(s.seed) })
}

// writePresent writes the keys observation and time.
func (set *envSet) writePresent(w *wire.Writer, slots []*slot) {
	set.graphs = set.graphs[:0]
	for _, s := range slots {
		set.graphs = append(set.graphs, &s.graph)
	}
	w.String("observation")
	set.writeGraphs(w, set.graphs)
	writeEach(w, "time", slots, func(s *slot) { w.Float(s.env.View().Now().Seconds()) })
}

func writeEach(w *wire.Writer, key string, slots []*slot, write func(s *slot)) {
	w.String(key)
	w.List(len(slots))
	for _, s := range slots {
		write(s)
	}
}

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

// plan sets the action that the slot is to take.
func (set *envSet) plan(s *slot, wanted position) (err error) {
	s.action, s.repaired = env.Action{Hold: true}, false
	view := s.env.View()
	switch {
	case s.ended && set.autoreset == resetOff:
		return noEpisode.errorf("the episode of environment %d is over: reset it first", s.index)
	case view.Over():
		return nil
	}
	if set.repair {
		legal := nearestLegal(view, wanted)
		wanted, s.repaired = legal, legal != wanted
	}
	if s.action, err = actionAt(view, wanted); err != nil {
		return illegalAction.errorf("environment %d: %w", s.index, err)
	}
	return nil
}

func actionAt(view *env.View, p position) (env.Action, error) {
	if p.candidate == holdCandidate {
		if !view.CanHold() {
			return env.Action{}, errors.New("holding is not allowed at this decision")
		}
		return env.Action{Hold: true}, nil
	}
	if candidates := view.Candidates(); p.option == defaultOption && p.candidate >= 0 && p.candidate < len(candidates) {
		p.option = candidates[p.candidate].Default
	}
	return view.Choose(p.candidate, p.option)
}

// nearestLegal returns a legal position, which is the one given if that is legal.
func nearestLegal(view *env.View, p position) position {
	candidates := view.Candidates()
	switch {
	case p.candidate == holdCandidate && view.CanHold():
	case p.candidate < 0 || p.candidate >= len(candidates):
		p = position{0, defaultOption}
	case p.option >= defaultOption && p.option < candidates[p.candidate].Options:
	case view.Model().Ordered:
		p.option = min(max(p.option, 0), candidates[p.candidate].Options-1)
	default:
		p.option = defaultOption
	}
	return p
}

// advance takes the planned action, or the reset that is due in its place.
func (set *envSet) advance(s *slot) (err error) {
	s.outcome, s.scores = env.Step{}, nil
	if s.ended {
		set.restart(s)
		return set.observe(s, &s.graph)
	}
	if s.outcome, err = s.step(s.action); err != nil {
		return internalFault.fatalf("environment %d refused one of its own candidates: %w", s.index, err)
	}
	if s.ended {
		s.scores = newScores(s.seed, s.env)
	}
	if s.ended && set.autoreset == resetSameStep {
		if err := set.observe(s, &s.final); err != nil {
			return err
		}
		set.restart(s)
	}
	return set.observe(s, &s.graph)
}

func (set *envSet) writeStep(w *wire.Writer, slots []*slot) {
	var ends []*scores
	var finals []*graph
	for _, s := range slots {
		if s.scores != nil {
			ends, finals = append(ends, s.scores), append(finals, &s.final)
		}
	}
	const usualKeys = 8
	switch {
	case ends == nil:
		w.Map(usualKeys)
	case set.autoreset == resetSameStep:
		w.Map(usualKeys + 2)
		w.String("final_observation")
		set.writeGraphs(w, finals)
	default:
		w.Map(usualKeys + 1)
	}
	if ends != nil {
		w.String("scores")
		w.Value(ends)
	}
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
}
