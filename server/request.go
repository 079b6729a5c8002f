package server

import "github.com/dagym/dagym/env"

// request has the keys of all ops. A pointer or a list is nil if its key was left out.
type request struct {
	op   string
	keys []string

	token    string
	protocol *int

	choice
	change                               *choice
	each                                 []*choice
	env, benchmark, autoreset            string
	n, threads, maxEpisodeSteps          *int
	repair, options, packed, flat, trace bool

	envs, candidates indices
	seed             *seed
	seeds            []*seed
	actions          positions
	policy           string
	logits           bool
	policies         []string
	states           []*env.Description
	snapshots        [][]byte
	snapshot         []byte
	horizon          *float64
	results          []*result
	format           string

	entrants                  []entrant
	replays                   []replay
	measures                  []measure
	sweep, tune               string
	replayable, jobsCSV, page bool
	distinct                  bool

	params   []param
	episodes *int
	costs    [][]float64
}

// field returns where a key's value goes, and its type in words.
func (r *request) field(key string) (into any, want string) {
	const text, flag, whole, number = "a string", "a bool", "a whole number", "a number"
	switch key {
	case "op":
		return &r.op, text
	case "token":
		return &r.token, text
	case "protocol":
		return &r.protocol, whole
	case "env":
		return &r.env, text
	case "scenario":
		return &r.Scenario, text
	case "autoreset":
		return &r.autoreset, text
	case "workload":
		return &r.Workload, "a string, a bin or a map with string keys"
	case "jobs":
		return &r.Jobs, whole
	case "n":
		return &r.n, whole
	case "interval":
		return &r.Interval, number
	case "load":
		return &r.Load, number
	case "holdout":
		return &r.Holdout, number
	case "set":
		return &r.Set, "a map with string keys"
	case "held_out":
		return &r.HeldOut, flag
	case "benchmark":
		return &r.benchmark, text
	case "split":
		return &r.Split, text
	case "load_range":
		return &r.LoadRange, "a list of two numbers"
	case "size_range":
		return &r.SizeRange, "a list of two whole numbers"
	case "workloads":
		return &r.Workloads, "a list of maps, each with a workload and its weight"
	case "change":
		return &r.change, "a map with keys of make, each of the type that make takes"
	case "each":
		return &r.each, "a list of maps with keys of make, each of the type that make takes"
	case "threads":
		return &r.threads, whole
	case "max_episode_steps":
		return &r.maxEpisodeSteps, whole
	case "flat":
		return &r.flat, flag
	case "repair":
		return &r.repair, flag
	case "options":
		return &r.options, flag
	case "packed":
		return &r.packed, flag
	case "trace":
		return &r.trace, flag
	case "envs":
		return &r.envs, "a list of whole numbers"
	case "candidates":
		return &r.candidates, "a list of whole numbers"
	case "seed":
		return &r.seed, "a whole number, 0 or more"
	case "seeds":
		return &r.seeds, "a list of whole numbers, 0 or more"
	case "actions":
		return &r.actions, "a list of [candidate, option] pairs of whole numbers, or a bin of them as int64"
	case "policy":
		return &r.policy, text
	case "logits":
		return &r.logits, flag
	case "policies":
		return &r.policies, "a list of strings"
	case "states":
		return &r.states, "a list of states, as the op state returns them"
	case "snapshots":
		return &r.snapshots, "a list of bins"
	case "snapshot":
		return &r.snapshot, "a bin"
	case "horizon":
		return &r.horizon, number
	case "results":
		return &r.results, "a list of results, as the op play returns them"
	case "entrants":
		return &r.entrants, "a list of maps with the strings name, policy and group"
	case "replays":
		return &r.replays, "a list of maps with point, entrant and snapshots"
	case "measures":
		return &r.measures, "a list of maps with a name, and values for each point, entrant and seed"
	case "sweep":
		return &r.sweep, text
	case "distinct":
		return &r.distinct, flag
	case "tune":
		return &r.tune, text
	case "replayable":
		return &r.replayable, flag
	case "jobs_csv":
		return &r.jobsCSV, flag
	case "page":
		return &r.page, flag
	case "params":
		return &r.params, "a list of maps with name, default, min, max and log"
	case "episodes":
		return &r.episodes, whole
	case "costs":
		return &r.costs, "a list of lists of numbers"
	case "format":
		return &r.format, text
	}
	return nil, ""
}
