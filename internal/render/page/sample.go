package page

import (
	"cmp"
	"slices"

	"github.com/dagym/dagym/env"
)

// maxSampled bounds the jobs that are kept for each policy.
const maxSampled = 200_000

// Sample keeps some of the jobs of all episodes, the same ones under every policy.
type Sample struct {
	setup *env.Setup
	every int
	jobs  [][]job // by policy
	// sizes, by episode and id, keep a job's size the same where policies' settings change its work.
	sizes map[[2]int]env.Time
}

// job has times in seconds. Its size is its estimated work.
type job struct{ size, completion float64 }

// NewSample prepares for so many policies and episodes.
func NewSample(setup *env.Setup, policies, episodes int) *Sample {
	every := 1 + (setup.Scenario().Jobs*episodes-1)/maxSampled
	return &Sample{setup: setup, every: every, jobs: make([][]job, policies), sizes: map[[2]int]env.Time{}}
}

// Add takes the result of a policy's episode of the given index.
func (s *Sample) Add(policy, episode int, result env.Result) {
	for id := episode % s.every; id < len(result.Jobs); id += s.every {
		key := [2]int{episode, id}
		size := cmp.Or(s.sizes[key], result.Jobs[id].Work, s.setup.TimeScale())
		s.sizes[key] = size
		s.jobs[policy] = append(s.jobs[policy], job{size.Seconds(), result.Completion(id).Seconds()})
	}
}

func sorted(jobs []job, of func(job) float64) []float64 {
	values := make([]float64, len(jobs))
	for i, j := range jobs {
		values[i] = of(j)
	}
	slices.Sort(values)
	return values
}

// class is the means over the jobs of about one size. They are NaN if it has none.
type class struct{ size, completion, slowdown float64 }

// classes groups each policy's jobs by size, with about as many in each group.
func (s *Sample) classes() [][]class {
	const groups = 8
	sizes := sorted(s.jobs[0], func(j job) float64 { return j.size })
	var bounds []float64
	for i := 1; i < groups && len(sizes) > 0; i++ {
		bounds = append(bounds, sizes[i*len(sizes)/groups])
	}
	bounds = slices.Compact(bounds)
	all := make([][]class, len(s.jobs))
	for policy, jobs := range s.jobs {
		sums, counts := make([]class, len(bounds)+1), make([]float64, len(bounds)+1)
		for _, j := range jobs {
			k, _ := slices.BinarySearch(bounds, j.size)
			sums[k] = class{sums[k].size + j.size, sums[k].completion + j.completion, sums[k].slowdown + j.completion/j.size}
			counts[k]++
		}
		for k, n := range counts {
			all[policy] = append(all[policy], class{sums[k].size / n, sums[k].completion / n, sums[k].slowdown / n})
		}
	}
	return all
}
