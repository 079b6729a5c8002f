package server

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// source is an opened choice: it gives each episode its setup.
type source struct {
	library *library
	choice  choice
	spec    catalog.Spec
	entry   catalog.Entry
	mixture *catalog.Mixture
	// setup is the only one, or the first of those that vary.
	setup *env.Setup
	// each is what one environment claims.
	each claim
	// identities has an entry for each of the mixture's setups.
	identities []*identity
	// disagreements are warnings about the workloads of a mix.
	disagreements []string

	// loaded is the workload of a file or of the request, and nil for a generator's.
	loaded *sharedWorkload
	// lock guards workloads, since tuning may open the spec again on any worker.
	lock      sync.Mutex
	workloads []*sharedWorkload
	claim     claim
}

// open makes a source of a model or a benchmark, whose names may be empty. The workload is read
// unless it is given as loaded. The caller closes the source.
func (s *server) open(model, benchmark string, chosen choice, loaded *sharedWorkload) (*source, error) {
	src := &source{library: &s.library, choice: chosen}
	spec, err := chosen.spec()
	if err != nil {
		return nil, err
	}
	if err := s.limits.checkJobs("the episode", spec.Jobs); err != nil {
		return nil, err
	}
	spec.Env, spec.Benchmark, spec.Permit, spec.Generate = model, benchmark, s.allowed.permit, src.generate
	src.spec = spec
	if err = src.load(loaded); err == nil {
		err = src.openSetups()
	}
	if err != nil {
		src.close()
		return nil, err
	}
	return src, nil
}

// load puts the chosen workload in the spec, which may then name its model and settings.
func (src *source) load(loaded *sharedWorkload) (err error) {
	name, isName := src.choice.Workload.(string)
	src.spec.Workload = name
	switch {
	case isName && name == "":
		return errors.New("workload is empty: leave it out for the model's default")
	case loaded != nil:
		src.loaded = src.library.retain(loaded)
	case isName && !catalog.IsGenerator(name):
		src.loaded, err = src.library.read(src.spec)
	case !isName && src.choice.Workload != nil:
		src.loaded, err = src.library.parse(src.choice.Workload)
	}
	if err != nil {
		return err
	}
	if src.loaded != nil {
		src.workloads, src.spec.Inline = append(src.workloads, src.loaded), src.loaded.Workload
	}
	if src.loaded != nil && !isName {
		src.choice.Workload = struct{}{} // the text need not be kept
	}
	src.spec, err = src.spec.Preload()
	return err
}

func (src *source) generate(name string, clusterSize int) (*workload.Workload, error) {
	shared, err := src.library.generate(name, clusterSize)
	if err != nil {
		return nil, err
	}
	src.lock.Lock()
	defer src.lock.Unlock()
	if slices.Contains(src.workloads, shared) {
		src.library.release(shared)
	} else {
		src.workloads = append(src.workloads, shared)
	}
	return shared.Workload, nil
}

func (src *source) openSetups() (err error) {
	variety, err := src.choice.variety()
	if err != nil {
		return err
	}
	if variety, src.spec, src.disagreements, err = variety.Settle(src.spec); err != nil {
		return err
	}
	if src.entry, err = catalog.Model(src.spec.Env); err != nil {
		return err
	}
	if size := src.entry.Model.SizeSetting; src.choice.SizeRange != nil && src.choice.Set[size] != nil {
		return fmt.Errorf("give either size_range or %s, not both", size)
	}
	if src.mixture, err = variety.Open(src.spec); err != nil {
		return err
	}
	ledger := src.library.ledger
	src.setup, src.each.envs = src.mixture.Setups()[0], 1
	for _, setup := range src.mixture.Setups() {
		if err := ledger.limits.checkJobs("the episode", setup.Scenario().Jobs); err != nil {
			return err
		}
		id, err := newIdentity(src.spec, setup)
		if err != nil {
			return err
		}
		src.identities = append(src.identities, id)
		src.each.size = max(src.each.size, setup.Scenario().Jobs+setup.Size())
		src.each.bytes = max(src.each.bytes, expectedBytes(setup))
	}
	return ledger.resize(&src.claim, src.ownBytes())
}

// ownBytes is the memory of the setups: their tables, and the jobs that are not the library's.
func (src *source) ownBytes() (bytes int) {
	counted := map[*workload.Job]bool{}
	for _, shared := range src.workloads {
		for _, job := range shared.Jobs {
			counted[job] = true
		}
	}
	for _, setup := range src.mixture.Setups() {
		bytes += setup.Size() * machineBytes
		for _, job := range setup.Workload().Jobs {
			bytes += len(job.Stages) * admittedStageBytes
			if !counted[job] {
				counted[job], bytes = true, bytes+jobBytes(job)
			}
		}
	}
	return bytes
}

// changed opens the source again after each of the changes that is not nil. The model stays.
func (src *source) changed(s *server, changes ...*choice) (*source, error) {
	model, chosen, loaded := src.entry.Model, src.choice, src.loaded
	for _, change := range changes {
		if change == nil {
			continue
		}
		if change.Workload != nil || change.Workloads != nil {
			loaded = nil
		}
		chosen = chosen.with(change, model.SizeSetting)
	}
	return s.open(model.Name, src.spec.Benchmark, chosen, loaded)
}

func (src *source) close() {
	for _, shared := range src.workloads {
		src.library.release(shared)
	}
	src.workloads = nil
	src.library.ledger.release(&src.claim)
}

// warnings are those of all the setups, which may repeat each other.
func (src *source) warnings() []string {
	warnings := slices.Clone(src.disagreements)
	if ends := src.choice.LoadRange; len(ends) == 2 && ends[1] >= 1 {
		warnings = append(warnings, "the range of loads reaches 1 or more: the backlog of such episodes grows to their end")
	}
	for _, setup := range src.mixture.Setups() {
		warnings = append(warnings, setup.Warnings()...)
	}
	return warnings
}
