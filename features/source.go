package features

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
)

// source says which columns are taken from the shared ones, from a simulator or from its hints, for each kind of row.
type source [kinds]part

// part picks from rows of the given width.
type part struct {
	width  int
	picks  []pick
	unread uint64
	// inPlace says that the columns are taken from the first on, and stay neighbours.
	inPlace bool
}

const allUnread = ^uint64(0)

type pick struct{ from, to int }

func newSource(columns env.Columns) (s source) {
	for kind, list := range byKind(&columns) {
		s[kind] = part{width: len(*list), unread: allUnread, inPlace: true}
	}
	return s
}

func (p *part) add(from, to int) {
	p.picks = append(p.picks, pick{from, to})
	p.unread &^= 1 << uint(from)
	p.inPlace = p.inPlace && from == len(p.picks)-1 && to == p.picks[0].to+from
}

func (p *part) wanted() bool { return len(p.picks) > 0 }

// direct reports whether the source can write straight into an observation's rows.
func (p *part) direct() bool { return p.inPlace && len(p.picks) == p.width && p.wanted() }

// table is rows of an observation, which are zero where a source has yet to write.
type table struct {
	data        []float32
	rows, width int
}

func (t *table) clear(data *[]float32, rows int) {
	if t.rows = rows; t.width > 0 {
		*data = simkit.Zeroed(*data, rows*t.width)
		t.data = *data
	} else {
		*data = (*data)[:0]
	}
}

// open returns where the source writes the given rows. close brings them there.
func (p *part) open(t table, scratch *[]float32) env.Table {
	if p.direct() {
		return env.Table{Data: t.data, Stride: t.width, Offset: p.picks[0].to, Width: p.width}
	}
	*scratch = simkit.Zeroed(*scratch, t.rows*p.width)
	return env.Table{Data: *scratch, Stride: p.width, Width: p.width, Unread: p.unread}
}

func (p *part) close(t table, scratch []float32) {
	if p.direct() {
		return
	}
	for row := 0; row < t.rows && p.wanted(); row++ {
		to, from := t.data[row*t.width:], scratch[row*p.width:]
		for _, c := range p.picks {
			to[c.to] = from[c.from]
		}
	}
}

// writer asks one source for its columns.
type writer struct {
	*source
	env.Hinter
	rows    env.Rows
	scratch [kinds][]float32
	// jobsOnly lists the wanted jobs without stages.
	jobsOnly []env.JobRows
}

// write fills the source's columns of the wanted rows.
func (w *writer) write(view *env.View, wanted []env.JobRows, tables [kinds]table) {
	s, r := w.source, &w.rows
	if !s[edgeKind].wanted() {
		tables[edgeKind].rows = 0
		if !s[stageKind].wanted() {
			w.jobsOnly = w.jobsOnly[:0]
			for i := range wanted {
				w.jobsOnly = append(w.jobsOnly, env.JobRows{Job: wanted[i].Job})
			}
			wanted, tables[stageKind].rows = w.jobsOnly, 0
		}
	}
	r.Wanted = wanted
	r.Stages = s[stageKind].open(tables[stageKind], &w.scratch[stageKind])
	r.Jobs = s[jobKind].open(tables[jobKind], &w.scratch[jobKind])
	r.Edges = s[edgeKind].open(tables[edgeKind], &w.scratch[edgeKind])
	global := s[globalKind].open(tables[globalKind], &w.scratch[globalKind])
	r.Global, r.UnreadGlobal = global.Row(0), global.Unread
	w.Features(view, r)
	for kind := range s {
		s[kind].close(tables[kind], w.scratch[kind])
	}
}

// idle reports whether the source gives nothing but, perhaps, columns of options.
func (s *source) idle() bool {
	return !s[stageKind].wanted() && !s[jobKind].wanted() && !s[globalKind].wanted() && !s[edgeKind].wanted()
}

// selective is the simulator of a Selective model.
type selective struct{}

func (selective) Features(view *env.View, rows *env.Rows) { view.OwnFeatures(rows) }

func (selective) OptionFeatures(view *env.View, c env.Candidate, ids []int32, rows env.Table) {
	view.OptionFeatures(c, ids, rows)
}

// wholesale is a simulator that can only write all its rows, from which the wanted ones are copied.
type wholesale struct {
	selective
	d   *decision
	all env.Rows
}

func (s *wholesale) Features(view *env.View, rows *env.Rows) {
	all := &s.all
	var stages, edges int
	all.Wanted, stages, edges = s.d.wholeJobs(all.Wanted[:0], view.Jobs())
	like := func(t env.Table, data []float32, count int) env.Table {
		return env.Table{Data: simkit.Zeroed(data, count*t.Width), Stride: t.Width, Width: t.Width, Unread: t.Unread}
	}
	all.Stages, all.Jobs = like(rows.Stages, all.Stages.Data, stages), like(rows.Jobs, all.Jobs.Data, len(all.Wanted))
	all.Edges, all.Global, all.UnreadGlobal = like(rows.Edges, all.Edges.Data, edges), rows.Global, rows.UnreadGlobal
	view.OwnFeatures(all)

	at := 0
	for row, to := range rows.Wanted {
		for all.Wanted[at].Job != to.Job {
			at++
		}
		copy(rows.Jobs.Row(row), all.Jobs.Row(at))
		from, k := all.Wanted[at], 0
		for i, stage := range to.Stages {
			for from.Stages[k] != stage {
				k++
			}
			copy(rows.Stages.Row(to.First+i), all.Stages.Row(from.First+k))
		}
		// Edges are wanted only with whole jobs.
		for edge := 0; rows.Edges.WantsAny() && edge < s.d.outline(to.Job).edges; edge++ {
			copy(rows.Edges.Row(to.FirstEdge+edge), all.Edges.Row(from.FirstEdge+edge))
		}
	}
}
