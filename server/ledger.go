package server

import "sync"

// claim is what something counts against the limits of the whole server.
type claim struct {
	envs int
	// size counts the jobs and machines of environments.
	size  int
	bytes int
}

func (c claim) plus(other claim) claim {
	return claim{c.envs + other.envs, c.size + other.size, c.bytes + other.bytes}
}

func (c claim) minus(other claim) claim {
	return claim{c.envs - other.envs, c.size - other.size, c.bytes - other.bytes}
}

// ledger adds up the claims of all connections. Memory is claimed before it is allocated.
type ledger struct {
	sync.Mutex
	limits limits
	held   claim
}

// exchange replaces the claim that its owner holds by the one wanted, or changes nothing.
func (l *ledger) exchange(owned *claim, wanted claim) error {
	l.Lock()
	defer l.Unlock()
	others := l.held.minus(*owned)
	switch total := others.plus(wanted); {
	case total.envs > l.limits.Envs:
		return overLimit.errorf("%d environments, with %d on other connections, pass the server's limit of %d",
			wanted.envs, others.envs, l.limits.Envs)
	case total.size > l.limits.Size:
		return overLimit.errorf("these environments count %d jobs and machines, and other connections %d; "+
			"the server's limit on size is %d", wanted.size, others.size, l.limits.Size)
	case total.bytes > l.limits.MemoryBytes:
		return overLimit.errorf("this needs about %d MB of memory, and %d MB of the server's budget of %d MB are free "+
			"(see envserver --max-memory-bytes)", 1+wanted.bytes>>20, (l.limits.MemoryBytes-others.bytes)>>20, l.limits.MemoryBytes>>20)
	}
	l.held, *owned = others.plus(wanted), wanted
	return nil
}

// resize changes the bytes of a claim.
func (l *ledger) resize(owned *claim, bytes int) error {
	return l.exchange(owned, claim{owned.envs, owned.size, bytes})
}

// release gives a claim up, which cannot pass a limit.
func (l *ledger) release(owned *claim) { _ = l.exchange(owned, claim{}) }

// hand moves the claim of one owner to another, who holds none.
func hand(from, to *claim) { *to, *from = *from, claim{} }
