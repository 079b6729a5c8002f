package server

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/dagym/dagym/features"
	"github.com/dagym/dagym/internal/file/text"
	"github.com/dagym/dagym/workload"
)

func (c *connection) make(r *request) error {
	if err := cmp.Or(checkPositive("n", r.n), checkPositive("threads", r.threads), checkPositive("max_episode_steps", r.maxEpisodeSteps)); err != nil {
		return err
	}
	s, n := c.server, cmp.Or(valueOf(r.n), len(r.each), 1)
	if n > s.limits.Envs {
		return overLimit.errorf("n is %d; the server's limit is %d environments", n, s.limits.Envs)
	}
	mode := autoreset(cmp.Or(r.autoreset, string(resetOff)))
	if mode != resetOff && mode != resetNextStep && mode != resetSameStep {
		return fmt.Errorf("autoreset is %.80q; it must be %s, %s or %s", mode, resetOff, resetNextStep, resetSameStep)
	}
	made, err := s.open(r.env, r.benchmark, r.choice, nil)
	if err != nil {
		return err
	}
	set := &envSet{
		server: s, made: made, sources: []*source{made}, columns: features.Columns(made.entry.Model),
		seed: uint64(valueOf(r.seed)), workers: min(s.workers, cmp.Or(valueOf(r.threads), s.workers)),
		maxEpisodeSteps: cmp.Or(valueOf(r.maxEpisodeSteps), math.MaxInt),
		autoreset:       mode, repair: r.repair, withOptions: r.options, packed: r.packed || r.flat, flat: r.flat, trace: r.trace,
	}
	set.recent.ledger = &s.ledger
	if err := set.populate(n, r.each, c.set); err != nil {
		set.close()
		return err
	}
	c.release()
	c.set = set
	c.reply.Value(set.describe(set.slots[0].next))
	return nil
}

// populate gives the set its environments. It takes over the claim of the set that it replaces.
func (set *envSet) populate(n int, changes []*choice, replaced *envSet) error {
	set.slots = make([]*slot, n)
	for i := range set.slots {
		set.slots[i] = &slot{index: i, origin: set.seed + uint64(i), next: set.made}
	}
	sources, err := set.openChanges(set.slots, nil, changes)
	if err != nil {
		return err
	}
	if replaced == nil {
		return set.assign(set.slots, sources)
	}
	hand(&replaced.claim, &set.claim)
	if err = set.assign(set.slots, sources); err != nil {
		hand(&set.claim, &replaced.claim)
	}
	return err
}

// openChanges returns the source that each slot would have after the common change, which may be
// nil, and then its own or the only one. Equal changes share a source.
func (set *envSet) openChanges(slots []*slot, common *choice, changes []*choice) ([]*source, error) {
	if changes != nil && len(changes) != 1 && len(changes) != len(slots) {
		return nil, oneEach("each", len(changes), slots)
	}
	type opened struct {
		from, to *source
		change   *choice
	}
	var known []opened
	sources := make([]*source, len(slots))
	for i, s := range slots {
		sources[i] = s.next
		var change *choice
		if changes != nil {
			change = changes[i%len(changes)]
		}
		if change == nil && common == nil {
			continue
		}
		at := slices.IndexFunc(known, func(o opened) bool { return o.from == s.next && reflect.DeepEqual(o.change, change) })
		if at < 0 {
			changed, err := s.next.changed(set.server, common, change)
			if err != nil {
				return nil, fmt.Errorf("environment %d: %w", s.index, err)
			}
			set.sources = append(set.sources, changed)
			at, known = len(known), append(known, opened{s.next, changed, change})
		}
		sources[i] = known[at].to
	}
	return sources, nil
}

// assign makes some slots draw their later episodes from other sources, if the limits allow it.
func (set *envSet) assign(slots []*slot, sources []*source) error {
	after := make([]*source, len(set.slots))
	for i, s := range slots {
		after[s.index] = sources[i]
	}
	var wanted claim
	for i, s := range set.slots {
		wanted = wanted.plus(cmp.Or(after[i], s.next).each)
	}
	if err := set.server.ledger.exchange(&set.claim, wanted); err != nil {
		return err
	}
	for i, s := range slots {
		s.next = sources[i]
	}
	return nil
}

// describe is the reply to make, with the settings of one of the set's sources.
func (set *envSet) describe(src *source) object {
	setup := src.setup
	model, scenario, jobs := setup.Model(), setup.Scenario(), setup.Workload()
	return object{
		"n": len(set.slots), "env": model.Name, "version": model.Version,
		"scenario": string(scenario.Kind), "jobs": scenario.Jobs, "interval": scenario.Interval.Seconds(),
		"load": setup.Load(), "set": setup.Settings(), "columns": set.columns,
		"time_scale": setup.TimeScale().Seconds(), "ordered": model.Ordered, "machines": setup.Size(),
		"bounds": set.bounds(), "policies": src.entry.Policies(setup),
		"skipped": neverNil(jobs.Skipped), "notes": neverNil(jobs.Notes), "warnings": set.warnings(),
	}
}

// playing lists the sources that the environments draw from.
func (set *envSet) playing() (sources []*source) {
	for _, s := range set.slots {
		if !slices.Contains(sources, s.next) {
			sources = append(sources, s.next)
		}
	}
	return sources
}

func (set *envSet) warnings() []string {
	warnings := []string{}
	for _, src := range set.playing() {
		for _, warning := range src.warnings() {
			warnings = append(warnings, text.Printable(warning))
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

// bounds are the sizes that a padded observation needs, whichever setup is drawn.
func (set *envSet) bounds() object {
	mostJobs, mostStages, mostEdges, mostOptions := 0, 0, 0, 0
	for _, src := range set.playing() {
		for _, setup := range src.mixture.Setups() {
			jobs, scenario := setup.Workload().Jobs, setup.Scenario()
			if scenario.Kind == workload.Trace {
				jobs = jobs[:scenario.Jobs]
			}
			mostJobs, mostOptions = max(mostJobs, scenario.Jobs), max(mostOptions, setup.MaxOptions())
			for _, job := range jobs {
				edges := 0
				for i := range job.Stages {
					edges += len(job.Stages[i].Parents)
				}
				mostStages, mostEdges = max(mostStages, len(job.Stages)), max(mostEdges, edges)
			}
		}
	}
	return object{"jobs": mostJobs, "stages": mostStages, "edges": mostEdges, "options": mostOptions}
}
