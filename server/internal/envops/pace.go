package envops

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/dagym/dagym/internal/numeric/parallel"
)

// pace shares out one kind of work, and remembers how long a piece of it took last time.
type pace struct {
	each      time.Duration
	stretches []stretch
}

// stretch is one worker's part of the pieces. It has a cache line to itself, so that workers do not
// slow each other.
type stretch struct {
	taken atomic.Int64
	// core is that of the worker which last claimed it.
	core    atomic.Int32
	claimed atomic.Bool
	_       [48]byte
}

// claim returns the stretch that the caller's core had last time, or else any that is free.
func claim(stretches []stretch) int {
	core := thisCore()
	for _, anyWillDo := range [...]bool{false, true} {
		for i := range stretches {
			if s := &stretches[i]; (anyWillDo || s.core.Load() == core) && s.claimed.CompareAndSwap(false, true) {
				s.core.Store(core)
				return i
			}
		}
	}
	return 0
}

// worthAWorker is about ten times the cost of waking another core.
const worthAWorker = 100 * time.Microsecond

// share does n pieces of work, on as many workers as their pace makes worth while. Each core
// begins with the same stretch of the pieces at every request, whose memory is then still in its
// cache, and helps with the others' when it has done.
func (p *pace) share(ctx context.Context, most, n int, do func(i int) error) error {
	switch n {
	case 0:
		return nil
	case 1:
		return do(0)
	}
	workers := min(most, n)
	if p.each > 0 {
		workers = max(1, min(workers, int(p.each*time.Duration(n)/worthAWorker)))
	}
	if len(p.stretches) != workers {
		p.stretches = make([]stretch, workers)
	}
	for i := range p.stretches {
		p.stretches[i].taken.Store(0)
		p.stretches[i].claimed.Store(false)
	}
	start := time.Now()
	err := parallel.For(workers, workers, func(_, _ int) error {
		own := claim(p.stretches)
		for turn := range workers {
			at := (own + turn) % workers
			first, end := at*n/workers, (at+1)*n/workers
			for {
				i := first + int(p.stretches[at].taken.Add(1)) - 1
				if i >= end {
					break
				}
				if err := cmp.Or(do(i), ctx.Err()); err != nil {
					return err
				}
			}
		}
		return nil
	})
	p.each = max(1, time.Since(start)*time.Duration(workers)/time.Duration(n))
	return err
}
