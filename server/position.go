package server

import (
	"errors"

	"github.com/dagym/dagym/env"
)

// position is an action on the wire: places in the lists of candidates and of options.
type position struct{ candidate, option int }

const holdCandidate, defaultOption = -1, -1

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
