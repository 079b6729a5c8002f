package server

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/search"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/numeric/parallel"
	"github.com/dagym/dagym/workload"
)

const maxRollouts = 1 << 22

// roller is what one worker keeps between rollouts.
type roller struct {
	search.Rollout
	of     *policy
	policy agent.Policy
}

func (c *connection) rollout(r *request) error {
	set := c.set
	horizon, err := checkRollout(r)
	if err != nil {
		return err
	}
	p, err := set.policy(r.policy)
	if err != nil {
		return err
	}
	if p.remembers() {
		return refused.errorf("%s remembers the episode so far, so it cannot take over in the middle", p.Name)
	}
	root, err := c.revive(r.snapshot)
	if err != nil {
		return badSnapshot.errorf("the snapshot %w", err)
	}
	if err := p.checkFit(root.env.Setup()); err != nil {
		return err
	}
	view := root.env.View()
	branches, err := firstActions(view, r.actions)
	if err != nil {
		return err
	}
	costs := make([]float64, len(branches)*len(r.seeds))
	workers := min(set.workers, len(costs))
	if err := set.readyRollers(workers, root); err != nil {
		return err
	}
	ctx, done := c.whileClientStays()
	defer done()
	err = parallel.For(workers, len(costs), func(worker, i int) (err error) {
		w, seed := &set.rollers[worker], uint64(*r.seeds[i%len(r.seeds)])
		if w.of != p {
			w.of, w.policy = p, p.New()
		}
		if costs[i], err = w.Cost(ctx, view, branches[i/len(r.seeds)], w.policy, seed, horizon); err != nil {
			return refused.errorf("the rollout of seed %d: %w", seed, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	matrix := newMatrix(len(branches), len(r.seeds))
	matrix.addRow(costs...)
	c.answer("costs", matrix)
	return nil
}

func checkRollout(r *request) (horizon env.Time, err error) {
	switch {
	case r.snapshot == nil || r.policy == "" || len(r.seeds) == 0 || slices.Contains(r.seeds, nil):
		return 0, errors.New("rollout needs a snapshot, a policy and a list of seeds")
	case len(r.actions)*len(r.seeds) > maxRollouts:
		return 0, overLimit.errorf("the request has %d rollouts; the limit is %d", len(r.actions)*len(r.seeds), maxRollouts)
	case r.horizon == nil:
		return 0, nil
	}
	if horizon, err = workload.FromSeconds(*r.horizon); err != nil || horizon == 0 {
		return 0, fmt.Errorf("horizon is %g; it must be from a microsecond to %g seconds", *r.horizon, workload.MaxTime.Seconds())
	}
	return horizon, nil
}

// firstActions returns what each branch begins with. With no positions there is one, with nothing.
func firstActions(view *env.View, wanted []position) ([][]env.Action, error) {
	if view.Over() {
		return nil, noEpisode.errorf("the snapshot's episode is over")
	}
	branches := make([][]env.Action, max(1, len(wanted)))
	for i, at := range wanted {
		action, err := actionAt(view, at)
		if err != nil {
			return nil, illegalAction.errorf("action %d: %w", i, err)
		}
		branches[i] = []env.Action{action}
	}
	return branches, nil
}

// readyRollers claims the memory of a copy of an episode for each worker.
func (set *envSet) readyRollers(workers int, root *episode) error {
	if missing := workers - len(set.rollers); missing > 0 {
		set.rollers = append(set.rollers, make([]roller, missing)...)
	}
	wanted := len(set.rollers) * max(root.bytes(), root.source.each.bytes)
	return set.server.ledger.resize(&set.rollerClaim, max(wanted, set.rollerClaim.bytes))
}
