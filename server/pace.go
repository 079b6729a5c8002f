package server

import (
	"time"

	"github.com/dagym/dagym/internal/numeric/parallel"
)

// pace remembers how long one piece of some kind of work took last time.
type pace struct{ each time.Duration }

// worthAWorker is about ten times the cost of waking another core.
const worthAWorker = 100 * time.Microsecond

// share does n pieces of work, on as many workers as their pace makes worth while.
func (p *pace) share(most, n int, do func(i int) error) error {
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
	start := time.Now()
	err := parallel.For(workers, n, func(_, i int) error { return do(i) })
	p.each = max(1, time.Since(start)*time.Duration(workers)/time.Duration(n))
	return err
}
