package packing

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// Ready is a stage whose parents have finished and that has a task yet to start. What it says
// of a host holds for the task that a placement there would start.
type Ready struct {
	demand amounts
	blocks []block
	job    *env.Job
	// id and stage are the key by which ready stages are listed.
	id, stage int
	priority  int
	since     env.Time
	units     vector
	dominant  uint8

	// input is that of the first unstarted task, which runs wherever none is local.
	input chunks
	tasks taskSet

	// shares is the demand over the capacity of the shape of host that was scored last.
	shares vector
	shape  int32
}

// block holds one bit for each of 64 hosts.
type block struct {
	// fits follows from the others, by settle.
	fits uint64
	// localRoom and fullRoom: the host has room for the demand, without and with its network.
	localRoom, fullRoom uint64
	// local: the task that would start is local. starved: its source has no room.
	local, starved uint64
}

func (r *Ready) init(c *cluster, job *env.Job, stage int, needs *workload.Needs, since env.Time) {
	r.job, r.id, r.stage, r.priority, r.since = job, job.ID(), stage, needs.Priority, since
	r.demand, r.shape, r.input = needs.Demand, -1, nil
	r.units = r.demand.units()
	r.dominant = c.dominant(&r.units)
	r.blocks = simkit.Zeroed(r.blocks, c.blocks())
	r.tasks.init(needs.Inputs, c.inOrder)
}

func (r *Ready) clone(core *env.Core) *Ready {
	twin := *r
	twin.job, twin.blocks, twin.tasks = core.AtSlot(r.job.Slot()), slices.Clone(r.blocks), r.tasks.clone()
	return &twin
}

// Job is the stage's job.
func (r *Ready) Job() *env.Job { return r.job }

// Stage is the stage's index in its job.
func (r *Ready) Stage() int { return r.stage }

// Priority is 0 (low), 1 (normal) or 2 (high).
func (r *Ready) Priority() int { return r.priority }

// Since is when the stage became ready.
func (r *Ready) Since() env.Time { return r.since }

// Demand is each task's memory, cpu, disk and network, in MB, cores, MB/s and MB/s.
func (r *Ready) Demand() [4]float64 { return r.units }

// Fits reports whether the stage can be placed on a host now.
func (r *Ready) Fits(host int) bool {
	block, bit := locate(host)
	return r.blocks[block].fits&bit != 0
}

// Kind says where the input is, seen from a host.
func (r *Ready) Kind(host int) Kind {
	switch block, bit := locate(host); {
	case r.blocks[block].local&bit != 0:
		return Local
	case len(r.input) == 0:
		return Any
	}
	return Remote
}

// FitBits is Fits for 64 hosts at once: bit i stands for host 64 × block + i.
func (r *Ready) FitBits(block int) uint64 { return r.blocks[block].fits }

// KindBits has a bit set, as in FitBits, for each host from which the stage is of a kind.
func (r *Ready) KindBits(block int, kind Kind) uint64 {
	switch local := r.blocks[block].local; {
	case kind == Local:
		return local
	case (kind == Any) == (len(r.input) == 0):
		return ^local
	}
	return 0
}
