package catalog

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/numeric/rng"
	"github.com/dagym/dagym/workload"
)

const (
	// sizePoints is how many cluster sizes stand for a range. Each admits the workload anew, so
	// they are made once and not for each episode.
	sizePoints = 9
	// maxWorkloads bounds the different workloads of a mix.
	maxWorkloads = 32
	maxRangeEnd  = 1e6
)

// Variety says how episodes vary around a Spec. A policy that trains on such episodes carries
// over to other loads, clusters and jobs. A field left empty varies nothing.
type Variety struct {
	// LoadRange is a low and a high load. Each episode draws one uniformly between them.
	LoadRange []float64
	// SizeRange is a low and a high value of the model's size setting. Each episode draws one of
	// nine sizes, spread by equal factors. A stream keeps its load.
	SizeRange []int
	// Workloads replace the spec's workload, under the same settings. Each episode draws one.
	Workloads []Share
}

// Share is one workload of a mix.
type Share struct {
	// Workload is as in Spec. The empty name stands for the spec's own workload.
	Workload string
	// Set has settings that differ from the spec's with this workload.
	Set map[string]string
	// Weight is how often it is drawn, relative to the others. 0 counts as 1.
	Weight float64
}

// Mixture draws a setup for each episode. It never changes, so goroutines can share it.
type Mixture struct {
	// setups has every size of the first workload, then of the second, and so on.
	setups []*env.Setup
	sizes  int
	// bounds has the running total of the workloads' weights.
	bounds []float64
	loads  []float64
}

// Open makes every combination of a workload and a size, so that no draw can fail later.
func (v Variety) Open(spec Spec) (*Mixture, error) {
	if err := v.check(); err != nil {
		return nil, SpecError{err}
	}
	spec, err := spec.Preload()
	if err != nil {
		return nil, err
	}
	usual, err := spec.Open()
	if err != nil {
		return nil, err
	}
	if len(v.SizeRange) > 0 || len(v.Workloads) > 0 {
		// Every variation plays the spec's model, with its settings and at its load, whatever
		// defaults another workload or size would bring.
		spec.Benchmark, spec.Env, spec.Set, spec.Scenario = "", usual.Model().Name, usual.Settings(), string(usual.Scenario().Kind)
		if usual.Scenario().Kind == workload.Stream {
			spec.Interval, spec.Load = 0, usual.Load()
		}
	}

	m, shares, total := &Mixture{loads: slices.Clone(v.LoadRange)}, v.Workloads, 0.0
	if len(shares) == 0 {
		shares = []Share{{}}
	}
	for _, share := range shares {
		setups, err := v.openSizes(spec, usual, share)
		if err != nil {
			return nil, err
		}
		if share.Weight == 0 {
			share.Weight = 1
		}
		total += share.Weight
		m.setups, m.sizes, m.bounds = append(m.setups, setups...), len(setups), append(m.bounds, total)
	}
	for _, setup := range m.setups {
		for _, load := range m.loads {
			if _, err := setup.WithLoad(load); err != nil {
				return nil, SpecError{fmt.Errorf("a range of loads: %w", err)}
			}
		}
	}
	return m, nil
}

func (v Variety) check() error {
	if len(v.Workloads) > maxWorkloads {
		return fmt.Errorf("a mix has %d workloads; the limit is %d", len(v.Workloads), maxWorkloads)
	}
	for _, share := range v.Workloads {
		if !(share.Weight >= 0 && share.Weight <= maxRangeEnd) {
			return fmt.Errorf("the weight of workload %q is %g; it must be from 0 to %g", share.Workload, share.Weight, maxRangeEnd)
		}
	}
	return errors.Join(checkRange("loads", v.LoadRange), checkRange("sizes", v.SizeRange))
}

func checkRange[T int | float64](of string, ends []T) error {
	if len(ends) > 0 && (len(ends) != 2 || !(ends[0] > 0 && ends[0] <= ends[1] && ends[1] <= maxRangeEnd)) {
		return fmt.Errorf("the range of %s is %v; it must be LOW,HIGH with 0 < LOW <= HIGH <= %.0f", of, ends, maxRangeEnd)
	}
	return nil
}

// openSizes opens one workload on each size of cluster.
func (v Variety) openSizes(spec Spec, usual *env.Setup, share Share) (setups []*env.Setup, err error) {
	if share.Workload == "" && len(share.Set) == 0 && len(v.SizeRange) == 0 {
		return []*env.Setup{usual}, nil
	}
	if share.Workload != "" {
		spec.Workload, spec.Inline = share.Workload, nil
	}
	spec.Set = withDefaults(share.Set, spec.Set)
	if spec, err = spec.Preload(); err != nil {
		return nil, err
	}
	if len(v.SizeRange) == 0 {
		setup, err := spec.Open()
		return []*env.Setup{setup}, err
	}
	given := spec.Set
	for _, size := range v.sizes() {
		spec.Set = maps.Clone(given)
		spec.Set[usual.Model().SizeSetting] = strconv.Itoa(size)
		setup, err := spec.Open()
		if err != nil {
			return nil, fmt.Errorf("at %s=%d of the range of sizes: %w", usual.Model().SizeSetting, size, err)
		}
		setups = append(setups, setup)
	}
	return setups, nil
}

func (v Variety) sizes() (sizes []int) {
	low, high := float64(v.SizeRange[0]), float64(v.SizeRange[1])
	// Three square roots give the factor between nine points, with the same bits on any processor.
	factor, size := math.Sqrt(math.Sqrt(math.Sqrt(high/low))), low
	for range sizePoints {
		sizes = append(sizes, int(math.Round(size)))
		size *= factor
	}
	return slices.Compact(sizes)
}

// Setups lists every combination of a workload and a size, before any load is drawn.
// Do not change the list.
func (m *Mixture) Setups() []*env.Setup { return m.setups }

// Draw returns the setup of the episode with the given seed, and the position in Setups of its
// workload and size. Without a range of loads, it is that very setup.
func (m *Mixture) Draw(seed uint64) (setup *env.Setup, index int) {
	// No episode draws from this stream, so the setup says nothing about the jobs that come.
	random := rng.New(rng.Key(seed, rng.Survey))
	at, _ := slices.BinarySearch(m.bounds, float64(random.Float64()*m.bounds[len(m.bounds)-1]))
	index = at*m.sizes + random.IntN(m.sizes)
	if len(m.loads) == 0 {
		return m.setups[index], index
	}
	// Open has tried both ends of the range.
	setup, _ = m.setups[index].WithLoad(m.loads[0] + float64(random.Float64()*(m.loads[1]-m.loads[0])))
	return setup, index
}
