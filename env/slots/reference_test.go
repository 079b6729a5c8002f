package slots_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// reference follows the page's rules word for word, a second at a time, with no short cut.
type reference struct {
	jobs        []*workload.Job
	stages      [][]referenceStage
	slots, held int
	delay, now  env.Time
	grants      []env.Action
	decide      func(now env.Time) env.Action
	running     int
}

type referenceStage struct {
	started, ended int
	ends           []env.Time
	unlocked       bool
	readyAt        env.Time
}

func (r *reference) ready(job, stage int) bool {
	s := &r.stages[job][stage]
	return s.unlocked && s.readyAt <= r.now && s.started < r.jobs[job].Stages[stage].Tasks
}

// beginInstant ends tasks and readies stages, and reports whether any stage is unfinished.
func (r *reference) beginInstant() (unfinished bool) {
	for j, job := range r.jobs {
		for k, spec := range job.Stages {
			s := &r.stages[j][k]
			s.ends = slices.DeleteFunc(s.ends, func(end env.Time) bool { return end == r.now })
			r.running -= s.started - s.ended - len(s.ends)
			s.ended = s.started - len(s.ends)
			blocked := slices.ContainsFunc(spec.Parents, func(p int32) bool { return r.stages[j][p].ended < job.Stages[p].Tasks })
			if !s.unlocked && !blocked && job.Arrival <= r.now {
				s.unlocked, s.readyAt = true, r.now+r.delay
			}
			if s.unlocked && s.readyAt == r.now {
				r.grants, r.held = nil, 0
			}
			unfinished = unfinished || s.ended < spec.Tasks
		}
	}
	return unfinished
}

// moves lists the legal grants.
func (r *reference) moves() (moves []env.Action) {
	for j, job := range r.jobs {
		for k, spec := range job.Stages {
			s := &r.stages[j][k]
			for quota := len(s.ends) + 1; r.ready(j, k) && quota <= min(r.slots, spec.Tasks-s.ended); quota++ {
				moves = append(moves, env.Action{Job: j, Stage: k, Option: quota})
			}
		}
	}
	return moves
}

func (r *reference) fillSlots() {
	for r.running < r.slots {
		at := slices.IndexFunc(r.grants, func(g env.Action) bool {
			return r.ready(g.Job, g.Stage) && len(r.stages[g.Job][g.Stage].ends) < g.Option
		})
		if at >= 0 {
			g := r.grants[at]
			s := &r.stages[g.Job][g.Stage]
			s.ends = append(s.ends, r.now+r.jobs[g.Job].Stages[g.Stage].Durations[s.started])
			s.started++
			r.running++
			continue
		}
		moves := r.moves()
		if len(moves) == 0 || r.slots-r.running <= r.held {
			return
		}
		action := moves[0]
		if len(moves) > 1 || r.running > 0 {
			action = r.decide(r.now)
		}
		if r.held = 0; action.Hold {
			r.held = r.slots - r.running
		} else {
			r.grants = append(r.grants, action)
		}
	}
}

func randomJobs(random *simkit.Rand) []*workload.Job {
	jobs, arrival := make([]*workload.Job, 6), env.Time(0)
	for i := range jobs {
		jobs[i] = job(arrival)
		for k := range 1 + random.IntN(4) {
			s := workload.Stage{Tasks: 1 + random.IntN(25)}
			for range s.Tasks {
				s.Durations = append(s.Durations, env.Time(1+random.IntN(12))*second)
			}
			if k > 0 && random.IntN(3) > 0 {
				s.Parents = []int32{int32(random.IntN(k))}
			}
			jobs[i].Stages = append(jobs[i].Stages, s)
		}
		arrival += env.Time(random.IntN(40))
	}
	return jobs
}

func TestRandomPlayMatchesTheRulesAsWritten(t *testing.T) {
	for seed := range uint64(150) {
		random := simkit.NewRand(seed)
		r := reference{jobs: randomJobs(&random), slots: 1 + random.IntN(9), delay: env.Time(random.IntN(2)) * second}
		for _, job := range r.jobs {
			r.stages = append(r.stages, make([]referenceStage, len(job.Stages)))
		}
		e := trace(t, map[string]string{"slots": strconv.Itoa(r.slots), "stage_delay": strconv.Itoa(int(r.delay / second))}, r.jobs...)
		r.decide = func(now env.Time) env.Action {
			require.Equal(t, now, e.View().Now(), "seed %d", seed)
			var offered []env.Action
			for _, c := range e.View().Candidates() {
				for _, id := range e.View().OptionIDs(c) {
					offered = append(offered, env.Action{Job: c.Job.ID(), Stage: c.Stage, Option: int(id)})
				}
			}
			require.Equal(t, r.moves(), offered, "seed %d", seed)
			action := offered[random.IntN(len(offered))]
			if r.running > 0 && random.IntN(6) == 0 {
				action = env.Action{Hold: true}
			}
			_, err := e.Step(action)
			require.NoError(t, err)
			return action
		}
		for ; r.beginInstant(); r.now += second {
			r.fillSlots()
		}
		require.True(t, e.Over())
		require.Equal(t, r.now, e.Result().End, "seed %d", seed)
	}
}
