package ppo

import (
	"context"
	"errors"
	"time"

	"github.com/dagym/dagym/env"
)

// Work is counted in rows of the network's input: a clock that reads the same on every machine.
const (
	rowsOfEachDecision = 16
	// rowsPerSecond is about what one core trains on, and rowsPerStep what a usual decision takes.
	rowsPerSecond = 2_500_000
	rowsPerStep   = 60
)

const (
	// leastTime is what a run gets for preparing, even if less of its budget is left.
	leastTime = 2 * time.Second
	// The last validation may pass the end of the budget by the greater of these.
	graceTime  = 2 * time.Second
	graceShare = 0.07
)

func rowsOf(view *env.View) int64 {
	rows := rowsOfEachDecision + len(view.Jobs())
	for _, job := range view.Jobs() {
		rows += job.StagesLeft()
	}
	return int64(rows)
}

// budgetRows is a rough size of the whole run, by which its parts are sized.
func (t *trainer) budgetRows() float64 {
	if t.Steps > 0 {
		return float64(t.Steps) * rowsPerStep
	}
	return t.Time.Seconds() * float64(min(t.Workers, mostShards/4)) * rowsPerSecond
}

func (t *trainer) elapsed() time.Duration { return t.ElapsedBefore + time.Since(t.started) }

// done is the share of the budget that has been used.
func (t *trainer) done() float64 {
	if t.Steps > 0 {
		return min(1, float64(t.Decisions)/float64(t.Steps))
	}
	return min(1, float64(t.elapsed())/float64(t.Time))
}

// within returns a context for a step of the preparation, which ends once the run has used the
// given share of the time that it had left at its start.
func (t *trainer) within(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	return t.until(ctx, time.Duration(share*float64(max(t.Time-t.ElapsedBefore, leastTime))))
}

// whileTraining returns a context that ends with the budget.
func (t *trainer) whileTraining(ctx context.Context) (context.Context, context.CancelFunc) {
	return t.until(ctx, t.Time-t.ElapsedBefore)
}

// whileValidating returns a context that ends a little after the budget.
func (t *trainer) whileValidating(ctx context.Context) (context.Context, context.CancelFunc) {
	return t.until(ctx, max(0, t.Time-t.ElapsedBefore)+max(graceTime, time.Duration(graceShare*float64(t.Time))))
}

// until sets no deadline under a budget of steps, since the weights must then repeat.
func (t *trainer) until(ctx context.Context, afterStart time.Duration) (context.Context, context.CancelFunc) {
	if t.Steps > 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, t.started.Add(afterStart), errOutOfTime)
}

// errOutOfTime tells the trainer's own deadlines from one that its caller has set.
var errOutOfTime = errors.New("the time is used up")

// outOfTime reports whether err came from one of the trainer's deadlines on ctx.
func outOfTime(ctx context.Context, err error) bool {
	return errors.Is(err, context.DeadlineExceeded) && errors.Is(context.Cause(ctx), errOutOfTime)
}
