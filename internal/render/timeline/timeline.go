package timeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
)

// maxSpans bounds memory. A longer episode is shown from its beginning, as far as that goes.
const maxSpans = 1_500_000

// Timeline is one episode under one policy.
type Timeline struct {
	Policy string
	// Machine is what the cluster is made of, and Machines how many it has.
	Machine  string
	Machines int
	// Begin is the first arrival. Cut says that the episode goes on after End.
	Begin, End env.Time
	Cut        bool
	Jobs       []env.Outcome
	Rows       []Row
}

// Row is the bars of one machine, in order of start.
type Row struct {
	Machine int
	Bars    []Bar
}

// Bar is one span, or several of one stage that follow each other with no gap.
type Bar struct {
	Start, End env.Time
	Job, Stage int32
	// Share is the part of the machine that is taken. The bar is drawn from Top to Bottom,
	// which are parts of the row, so that bars which run together do not overlap.
	Share, Top, Bottom float32
	Moving             bool
}

// Play plays the episode of a seed and returns its timeline.
func Play(ctx context.Context, setup *env.Setup, name string, policy agent.Policy, seed uint64) (*Timeline, error) {
	e := env.New(setup)
	e.Trace(true)
	if stoppable, ok := policy.(agent.Stoppable); ok {
		stoppable.StopWith(ctx)
	}
	agent.Begin(e, policy, seed)
	for !e.Over() && len(e.Spans()) < maxSpans {
		_, err := e.Step(policy.Act(e.View()))
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
	}
	return Of(e, name), nil
}

// Of returns the timeline so far of an environment that traces.
func Of(e *env.Env, name string) *Timeline {
	result, setup := e.Result(), e.Setup()
	t := &Timeline{
		Policy: name, Machine: setup.Model().Machine, Machines: setup.Size(),
		End: result.End, Cut: !e.Over(), Jobs: slices.Clone(result.Jobs),
	}
	if len(t.Jobs) > 0 {
		t.Begin = t.Jobs[0].Arrival
	}
	t.Rows = layOut(e.Spans(), t.Machines, t.End)
	return t
}

func layOut(spans []env.Span, machines int, end env.Time) []Row {
	stacks := make([]stack, machines)
	for _, span := range spans {
		if span.End = min(span.End, end); span.End > span.Start {
			stacks[span.Machine].add(span)
		}
	}
	rows := make([]Row, machines)
	for machine, s := range stacks {
		// Gaps between bars, or shares of different resources, can add up to more than the row.
		scale := max(1, s.depth)
		for i := range s.bars {
			s.bars[i].Top /= scale
			s.bars[i].Bottom /= scale
		}
		rows[machine] = Row{machine, s.bars}
	}
	return rows
}

// stack places one machine's bars, each in the first gap that it fits.
type stack struct {
	bars  []Bar
	open  []int // the bars that may still be running, from the top down
	depth float32
}

func (s *stack) add(span env.Span) {
	for _, i := range s.open {
		bar := &s.bars[i]
		if bar.End == span.Start && bar.Job == span.Job && bar.Stage == span.Stage && bar.Moving == span.Moving && bar.Share == span.Share {
			bar.End = span.End
			return
		}
	}
	s.open = slices.DeleteFunc(s.open, func(i int) bool { return s.bars[i].End <= span.Start })
	const thinnest, slack = 0.004, 1e-4
	height, top, place := max(span.Share, thinnest), float32(0), 0
	for ; place < len(s.open) && top+height > s.bars[s.open[place]].Top+slack; place++ {
		top = s.bars[s.open[place]].Bottom
	}
	s.open, s.depth = slices.Insert(s.open, place, len(s.bars)), max(s.depth, top+height)
	s.bars = append(s.bars, Bar{
		Start: span.Start, End: span.End, Job: span.Job, Stage: span.Stage,
		Share: span.Share, Top: top, Bottom: top + height, Moving: span.Moving,
	})
}

// Thin returns a timeline of at most so many machines, evenly spread, which ends early
// if they have more than so many bars.
func (t *Timeline) Thin(machines, bars int) *Timeline {
	thin := *t
	thin.Rows = make([]Row, min(machines, len(t.Rows)))
	var starts []env.Time
	for i := range thin.Rows {
		thin.Rows[i] = t.Rows[i*len(t.Rows)/len(thin.Rows)]
		for _, bar := range thin.Rows[i].Bars {
			starts = append(starts, bar.Start)
		}
	}
	if len(starts) <= bars {
		return &thin
	}
	slices.Sort(starts)
	return thin.until(max(starts[bars], t.Begin+1))
}

func (t *Timeline) until(end env.Time) *Timeline {
	cut := *t
	cut.End, cut.Cut, cut.Rows = end, true, slices.Clone(t.Rows)
	for i, row := range cut.Rows {
		kept, _ := slices.BinarySearchFunc(row.Bars, end, func(bar Bar, end env.Time) int { return cmp.Compare(bar.Start, end) })
		cut.Rows[i].Bars = slices.Clone(row.Bars[:kept])
		for k := range kept {
			cut.Rows[i].Bars[k].End = min(row.Bars[k].End, end)
		}
	}
	return &cut
}

// Align ends the timelines of one episode where the first of them is cut, if any is,
// and returns them with the length of time that they then cover.
func Align(timelines []*Timeline) ([]*Timeline, env.Time) {
	var end env.Time
	for _, t := range timelines {
		end = max(end, t.End)
	}
	for _, t := range timelines {
		if t.Cut {
			end = min(end, t.End)
		}
	}
	aligned := slices.Clone(timelines)
	for i, t := range aligned {
		if t.End > end {
			aligned[i] = t.until(end)
		}
	}
	return aligned, max(1, end-timelines[0].Begin)
}
