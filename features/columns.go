package features

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/file/text"
)

// The kinds of row.
const (
	stageKind = iota
	jobKind
	globalKind
	optionKind
	edgeKind
	kinds
)

var kindNames = [kinds]string{"stage", "job", "global", "option", "edge"}

func byKind(c *env.Columns) [kinds]*[]env.Column {
	return [kinds]*[]env.Column{&c.Stage, &c.Job, &c.Global, &c.Option, &c.Edge}
}

// Columns lists the columns of a model's observations: the shared ones, its own, and its hints.
func Columns(model *env.Model) env.Columns {
	var all env.Columns
	for kind, list := range byKind(&all) {
		own := slices.Clone(*byKind(&model.Columns)[kind])
		if model.Hints != nil {
			for _, hint := range *byKind(&model.Hints.Columns)[kind] {
				hint.Hint, hint.About = true, "hint: "+hint.About
				own = append(own, hint)
			}
		}
		*list = []env.Column{}
		for _, s := range *byKind(&sharedColumns)[kind] {
			// A model's column keeps its name when a later release gives that to a shared one.
			if slices.ContainsFunc(own, func(c env.Column) bool { return c.Name == s.Name }) {
				s.Name = "shared_" + s.Name
			}
			*list = append(*list, s)
		}
		*list = append(*list, own...)
	}
	return all
}

// Named lists columns under the names that Select takes, such as "job.work_left".
func Named(columns env.Columns) (named []env.Column) {
	for kind, list := range byKind(&columns) {
		for _, c := range *list {
			c.Name = kindNames[kind] + "." + c.Name
			named = append(named, c)
		}
	}
	return named
}

func fullNames(columns env.Columns) (names []string) {
	for _, c := range Named(columns) {
		names = append(names, c.Name)
	}
	return names
}

// Selection is some of a model's columns. It never changes, so observers may share it.
type Selection struct {
	model   *env.Model
	columns env.Columns
	// sources are the shared columns, the simulator and, if the model has them, its hints.
	sources []source
}

// Select chooses columns by names such as "job.work_left", or all of them for nil. Only those
// are computed, and the columns of each kind of row stand in the order given.
func Select(model *env.Model, names []string) (*Selection, error) {
	all := Columns(model)
	known := fullNames(all)
	if names == nil {
		names = known
	}
	s := &Selection{model: model, sources: []source{newSource(sharedColumns), newSource(model.Columns)}}
	if model.Hints != nil {
		s.sources = append(s.sources, newSource(model.Hints.Columns))
	}
	for _, list := range byKind(&s.columns) {
		*list = []env.Column{}
	}
	for _, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return nil, fmt.Errorf("env %s has no column %q; the nearest is %s", model.Name, text.Printable(name), Nearest(model, name))
		}
		kind := 0
		for ; at >= len(*byKind(&all)[kind]); kind++ {
			at -= len(*byKind(&all)[kind])
		}
		s.add(kind, at, (*byKind(&all)[kind])[at])
	}
	return s, nil
}

// Nearest returns the model's column that a wrong name most likely means. One of the same name in
// another kind of row comes before one that is spelt alike.
func Nearest(model *env.Model, name string) string {
	known := fullNames(Columns(model))
	bare := name[strings.IndexByte(name, '.')+1:]
	if at := slices.IndexFunc(known, func(k string) bool { return strings.HasSuffix(k, "."+bare) }); at >= 0 {
		return known[at]
	}
	return text.Nearest(name, known)
}

// add takes the column at a position among all those of its kind.
func (s *Selection) add(kind, at int, c env.Column) {
	list := byKind(&s.columns)[kind]
	to := len(*list)
	*list = append(*list, c)
	for i := range s.sources {
		part := &s.sources[i][kind]
		if at < part.width {
			part.add(at, to)
			return
		}
		at -= part.width
	}
}

// Columns lists the chosen columns, which are those of an observation's rows. Do not change them.
func (s *Selection) Columns() env.Columns { return s.columns }

func everything(model *env.Model) *Selection {
	s, _ := Select(model, nil) // only a name can be wrong
	return s
}
