package server

// op is one kind of request.
type op struct {
	// run writes the reply, or returns an error.
	run  func(c *connection, r *request) error
	keys []string
	// standalone ops need no environments.
	standalone bool
}

var ops = map[string]op{
	"hello": {run: (*connection).hello, keys: []string{"token", "protocol"}, standalone: true},
	"make": {run: (*connection).make, standalone: true, keys: []string{
		"env", "benchmark", "workload", "scenario", "jobs", "interval", "load", "holdout", "held_out", "split", "set",
		"load_range", "size_range", "workloads", "each",
		"n", "seed", "threads", "max_episode_steps", "autoreset", "repair", "options", "packed", "flat", "trace",
	}},
	"reset":    {run: (*connection).reset, keys: []string{"envs", "seed", "seeds", "change", "each"}},
	"step":     {run: (*connection).step, keys: []string{"envs", "actions"}},
	"observe":  {run: (*connection).observe, keys: []string{"envs"}},
	"options":  {run: (*connection).options, keys: []string{"envs", "candidates"}},
	"state":    {run: (*connection).state, keys: []string{"envs"}},
	"act":      {run: (*connection).act, keys: []string{"envs", "policy", "states", "logits"}},
	"snapshot": {run: (*connection).snapshot, keys: []string{"envs"}},
	"restore":  {run: (*connection).restore, keys: []string{"envs", "snapshots", "seeds"}},
	"rollout":  {run: (*connection).rollout, keys: []string{"snapshot", "actions", "policy", "seeds", "horizon"}},
	"record":   {run: (*connection).record, keys: []string{"envs"}},
	"play":     {run: (*connection).play, keys: []string{"policies", "seeds", "replayable"}},
	"compare":  {run: (*connection).compare, keys: []string{"results"}},
	"lineup":   {run: (*connection).lineup, keys: []string{"policies", "entrants", "seeds", "distinct", "sweep", "tune"}},
	"run":      {run: (*connection).run, keys: []string{"replays", "jobs_csv", "page"}},
	"report":   {run: (*connection).report, keys: []string{"measures"}},
	"fit":      {run: (*connection).fit, keys: []string{"params", "episodes", "costs"}, standalone: true},
	"timeline": {run: (*connection).timeline, keys: []string{"envs", "format"}},
	"close":    {run: (*connection).close, standalone: true},
}
