package packing

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// maxStored bounds both the chunks and the tasks of a stage that gives the size of its input.
const maxStored = 1_000_000

// storedInput is the input of a stage that gives only its size, placed as HDFS would place it.
type storedInput struct {
	key      uint64
	replicas []int32
	all      chunks
	byTask   []chunks
}

func (c *cluster) chunkCount(stage *workload.Stage) int {
	return int(min(math.Ceil(stage.InputMB/c.chunkMB), maxStored+1))
}

// checkStored makes sure that the stage can start wherever its replicas fall.
func (c *cluster) checkStored(stage *workload.Stage) error {
	demand := demandOf(stage)
	switch {
	case len(stage.Needs.Inputs) > 0:
		return errors.New("has both inputs and input_mb")
	case max(c.chunkCount(stage), stage.Tasks) > maxStored:
		return fmt.Errorf("with input_mb, a stage may have at most %d tasks and as many chunks of %g MB", maxStored, c.chunkMB)
	case slices.ContainsFunc(c.shapes, func(capacity amounts) bool { return demand.sourceSlack(&capacity) < 0 }):
		return fmt.Errorf("with input_mb any host may have to serve its input, and not all have the disk and network for a demand of %s", demand)
	}
	return nil
}

// place draws the replicas from a key, and returns each task's chunks.
func (in *storedInput) place(c *cluster, stage *workload.Stage, key uint64) []chunks {
	count, copies, random := c.chunkCount(stage), min(c.replicas, len(c.hosts)), simkit.NewRand(key)
	in.key, in.replicas, in.all = key, simkit.Sized(in.replicas, count*copies), simkit.Sized(in.all, count)
	for k := range in.all {
		in.all[k] = in.replicas[k*copies : k*copies : (k+1)*copies]
		for len(in.all[k]) < copies {
			in.all[k] = append(in.all[k], c.nextReplica(&random, in.all[k]))
		}
	}
	in.byTask = simkit.Sized(in.byTask, stage.Tasks)
	if count >= stage.Tasks {
		deal(in.all, in.byTask)
	} else {
		for task := range in.byTask {
			k := task * count / stage.Tasks
			in.byTask[task] = in.all[k : k+1]
		}
	}
	for _, replicas := range in.all {
		slices.Sort(replicas)
	}
	return in.byTask
}

// nextReplica follows the default policy of HDFS: the first replica on any host, the second in
// another rack, the third on another host of the second's rack, and any further ones anywhere.
func (c *cluster) nextReplica(random *simkit.Rand, placed []int32) int32 {
	for {
		host := int32(random.IntN(len(c.hosts)))
		if len(placed) == 1 && len(c.racks) > 1 {
			// Hosts are drawn by their place in byRack, less those of the first's rack.
			first, size := c.rackSpan(placed[0])
			at := random.IntN(len(c.hosts) - size)
			if at >= first {
				at += size
			}
			host = c.byRack[at]
		}
		if len(placed) == 2 {
			if first, size := c.rackSpan(placed[1]); size > 1 {
				host = c.byRack[first+random.IntN(size)]
			}
		}
		if !slices.Contains(placed, host) {
			return host
		}
	}
}

// rackSpan says where the hosts of a host's rack are in byRack.
func (c *cluster) rackSpan(host int32) (first, size int) {
	rack := c.hosts[host].rack
	return c.rackStarts[rack], c.rackStarts[rack+1] - c.rackStarts[rack]
}
