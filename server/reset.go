package server

import (
	"errors"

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
	changes := r.change != nil || r.each != nil
	if changes {
		defer set.closeUnused()
		sources, err := set.openChanges(slots, r.change, r.each)
		if err != nil {
			return err
		}
		if err := set.assign(slots, sources); err != nil {
			return err
		}
	}
	err = set.resetPace.share(set.workers, len(slots), func(i int) error {
		s := slots[i]
		if r.seed != nil {
			s.origin, s.played = uint64(*r.seed)+uint64(s.index), 0
		} else if r.seeds != nil && r.seeds[i] != nil {
			s.origin, s.played = uint64(*r.seeds[i]), 0
		}
		s.restart(set.trace)
		return set.observe(s, &s.graph)
	})
	if err != nil {
		return err
	}
	changed := changes && len(slots) > 0
	c.reply.Map(presentKeys + startsKeys + count(changed))
	set.writePresent(c.reply, slots)
	writeStarts(c.reply, slots)
	if changed {
		c.reply.String("made")
		c.reply.Value(set.describe(slots[0].next))
	}
	return nil
}

// These are how many keys the functions of the same names write.
const (
	startsKeys  = 3
	presentKeys = 2
)

// writeStarts writes what tells one episode from another, and nil for a slot that has not restarted.
func writeStarts(w *wire.Writer, slots []*slot) {
	writeIfRestarted := func(key string, value func(s *slot) any) {
		writeEach(w, key, slots, func(s *slot) {
			if s.restarted {
				w.Value(value(s))
			} else {
				w.Value(nil)
			}
		})
	}
	writeIfRestarted("seeds", func(s *slot) any { return s.seed })
	writeIfRestarted("machines", func(s *slot) any { return s.env.Setup().Size() })
	writeIfRestarted("load", func(s *slot) any { return s.env.Setup().Load() })
}

// presentGraphs lists the slots' graphs. The list is valid until the next call.
func (set *envSet) presentGraphs(slots []*slot) []*graph {
	set.graphs = set.graphs[:0]
	for _, s := range slots {
		set.graphs = append(set.graphs, &s.graph)
	}
	return set.graphs
}

// writePresent writes the keys observation and time.
func (set *envSet) writePresent(w *wire.Writer, slots []*slot) {
	w.String("observation")
	set.writeGraphs(w, set.presentGraphs(slots))
	writeEach(w, "time", slots, func(s *slot) { w.Float(s.graph.time) })
}

func writeEach(w *wire.Writer, key string, slots []*slot, write func(s *slot)) {
	w.String(key)
	w.List(len(slots))
	for _, s := range slots {
		write(s)
	}
}
