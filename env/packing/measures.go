package packing

import "github.com/dagym/dagym/env"

// tally sums up an episode.
type tally struct {
	held vector // thousandths times microseconds
	// The tasks with input, by how near to it they ran.
	local, inRack, crossRack int
	read                     float64 // microseconds
}

func (t *tally) accrue(used *amounts, elapsed env.Time) {
	for r, amount := range used {
		t.held[r] += float64(float64(amount) * float64(elapsed))
	}
}

func (t *tally) count(kind Kind, way route) {
	switch {
	case kind == Any:
	case kind == Local:
		t.local++
	case way.inRack:
		t.inRack++
	default:
		t.crossRack++
	}
	t.read += float64(way.read)
}

// use is the share of each resource that has been held, from time 0 to now.
func (s *simulator) use() vector {
	use := over(&s.tally.held, &s.total)
	for r := range use {
		use[r] = min(1, use[r]/perUnit/float64(max(1, s.core.Now())))
	}
	return use
}

// Utilization is that of the busiest resource.
func (s *simulator) Utilization() float64 { return greatest(s.use()) }

func measures() []env.Column {
	return append(perResource("_use", "share of the cluster's total that is held, averaged over time"), []env.Column{
		{Name: "local_share", Unit: env.Ratio, About: "share of the tasks with input that ran on a host with all of it"},
		{Name: "in_rack_share", Unit: env.Ratio, About: "share of them that read it within the rack"},
		{Name: "cross_rack_share", Unit: env.Ratio, About: "share of them that read from another rack"},
		{Name: "read_time", Unit: env.Seconds, About: "time added to all tasks by reading"},
	}...)
}

func (s *simulator) Measures() []env.Measure {
	use, t := s.use(), &s.tally
	withInput := float64(max(1, t.local+t.inRack+t.crossRack))
	values := append(use[:], float64(t.local)/withInput, float64(t.inRack)/withInput, float64(t.crossRack)/withInput, t.read/1e6)
	list := make([]env.Measure, len(values))
	for i, column := range measures() {
		list[i] = env.Measure{Name: column.Name, Value: values[i]}
	}
	return list
}
