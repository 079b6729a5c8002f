package workload

// Needs is what each task of a stage asks of its host.
type Needs struct {
	// Demand is memory, cpu, disk and network, in thousandths of MB, cores, MB/s and MB/s.
	// An amount that was not given is Unset.
	Demand [4]int64
	// Priority is 0 (low), 1 (normal) or 2 (high).
	Priority int
	// Inputs lists, for each task, its chunks, and for each chunk the hosts with a replica.
	Inputs [][][]int32
}

// Unset marks an amount of a demand that the workload does not give.
const Unset = -1

// NewNeeds returns needs with no demand, normal priority and no input.
func NewNeeds() *Needs { return &Needs{Demand: [4]int64{Unset, Unset, Unset, Unset}, Priority: 1} }
