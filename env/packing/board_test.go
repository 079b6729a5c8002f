package packing

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// RandomSetup makes a crowded episode on unequal hosts in scattered racks, with priorities,
// tasks of no duration, and input that gathers on few hosts.
func RandomSetup(t require.TestingT, seed uint64) *env.Setup {
	random := simkit.NewRand(seed)
	hosts := make([]string, []int{1, 2, 5, 9, 64, 70, 130}[random.IntN(7)])
	for h := range hosts {
		hosts[h] = fmt.Sprintf(`{"rack": %d, "capacity": {"memory": %d, "cpu": %d, "disk": %d, "network": %d}}`,
			random.IntN(4), 4+random.IntN(3), 4+random.IntN(3), 4+random.IntN(3), 4+random.IntN(3))
	}
	jobs := make([]*workload.Job, 1+random.IntN(5))
	for i := range jobs {
		jobs[i] = &workload.Job{Arrival: workload.Time(random.IntN(3)) * workload.Second}
		for k := range 1 + random.IntN(3) {
			jobs[i].Stages = append(jobs[i].Stages, randomStage(&random, k, len(hosts)))
		}
	}
	set := map[string]string{"task_pick": []string{localFirst, inOrder}[random.IntN(2)]}
	setup, err := Open(set, `{"hosts": [`+strings.Join(hosts, ",")+"]}", jobs...)
	require.NoError(t, err)
	return setup
}

func randomStage(random *simkit.Rand, index, hosts int) workload.Stage {
	draw := func(n int) float64 { return float64(random.IntN(n)) }
	stage := NewStage(1+random.IntN(4+hosts/2), draw(4), [4]float64{1 + draw(4), 0.5 + draw(4), draw(5), draw(5)})
	stage.Needs.Priority = random.IntN(3)
	if index > 0 && random.IntN(3) == 0 {
		stage.Parents = []int32{int32(random.IntN(index))}
	}
	switch random.IntN(4) {
	case 0:
		stage.InputMB = 100 * draw(2*stage.Tasks)
	case 1, 2:
		stage.Needs.Inputs = make([]chunks, stage.Tasks)
	}
	for task := range stage.Needs.Inputs {
		for range random.IntN(3) {
			var replicas []int32
			for range 1 + random.IntN(3) {
				replicas = append(replicas, int32(random.IntN(8)*hosts/8))
			}
			stage.Needs.Inputs[task] = append(stage.Needs.Inputs[task], replicas)
		}
	}
	return stage
}

// plainly works out the kind and the fit of a stage on a host, with no bit set.
func plainly(s *simulator, r *Ready, host int) (Kind, bool) {
	var next chunks
	found := false
	for task, input := range r.tasks.inputs {
		if r.tasks.started[task] {
			continue
		}
		local := len(input) > 0 && !slices.ContainsFunc(input, func(on []int32) bool { return !slices.Contains(on, int32(host)) })
		if local && (!found || !s.inOrder) {
			return Local, r.group.demand.localSlack(&s.free[host]) >= 0
		}
		if !found {
			next, found = input, true
		}
	}
	fits := r.group.demand.fullSlack(&s.free[host]) >= 0
	if len(next) == 0 {
		return Any, fits
	}
	return Remote, fits && r.group.demand.sourceSlack(&s.free[s.route(next, host).source]) >= 0
}

type boardChecker struct {
	agent.Policy
	t *rapid.T
}

func (c boardChecker) Watch(view *env.View) {
	s := view.Own().(*View).sim
	anyFits := false
	for _, r := range s.ready {
		fittest, nearest := noHost(), placement{noHost(), workload.Never}
		for host := range s.hosts {
			kind, fits := plainly(s, r, host)
			if kind != r.Kind(host) || fits != r.Fits(host) {
				c.t.Fatalf("job %d stage %d on host %d: want kind %d and fit %v", r.id, r.stage, host, kind, fits)
			}
			if !fits {
				continue
			}
			p := s.addPlacement(nil, r, host)[0]
			if p.beats(fittest) {
				fittest = p.scoredHost
			}
			if byNearness(p, nearest) < 0 {
				nearest = p
			}
		}
		require.Equal(c.t, fittest.host, s.defaultHost(r))
		if fittest.host >= 0 {
			anyFits = true
			require.Equal(c.t, nearest.read, s.nearest(r).read)
			short := s.shortlist(r, 4, nil)
			require.Subset(c.t, short, []int32{int32(fittest.host), int32(nearest.host)})
			require.True(c.t, len(short) <= 4 && !unordered(short) && !slices.ContainsFunc(short, func(h int32) bool { return !r.Fits(int(h)) }))
		}
	}
	require.Equal(c.t, anyFits, s.anyFits())
	require.False(c.t, slices.ContainsFunc(s.free, func(f amounts) bool { return slices.Min(f[:]) < 0 }), "free %v", s.free)
}

func TestBoardAgreesWithTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		e := env.New(RandomSetup(t, seed))
		_, err := agent.Play(e, boardChecker{agent.Random().New(nil), t}, seed)
		require.NoError(t, err)
		require.Zero(t, e.View().Own().(*View).sim.used)
	})
}
