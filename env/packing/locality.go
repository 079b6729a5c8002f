package packing

import (
	"slices"

	"github.com/dagym/dagym/env"
)

// Kind says where a task's input is, seen from a host.
type Kind uint8

const (
	// Any is a task with no input.
	Any Kind = iota
	// Local is a task whose every chunk has a replica on the host.
	Local
	// Remote is a task that must read from another host.
	Remote
)

// chunks is the input of one task: for each chunk, the hosts with a replica, in rising order.
type chunks = [][]int32

// route is how a task on a host gets its input.
type route struct {
	source int32 // -1 unless the task is remote
	inRack bool
	read   env.Time
}

func direct() route { return route{source: -1, inRack: true} }

func (c *cluster) route(input chunks, host int) route {
	way, rack := direct(), c.hosts[host].rack
	for _, replicas := range input {
		if slices.Contains(replicas, int32(host)) {
			continue
		}
		source, read := replicas[0], c.crossRead
		if near := c.firstInRack(replicas, rack); near >= 0 {
			source, read = near, c.rackRead
		} else {
			way.inRack = false
		}
		way.read += read
		if way.source < 0 {
			way.source = source
		}
	}
	return way
}

func (c *cluster) firstInRack(replicas []int32, rack int32) int32 {
	for _, replica := range replicas {
		if c.hosts[replica].rack == rack {
			return replica
		}
	}
	return -1
}

// holdsAll reports whether a host has a replica of every chunk.
func holdsAll(host int32, input chunks) bool {
	for _, replicas := range input {
		if !slices.Contains(replicas, host) {
			return false
		}
	}
	return true
}

// holding is what a task of a demand holds on its host, and on its source.
func holding(demand *amounts, kind Kind) (own, source amounts) {
	own = *demand
	switch kind {
	case Local:
		own[network] = 0
	case Remote:
		source[disk], source[network] = demand[disk], demand[network]
	}
	return own, source
}
