package server

import (
	"cmp"
	"fmt"
)

func (c *connection) snapshot(r *request) error {
	set := c.set
	slots, err := set.pickBegun(r.envs)
	if err != nil {
		return err
	}
	return c.answerEach("snapshots", slots, func(s *slot) (any, error) {
		data, checksum := s.save().encode()
		set.recent.keep(checksum, &s.episode)
		return data, nil
	})
}

func (e *episode) save() saved {
	return saved{fingerprint: e.identity.fingerprint(e.env.Setup()), seed: e.seed, settings: e.identity.text, log: e.log}
}

func (c *connection) restore(r *request) error {
	set := c.set
	slots, err := set.pick(r.envs)
	switch {
	case err != nil:
		return err
	case len(r.snapshots) != 1 && len(r.snapshots) != len(slots):
		return oneEach("snapshots", len(r.snapshots), slots)
	case r.seeds != nil && len(r.seeds) != len(slots):
		return oneEach("seeds", len(r.seeds), slots)
	}
	// All are read before any environment changes.
	episodes := make([]*episode, len(r.snapshots))
	for i, data := range r.snapshots {
		if episodes[i], err = c.revive(data); err != nil {
			return badSnapshot.errorf("snapshot %d %w", i, err)
		}
	}
	for i, s := range slots {
		s.replace(episodes[i%len(episodes)].clone())
		if r.seeds != nil && r.seeds[i] != nil {
			s.reseed(uint64(*r.seeds[i]))
		}
		if err := set.observe(s, &s.graph); err != nil {
			return err
		}
	}
	c.reply.Map(presentKeys + startsKeys)
	set.writePresent(c.reply, slots)
	writeStarts(c.reply, slots)
	return nil
}

// revive returns an episode in a snapshot's state. It may be the cache's own, so copy it to play on.
func (c *connection) revive(data []byte) (*episode, error) {
	set := c.set
	snapshot, err := decodeSnapshot(data)
	if err != nil {
		return nil, err
	}
	if kept := set.recent.find(snapshot.checksum); kept != nil {
		return &kept.episode, nil
	}
	src, err := set.sourceOf(snapshot)
	if err != nil {
		return nil, err
	}
	ctx, done := c.whileClientStays()
	defer done()
	revived := &episode{}
	revived.begin(src, snapshot.seed, set.trace)
	if err := revived.replay(ctx, snapshot.log); err != nil {
		return nil, fmt.Errorf("cannot be replayed: %w", err)
	}
	set.recent.keep(snapshot.checksum, revived)
	return revived, nil
}

// sourceOf finds the source whose episode a snapshot is of. Failing that, it says how the first differs.
func (set *envSet) sourceOf(snapshot saved) (*source, error) {
	var mismatch error
	for _, src := range set.sources {
		setup, index := src.mixture.Draw(snapshot.seed)
		err := src.identities[index].check(setup, snapshot)
		if err == nil {
			return src, nil
		}
		mismatch = cmp.Or(mismatch, err)
	}
	return nil, mismatch
}
