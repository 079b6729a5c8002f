package slots

import "math/bits"

const wordBits = 64

// grant lets a stage run up to quota tasks at once. A stage's later grants have greater quotas.
type grant struct {
	stageRef
	// A quota of 0 marks a grant whose stage has no task left to start.
	quota int32
	// previous is the same stage's grant before this one, or none.
	previous int32
}

// grantList holds the standing grants, in the order in which they were made.
type grantList struct {
	all []grant
	// open has a bit for each grant whose stage is ready and runs fewer tasks than its quota.
	open      []uint64
	openCount int
	// firstWord is a word of open before which no bit is set.
	firstWord int
}

func (l *grantList) clear() { *l = grantList{all: l.all[:0], open: l.open[:0]} }

func (l *grantList) copyFrom(from *grantList) {
	*l = grantList{append(l.all[:0], from.all...), append(l.open[:0], from.open...), from.openCount, from.firstWord}
}

// add appends a grant that is full, and returns its position.
func (l *grantList) add(job, stage, quota int32, state *stageState) int32 {
	at := int32(len(l.all))
	l.all = append(l.all, grant{stageRef{job, stage}, quota, state.lastGrant})
	if len(l.all) > len(l.open)*wordBits {
		l.open = append(l.open, 0)
	}
	state.lastGrant = at
	return at
}

func (l *grantList) isOpen(at int32) bool {
	return l.open[uint32(at)/wordBits]>>(uint32(at)%wordBits)&1 != 0
}

func (l *grantList) markOpen(at int32) {
	word := int(uint32(at) / wordBits)
	l.open[word] |= 1 << (uint32(at) % wordBits)
	if l.openCount == 0 || word < l.firstWord {
		l.firstWord = word
	}
	l.openCount++
}

func (l *grantList) markFull(at int32) {
	l.open[uint32(at)/wordBits] &^= 1 << (uint32(at) % wordBits)
	l.openCount--
}

// earliestOpen returns the grant that gets the next free slot, or none.
func (l *grantList) earliestOpen() int32 {
	if l.openCount == 0 {
		return none
	}
	for l.open[l.firstWord] == 0 {
		l.firstWord++
	}
	return int32(l.firstWord*wordBits + bits.TrailingZeros64(l.open[l.firstWord]))
}

// taskEnded opens the grant, if there is one, under whose quota a stage has just fallen.
func (l *grantList) taskEnded(state *stageState, running int) {
	if at := state.lastFull; at != none && int(l.all[at].quota) > running {
		l.markOpen(at)
		state.lastFull = l.all[at].previous
	}
}

// regains reports whether the slot that one of a stage's running tasks frees goes back to it,
// given the earliest open grant.
func (l *grantList) regains(state *stageState, stage stageRef, running int, earliest int32) bool {
	if full := state.lastFull; full != none && int(l.all[full].quota) == running {
		return earliest == none || full < earliest
	}
	return earliest != none && l.all[earliest].stageRef == stage
}

// retire voids the grants of a stage that has no task left to start.
func (l *grantList) retire(state *stageState) {
	for at := state.lastGrant; at != none; at = l.all[at].previous {
		if l.isOpen(at) {
			l.markFull(at)
		}
		l.all[at].quota = 0
	}
	state.lastGrant, state.lastFull = none, none
}

// quota is the greatest that a stage's standing grants allow, or 0.
func (l *grantList) quota(state *stageState) int {
	if state.lastGrant == none {
		return 0
	}
	return int(l.all[state.lastGrant].quota)
}

// lapse ends all grants and the hold.
func (s *simulator) lapse() {
	for _, g := range s.grants.all {
		if g.quota > 0 {
			state := &s.jobs[g.job].stages[g.stage]
			state.lastGrant, state.lastFull = none, none
		}
	}
	s.grants.clear()
	s.held = 0
}
