package packing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// defaultQueue takes the jobs that name no queue.
const defaultQueue = "default"

// Queue is a part of the cluster that jobs are submitted to, as in YARN.
type Queue struct {
	Name string
	// Guaranteed and Maximum are shares of the cluster. They bind only the rules that read them.
	Guaranteed, Maximum float64
}

// queueState is a queue with what its jobs' tasks hold.
type queueState struct {
	Queue
	used amounts
}

// checkQueue refuses a queue that the cluster file does not list, if it lists any.
func (c *cluster) checkQueue(name string) error {
	if len(c.queues) == 0 || slices.ContainsFunc(c.queues, func(q Queue) bool { return q.Name == cmp.Or(name, defaultQueue) }) {
		return nil
	}
	names := make([]string, len(c.queues))
	for i, q := range c.queues {
		names[i] = fmt.Sprintf("%.40q", q.Name)
	}
	if name == "" {
		return fmt.Errorf("names no queue, and the cluster file has none called %q, only %.400s", defaultQueue, strings.Join(names, ", "))
	}
	return fmt.Errorf("unknown queue %.80q: the cluster file has %.400s", name, strings.Join(names, ", "))
}

// queueIndex finds a queue. With none in the cluster file, each name is a queue with no limit.
func (s *simulator) queueIndex(name string) int {
	name = cmp.Or(name, defaultQueue)
	for i := range s.queueStates {
		if s.queueStates[i].Name == name {
			return i
		}
	}
	s.queueStates = append(s.queueStates, queueState{Queue: Queue{Name: name, Guaranteed: 1, Maximum: 1}})
	return len(s.queueStates) - 1
}
