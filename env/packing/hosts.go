package packing

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/dagym/dagym/env"
)

// scoredHost is a host with its dot fitness for some stage.
type scoredHost struct {
	host int
	dot  float64
}

// noHost loses to every host.
func noHost() scoredHost { return scoredHost{host: -1, dot: -1} }

func (a scoredHost) beats(b scoredHost) bool {
	return a.dot > b.dot || a.dot == b.dot && a.host < b.host
}

// fittestOf scores some hosts of a block for one kind of task, and returns the best of them and best.
func (s *simulator) fittestOf(g *group, kind Kind, block int, hosts uint64, best scoredHost) scoredHost {
	for ; hosts != 0; hosts &= hosts - 1 {
		host := lowest(block, hosts)
		if scored := (scoredHost{host, s.dot(g, kind, host)}); scored.beats(best) {
			best = scored
		}
	}
	return best
}

// fittestAway is fittestOf for those of some hosts on which a stage fits without being local.
// The group remembers each block's best host, so only blocks that have changed are scored again.
func (s *simulator) fittestAway(r *Ready, block int, hosts uint64, best scoredHost) scoredHost {
	const fewHosts = 4
	hosts &= r.FitBits(block) &^ r.blocks[block].local
	g, kind := r.group, Any
	known := &g.blocks[block].fittest[0]
	if len(r.input) > 0 {
		kind, known = Remote, &g.blocks[block].fittest[1]
	}
	if bits.OnesCount64(hosts) <= fewHosts {
		return s.fittestOf(g, kind, block, hosts, best)
	}
	if known.changes != s.changes[block] {
		*known = fittest{s.fittestOf(g, kind, block, g.blocks[block].full, noHost()), s.changes[block]}
	}
	switch _, bit := locate(known.host); {
	case !known.beats(best):
		return best
	case hosts&bit != 0:
		return known.scoredHost
	}
	return s.fittestOf(g, kind, block, hosts, best)
}

func (s *simulator) fittestLocal(r *Ready) scoredHost {
	best := noHost()
	for i, k := range r.blocks {
		if hosts := k.local & r.group.blocks[i].local; hosts != 0 {
			best = s.fittestOf(r.group, Local, i, hosts, best)
		}
	}
	return best
}

// defaultHost is the first host with the greatest dot fitness, or -1 if the stage fits nowhere.
func (s *simulator) defaultHost(r *Ready) int {
	best := s.fittestLocal(r)
	for i := range r.blocks {
		best = s.fittestAway(r, i, ^uint64(0), best)
	}
	return best.host
}

// placement is a host on which a stage fits, and the time that its task would read there.
type placement struct {
	scoredHost
	read env.Time
}

func byFitness(a, b placement) int { return cmp.Or(cmp.Compare(b.dot, a.dot), a.host-b.host) }

func byNearness(a, b placement) int {
	if a.read != b.read {
		return cmp.Compare(a.read, b.read)
	}
	return byFitness(a, b)
}

func (s *simulator) addPlacement(list []placement, r *Ready, host int) []placement {
	if host < 0 {
		return list
	}
	return append(list, placement{scoredHost{host, s.dot(r.group, r.Kind(host), host)}, s.routeOf(r, host).read})
}

// addNearInput adds the hosts that hold a chunk of the first task, and the fittest in each of
// their racks. The other hosts of such a rack read no faster than that one.
func (s *simulator) addNearInput(list []placement, r *Ready) []placement {
	s.seenRacks = s.seenRacks[:0]
	for _, replicas := range r.input[:min(len(r.input), maxNearChunks)] {
		for _, replica := range replicas {
			if r.Fits(int(replica)) {
				list = s.addPlacement(list, r, int(replica))
			}
			rack, best := s.hosts[replica].rack, noHost()
			if slices.Contains(s.seenRacks, rack) {
				continue
			}
			s.seenRacks = append(s.seenRacks, rack)
			for _, part := range s.racks[rack] {
				best = s.fittestAway(r, part.block, part.hosts, best)
			}
			list = s.addPlacement(list, r, best.host)
		}
	}
	return list
}

// maxNearChunks bounds the chunks of one task that a search for near hosts follows.
const maxNearChunks = 8

// nearest is the fittest local host, or else the fittest of those that read least. The stage must fit.
func (s *simulator) nearest(r *Ready) placement {
	if local := s.fittestLocal(r); local.host >= 0 {
		return placement{scoredHost: local}
	}
	s.placements = s.addPlacement(s.addNearInput(s.placements[:0], r), r, s.defaultHost(r))
	return slices.MinFunc(s.placements, byNearness)
}

// shortlist picks half of the hosts for being near the input, and the rest for their fitness.
func (s *simulator) shortlist(r *Ready, most int, dst []int32) []int32 {
	list := s.addNearInput(s.placements[:0], r)
	count, _ := r.fitCount()
	for i, k := range r.blocks {
		hosts := r.FitBits(i)
		if count > blockSize {
			hosts &= k.local
			list = s.addPlacement(list, r, s.fittestAway(r, i, ^uint64(0), noHost()).host)
		}
		for ; hosts != 0; hosts &= hosts - 1 {
			list = s.addPlacement(list, r, lowest(i, hosts))
		}
	}
	slices.SortFunc(list, byNearness)
	list = slices.Compact(list)
	slices.SortFunc(list[min(len(list), most/2):], byFitness)
	s.placements = list
	first := len(dst)
	for _, p := range list[:min(len(list), most)] {
		dst = append(dst, int32(p.host))
	}
	slices.Sort(dst[first:])
	return dst
}
