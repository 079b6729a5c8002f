package rigidrules

import (
	"slices"
	"sort"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/rigid"
)

// profile is the number of processors that are expected to be free, as steps in time from now
// on. The last step lasts for ever, and has the whole machine.
type profile struct{ steps []step }

type step struct {
	from env.Time
	free int
}

// reset expects a stage that has run past its estimate to end in the next microsecond.
func (p *profile) reset(now env.Time, free int, releases []rigid.Release) {
	p.steps = append(p.steps[:0], step{now, free})
	for _, release := range releases {
		free += release.Procs
		if at, last := max(now+1, release.At), &p.steps[len(p.steps)-1]; at == last.from {
			last.free = free
		} else {
			p.steps = append(p.steps, step{at, free})
		}
	}
}

// reserve takes processors for a length of time, as early as it can but not before earliest,
// and returns the start.
func (p *profile) reserve(earliest, length env.Time, procs int) env.Time {
	start := earliest
	for i := p.find(earliest); i < len(p.steps) && p.steps[i].from < start+length; i++ {
		if p.steps[i].free < procs {
			start = p.steps[i+1].from
		}
	}
	p.add(start, length, -procs)
	return start
}

// add frees processors for a length of time, or takes them if procs is negative.
func (p *profile) add(start, length env.Time, procs int) {
	first := p.split(start)
	end := p.split(start + length)
	for i := first; i < end; i++ {
		p.steps[i].free += procs
	}
}

// split makes a step begin at a time, and returns its position.
func (p *profile) split(at env.Time) int {
	i := p.find(at)
	if p.steps[i].from == at {
		return i
	}
	p.steps = slices.Insert(p.steps, i+1, step{at, p.steps[i].free})
	return i + 1
}

// find returns the position of the step in which a time lies.
func (p *profile) find(at env.Time) int {
	return sort.Search(len(p.steps), func(i int) bool { return p.steps[i].from > at }) - 1
}
