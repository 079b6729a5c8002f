package server

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/server/internal/wire"
)

const (
	maxReplyBytes = 1 << 30
	// greetingBytes bounds a frame from a client that has yet to give the token.
	greetingBytes = 4096
)

// limits are what hello reports.
type limits struct {
	FrameBytes  int `json:"frame_bytes"`
	Depth       int `json:"depth"`
	Values      int `json:"values"`
	Connections int `json:"connections"`
	Envs        int `json:"envs"`
	Jobs        int `json:"jobs"`
	Size        int `json:"size"`
	ReplyBytes  int `json:"reply_bytes"`
}

func newLimits(o Options) (limits, error) {
	if min(o.MaxFrameBytes, o.MaxConnections, o.MaxEnvs, o.MaxJobs, o.Workers) < 0 {
		return limits{}, badOptions("limits and workers cannot be negative")
	}
	jobs := min(cmp.Or(o.MaxJobs, 1_000_000), env.MaxJobs)
	return limits{
		FrameBytes: cmp.Or(o.MaxFrameBytes, 64<<20), Depth: wire.MaxDepth, Values: wire.MaxValues,
		Connections: cmp.Or(o.MaxConnections, 1024), Envs: cmp.Or(o.MaxEnvs, 16384),
		Jobs: jobs, Size: 10 * max(jobs, 1_000_000), ReplyBytes: maxReplyBytes,
	}, nil
}

func (l limits) checkJobs(owner string, jobs int) error {
	if jobs > l.Jobs {
		return overLimit.errorf("%s has %d jobs; the server's limit is %d", owner, jobs, l.Jobs)
	}
	return nil
}

// claim is what a set of environments counts against the limits of the whole server.
type claim struct{ envs, size int }

// claimOf counts the jobs and machines of each environment, and once the stages of the workload.
func claimOf(setup *env.Setup, n int) claim {
	size := n * (setup.Scenario().Jobs + setup.Size())
	for _, job := range setup.Workload().Jobs {
		size += len(job.Stages)
	}
	return claim{envs: n, size: size}
}

// ledger adds up the claims of all connections.
type ledger struct {
	sync.Mutex
	held claim
}

// exchange gives up one claim for another, or changes nothing.
func (l *ledger) exchange(old, wanted claim, limits limits) error {
	l.Lock()
	defer l.Unlock()
	others := claim{l.held.envs - old.envs, l.held.size - old.size}
	switch {
	case others.envs+wanted.envs > limits.Envs:
		return overLimit.errorf("%d environments, with %d on other connections, pass the server's limit of %d",
			wanted.envs, others.envs, limits.Envs)
	case others.size+wanted.size > limits.Size:
		return overLimit.errorf("these environments count %d jobs, machines and stages, and other connections %d; "+
			"the server's limit on size is %d", wanted.size, others.size, limits.Size)
	}
	l.held = claim{others.envs + wanted.envs, others.size + wanted.size}
	return nil
}

func replyTooLarge() error {
	return fmt.Errorf("the reply would pass the limit of %d bytes: ask for less at once", maxReplyBytes)
}
