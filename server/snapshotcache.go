package server

import "slices"

const (
	maxKeptStates = 64
	maxKeptBytes  = 64 << 20
)

// snapshotCache keeps the states of recent snapshots, the latest last, so that a search
// need not replay them.
type snapshotCache struct {
	ledger *ledger
	states []*keptState
	claim  claim
}

type keptState struct {
	episode
	checksum digest
	size     int
}

func (c *snapshotCache) find(checksum digest) *keptState {
	at := slices.IndexFunc(c.states, func(s *keptState) bool { return s.checksum == checksum })
	if at < 0 {
		return nil
	}
	found := c.states[at]
	c.states = append(slices.Delete(c.states, at, at+1), found)
	return found
}

// keep copies a state, however large, unless the server's budget has no room for it.
func (c *snapshotCache) keep(checksum digest, e *episode) {
	if c.find(checksum) != nil {
		return
	}
	size := e.bytes()
	total, dropped := c.claim.bytes+size, 0
	for dropped < len(c.states) && (len(c.states)-dropped >= maxKeptStates || total > maxKeptBytes) {
		total -= c.states[dropped].size
		dropped++
	}
	if c.ledger.resize(&c.claim, total) == nil {
		kept := &keptState{e.clone(), checksum, size}
		// A limit on an environment's steps is no part of its episode.
		kept.ended = e.ended && e.env.Over()
		c.states = append(slices.Delete(c.states, 0, dropped), kept)
	}
}

func (c *snapshotCache) clear() {
	c.states = nil
	c.ledger.release(&c.claim)
}
