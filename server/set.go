package server

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/numeric/parallel"
)

// autoreset says what follows an episode's last step.
type autoreset string

const (
	resetOff      autoreset = "off"
	resetNextStep autoreset = "next_step"
	resetSameStep autoreset = "same_step"
)

// envSet is the environments of one connection, which share a setup.
type envSet struct {
	spec     catalog.Spec
	entry    catalog.Entry
	setup    *env.Setup
	settings map[string]string // as snapshots compare them
	columns  env.Columns
	seed     uint64
	claim    claim
	workers  int

	autoreset                          autoreset
	repair, withOptions, packed, trace bool

	slots []*slot
	// picked and graphs are reused from request to request, and round numbers the requests.
	picked []*slot
	graphs []*graph
	round  int
	// observedBytes adds up the graphs of the present request.
	observedBytes atomic.Int64

	stepPace, resetPace, actPace pace

	policies    map[string]*policy
	fingerprint *digest // nil until a snapshot needs it
	recent      snapshotCache
}

func (set *envSet) populate(n int) {
	set.slots = make([]*slot, n)
	for i := range set.slots {
		set.slots[i] = &slot{index: i, origin: set.seed + uint64(i)}
	}
}

func (set *envSet) newEnv() *env.Env {
	e := env.New(set.setup)
	e.Trace(set.trace)
	return e
}

func (set *envSet) newObserver() *features.Observer {
	return features.NewObserver(set.setup.Model(), set.setup.TimeScale())
}

// pick returns the slots that a request names, or all of them. The list is valid until the next pick.
func (set *envSet) pick(indices []int) ([]*slot, error) {
	set.observedBytes.Store(0)
	if indices == nil {
		return set.slots, nil
	}
	set.picked, set.round = set.picked[:0], set.round+1
	for _, index := range indices {
		if index < 0 || index >= len(set.slots) {
			return nil, fmt.Errorf("environment %d does not exist: there are %d", index, len(set.slots))
		}
		s := set.slots[index]
		if s.pickedIn == set.round {
			return nil, fmt.Errorf("envs lists environment %d twice", index)
		}
		s.pickedIn, set.picked = set.round, append(set.picked, s)
	}
	return set.picked, nil
}

// pickBegun is pick for ops that need an episode, whether or not it has ended.
func (set *envSet) pickBegun(indices []int) ([]*slot, error) {
	slots, err := set.pick(indices)
	for _, s := range slots {
		if s.env == nil {
			return nil, noEpisode.errorf("environment %d has no episode: reset it first", s.index)
		}
	}
	return slots, err
}

func oneEach(key string, given int, slots []*slot) error {
	if given != len(slots) {
		return fmt.Errorf("%s has %d entries for %d environments", key, given, len(slots))
	}
	return nil
}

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
	err := parallel.For(workers, n, func(_, i int) (err error) {
		defer contain(&err)
		return do(i)
	})
	p.each = max(1, time.Since(start)*time.Duration(workers)/time.Duration(n))
	return err
}
