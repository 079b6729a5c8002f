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

// allows reports whether a position is legal at the decision that the graph shows.
func (g *graph) allows(p position) bool {
	if p.candidate == holdCandidate {
		return g.CanHold
	}
	return p.candidate >= 0 && p.candidate < len(g.OptionCounts) && p.option >= defaultOption && p.option < int(g.OptionCounts[p.candidate])
}

// nearestLegal returns the position that replaces an illegal one.
func nearestLegal(view *env.View, p position) position {
	candidates := view.Candidates()
	switch {
	case p.candidate < 0 || p.candidate >= len(candidates):
		p = position{0, defaultOption}
	case view.Model().Ordered:
		p.option = min(max(p.option, 0), candidates[p.candidate].Options-1)
	default:
		p.option = defaultOption
	}
	return p
}
