package sparkrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/env/spark"
)

// random chooses as agent.Random does, without listing the candidates of a very wide job.
func random() agent.Baseline {
	baseline := agent.Random()
	baseline.New = func([]float64) agent.Policy { return &uniform{} }
	return baseline
}

type uniform struct{ draws simkit.Rand }

func (u *uniform) Reset(seed uint64) { u.draws = simkit.NewRand(simkit.PolicyKey(seed)) }

func (u *uniform) Act(view *env.View) env.Action {
	cluster := view.Own().(*spark.View)
	c := cluster.Candidate(u.draws.IntN(cluster.CandidateCount()))
	return cluster.Give(c.Job, c.Stage, 1+u.draws.IntN(c.Options))
}
