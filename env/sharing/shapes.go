package sharing

import (
	"slices"

	"github.com/dagym/dagym/env"
)

// levelSet has bit k set for level k. As level k is scale 1<<k, it is also a set of scales.
type levelSet uint8

func (l levelSet) has(level int) bool { return l>>level&1 == 1 }

type shapeKey struct {
	program string
	procs   int
}

// shape is what all jobs of one program and process count ask for. Whether they fit is
// worked out once for all of them, which keeps a long queue cheap.
type shape struct {
	program *program
	procs   int
	valid   levelSet
	// By level: the number of nodes, and the demand on each.
	nodes   [levels]int
	demands [levels]usage

	spreads [levels]Spread

	// waiting has its jobs that have not started, by estimate.
	waiting jobHeap
	// Of the levels in known, those in fits fit the nodes as they were at the revision.
	known, fits levelSet
	revision    uint64
}

func newShape(p *program, procs int) shape {
	sh := shape{program: p, procs: procs}
	for level, scale := range scales {
		nodes := scale * compactNodes(procs)
		if procs%nodes == 0 && (scale == 1 || p.spreadable) {
			sh.valid |= 1 << level
			sh.nodes[level], sh.demands[level] = nodes, newUsage(procs/nodes, 0, 0)+p.reserves[level]
		}
	}
	return sh
}

// describe fills in the spreads that a cluster has the nodes for.
func (sh *shape) describe(nodes int) {
	for level, scale := range scales {
		if !sh.valid.has(level) || sh.nodes[level] > nodes {
			continue
		}
		share, demand := float64(sh.nodes[level])/float64(nodes), sh.demands[level]
		sh.spreads[level] = Spread{
			Scale: scale, Slowness: sh.program.ratio(level),
			Cores: share * float64(demand.cores()) / nodeCores, Ways: share * float64(demand.ways()) / nodeWays,
		}
	}
}

// preferred returns the level of a set that has the least profiled time.
func (sh *shape) preferred(among levelSet) int {
	for _, level := range sh.program.preference {
		if among.has(level) {
			return level
		}
	}
	return 0
}

// leastRatio is the least run time in a set of levels, over that at scale 1.
func (sh *shape) leastRatio(among levelSet) float64 {
	least := 0.0
	for level := range levels {
		if ratio := sh.program.ratio(level); among.has(level) && (least == 0 || ratio < least) {
			least = ratio
		}
	}
	return least
}

// shapeFor returns the index of a shape. Shapes are kept from one episode to the next.
func (s *simulator) shapeFor(key shapeKey) int32 {
	index, ok := s.shapeIndex[key]
	if !ok {
		index = int32(len(s.shapes))
		s.shapeIndex[key], s.shapes = index, append(s.shapes, newShape(s.cluster.byName[key.program], key.procs))
		s.shapes[index].describe(s.cluster.nodes)
	}
	return index
}

func (s *simulator) shapeOf(slot int) *shape { return &s.shapes[s.jobs[slot].shape] }

// fileByShape adds a job to the waiting ones of its shape.
func (s *simulator) fileByShape(job *env.Job) {
	sh := s.shapeOf(job.Slot())
	if len(sh.waiting) == 0 {
		s.wanted = append(s.wanted, s.jobs[job.Slot()].shape)
	}
	sh.waiting.push(entry{job.Work(), int32(job.ID()), int32(job.Slot())}, s.inShape)
}

func (s *simulator) removeFromShape(slot int) {
	sh := s.shapeOf(slot)
	sh.waiting.remove(slot, s.inShape)
	if len(sh.waiting) == 0 {
		last := len(s.wanted) - 1
		s.wanted[slices.Index(s.wanted, s.jobs[slot].shape)] = s.wanted[last]
		s.wanted = s.wanted[:last]
	}
}

// fits reports whether a level is valid and enough nodes have room for it now.
func (s *simulator) fits(sh *shape, level int) bool {
	if sh.revision != s.revision {
		sh.revision, sh.known, sh.fits = s.revision, ^sh.valid, 0
	}
	if !sh.known.has(level) {
		sh.known |= 1 << level
		nodes, demand, all := sh.nodes[level], sh.demands[level], s.cluster.nodes
		if s.nodes.cores+sh.procs <= all*nodeCores && s.nodes.ways+nodes*demand.ways() <= all*nodeWays &&
			s.nodes.fitting(demand, nodes) >= nodes {
			sh.fits |= 1 << level
		}
	}
	return sh.fits.has(level)
}

// fittingLevels returns all the levels that fit.
func (s *simulator) fittingLevels(sh *shape) levelSet {
	if sh.revision != s.revision || sh.known != ^levelSet(0) {
		for level := range levels {
			s.fits(sh, level)
		}
	}
	return sh.fits
}

func (s *simulator) fitsAtAll(sh *shape) bool { return s.fits(sh, 0) || s.fits(sh, 1) || s.fits(sh, 2) }

func (s *simulator) anyFits() bool {
	return slices.ContainsFunc(s.wanted, func(index int32) bool { return s.fitsAtAll(&s.shapes[index]) })
}
