package packingrules

import (
	"math/bits"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/packing"
	"github.com/dagym/dagym/workload"
)

// delays are those of delay scheduling: how long a stage waits for a host that holds its input,
// and how much longer for one in the same rack.
type delays struct{ node, rack env.Time }

func delayParams() []agent.Param {
	return []agent.Param{
		{Name: "node_delay", Max: 60, About: "seconds for which a stage passes over hosts that lack its input"},
		{Name: "rack_delay", Max: 60, About: "further seconds for which it passes over racks that lack it"},
	}
}

func newDelays(params []float64) delays {
	return delays{node: workload.Round(params[0]), rack: workload.Round(params[1])}
}

// declines reports whether a stage that fits on a host waits for a nearer one. It never waits for
// a place that does not exist. On an idle cluster no task's end would free one, so it passes a
// host over only for a local one that has room.
func (d delays) declines(view *env.View, r *packing.Ready, host int) bool {
	v, waited := own(view), view.Now()-r.LastLocal()
	switch {
	case r.Kind(host) != packing.Remote || waited >= d.node+d.rack:
		return false
	case v.Idle():
		return fitsLocally(v, r)
	case waited < d.node && r.HasLocalHost():
		return true
	}
	return !v.InRack(r, host) && v.HasRack(r)
}

func fitsLocally(v *packing.View, r *packing.Ready) bool {
	host, _ := v.Nearest(r)
	return r.Kind(host) == packing.Local
}

// offer sweeps the hosts, and gives each to the first of some jobs whose head takes it. If
// blocking is set, a head that does not fit keeps the host from the jobs behind it.
func (d delays) offer(view *env.View, jobs []ready, blocking bool) env.Action {
	v := own(view)
	for block, hosts := range sweepOrder(v) {
		for ; hosts != 0; hosts &= hosts - 1 {
			host := block*blockSize + bits.TrailingZeros64(hosts)
			if v.Exhausted(host) {
				continue
			}
			for _, job := range jobs {
				r := head(job, host)
				fits := r.Fits(host)
				if fits && !d.declines(view, r, host) {
					return place(r, host)
				}
				if !fits && blocking {
					break
				}
			}
		}
	}
	return hold(view)
}
