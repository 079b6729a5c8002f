package packing

import (
	"slices"

	"github.com/dagym/dagym/env/simkit"
)

// taskSet tracks which tasks of a stage with input have started, and finds the lowest
// unstarted one that is local on a host. It is empty for a stage with no input.
type taskSet struct {
	inputs  []chunks
	started []bool
	first   int // the lowest unstarted task
	chunks  int // of the unstarted tasks
	// homes pairs each task with each host on which it is local, as host<<32 | task, in order.
	homes []uint64
	// skips has, at each host's first pair, how many of its pairs are known to have started.
	skips []int32
}

func (t *taskSet) init(inputs []chunks, inOrder bool) {
	t.inputs, t.first, t.chunks, t.homes = inputs, 0, countChunks(inputs), t.homes[:0]
	t.started = simkit.Zeroed(t.started, len(inputs))
	for task, input := range inputs {
		if inOrder || len(input) == 0 {
			continue
		}
		for _, host := range input[0] {
			if holdsAll(host, input[1:]) {
				t.homes = append(t.homes, uint64(host)<<32|uint64(task))
			}
		}
	}
	slices.Sort(t.homes)
	t.skips = simkit.Zeroed(t.skips, len(t.homes))
}

// localOn returns the lowest unstarted task that is local on a host, or -1.
func (t *taskSet) localOn(host int32) int {
	start, _ := slices.BinarySearch(t.homes, uint64(host)<<32)
	if start == len(t.homes) {
		return -1
	}
	for _, home := range t.homes[start+int(t.skips[start]):] {
		if int32(home>>32) != host {
			break
		}
		if task := int(uint32(home)); !t.started[task] {
			return task
		}
		t.skips[start]++
	}
	return -1
}

func (t *taskSet) start(task int) {
	t.started[task] = true
	t.chunks -= len(t.inputs[task])
	for t.first < len(t.started) && t.started[t.first] {
		t.first++
	}
}

// firstInput is that of the lowest unstarted task.
func (t *taskSet) firstInput() chunks {
	if len(t.inputs) == 0 {
		return nil
	}
	return t.inputs[t.first]
}

func (t *taskSet) copyFrom(from *taskSet) {
	t.inputs, t.first, t.chunks = from.inputs, from.first, from.chunks
	t.started, t.homes = append(t.started[:0], from.started...), append(t.homes[:0], from.homes...)
	t.skips = append(t.skips[:0], from.skips...)
}

func countChunks(inputs []chunks) int {
	count := 0
	for _, input := range inputs {
		count += len(input)
	}
	return count
}
