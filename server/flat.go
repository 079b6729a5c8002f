package server

import "github.com/dagym/dagym/server/internal/wire"

// flatKeys is how many keys writeFlat writes.
const flatKeys = 2

// writeFlat writes the outcomes of a step as one bin at a fixed place in the frame, so that a
// client can receive it straight into its arrays. Wider numbers come first, to keep all aligned.
func (set *envSet) writeFlat(w *wire.Writer, slots []*slot) {
	j := set.joiner(w, set.presentGraphs(slots))
	j.packed = true
	sizes := j.sizes()
	w.String("flat")
	list := sizes.list()
	w.LongBin(4*len(list) + (3*8+3)*len(slots) + 4*(j.floatCount(sizes)+j.intCount(sizes)))
	for _, size := range list {
		w.Int32(size)
	}
	for _, s := range slots {
		w.Float64(s.outcome.Reward)
	}
	for _, s := range slots {
		w.Float64(s.graph.time)
	}
	for _, s := range slots {
		w.Float64(s.outcome.Elapsed.Seconds())
	}
	j.features(sizes)
	j.structure(sizes)
	for _, s := range slots {
		w.Byte(byte(count(s.outcome.Terminated)))
	}
	for _, s := range slots {
		w.Byte(byte(count(s.outcome.Truncated)))
	}
	for _, s := range slots {
		w.Byte(byte(count(s.repaired)))
	}
	finished := 0
	for _, s := range slots {
		finished += len(s.outcome.Finished)
	}
	w.String("finishes")
	w.List(finished)
	for at, s := range slots {
		for i, id := range s.outcome.Finished {
			w.List(3)
			w.Int(at)
			w.Int(id)
			w.Float(s.outcome.FinishTimes[i].Seconds())
		}
	}
}
