package train

import (
	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/workload"
)

// Where decisions are faint, a training batch has a fifth of the jobs: the fewer the decisions
// in an episode, the less the others hide the effect of one.
const (
	faintBatchDivisor   = 5
	leastFaintBatchJobs = 20
)

// addModelDefaults sets the options whose defaults follow the model. It fills in the flags
// too, so that config.yaml says what the run used.
func (f *Flags) addModelDefaults(c *ppo.Config, entry catalog.Entry) {
	hold, entropy := true, ppo.DefaultOptions().Entropy
	if entry.FaintDecisions {
		// A single hold costs next to nothing, so a policy that may hold drifts into always doing so.
		hold, entropy = false, 0
		if s := c.Setup.Scenario(); s.Kind == workload.Batch && f.EpisodeJobs == 0 {
			f.EpisodeJobs = min(s.Jobs, max(leastFaintBatchJobs, s.Jobs/faintBatchDivisor))
		}
	}
	if f.Hold == nil && f.Init == "" {
		f.Hold = &hold
	}
	if f.Entropy == nil {
		f.Entropy = &entropy
	}
	c.Options.NoHold, c.Options.Entropy, c.Options.EpisodeJobs = f.Hold != nil && !*f.Hold, *f.Entropy, f.EpisodeJobs
}
