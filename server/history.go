package server

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/dagym/dagym/env"
)

// history lists all that was done to an episode since its reset, as varints. Replaying it
// gives the same state in any model.
type history []byte

// An entry's first number is one of these marks, or firstJobMark plus a job's id.
const (
	holdMark = 0
	// futureMark stands in snapshots of version 1, whose reseeding left the present jobs alone.
	futureMark   = 1
	firstJobMark = 2
	reseedMark   = math.MaxInt32
)

// event is one entry: an action, or else a way to redraw the episode from a seed.
type event struct {
	action env.Action
	redraw func(e *env.Env, seed uint64)
	seed   uint64
}

func (h history) with(numbers ...uint64) history {
	for _, number := range numbers {
		h = binary.AppendUvarint(h, number)
	}
	return h
}

func (h history) withAction(a env.Action) history {
	if a.Hold {
		return h.with(holdMark)
	}
	return h.with(uint64(a.Job+firstJobMark), uint64(a.Stage), uint64(uint32(a.Option)))
}

// next takes the first entry off the history.
func (h *history) next() (event, error) {
	var err error
	number := func(most uint64) uint64 {
		value, size := binary.Uvarint(*h)
		if size <= 0 || value > most {
			err = errors.New("the list of actions is damaged")
			return 0
		}
		*h = (*h)[size:]
		return value
	}
	var e event
	switch mark := number(math.MaxInt32); mark {
	case holdMark:
		e.action.Hold = true
	case reseedMark:
		e.redraw, e.seed = (*env.Env).Reseed, number(math.MaxUint64)
	case futureMark:
		e.redraw, e.seed = (*env.Env).Rekey, number(math.MaxUint64)
	default:
		e.action = env.Action{
			Job: int(mark - firstJobMark), Stage: int(number(math.MaxInt32)), Option: int(int32(number(math.MaxUint32))),
		}
	}
	return e, err
}
