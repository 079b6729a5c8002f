package sparkrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/spark"
)

func fifo() agent.Baseline {
	return agent.Baseline{
		Name:  "fifo",
		About: "the oldest job gets all that it can use, depth first",
		New: func([]float64) agent.Policy {
			depthFirst := &spark.StageOrder{Number: new(walker).number}
			return rule(func(view *env.View, cluster *spark.View) env.Action {
				job := oldestEligible(view, cluster)
				return cluster.Give(job, cluster.First(job, depthFirst), cluster.Offered())
			})
		},
	}
}

// walker walks a job depth first. It keeps its own stack, since a job may be very deep.
type walker struct{ path []visit }

// visit is a stage on the walk's path, and how many of its parents have been seen.
type visit struct{ stage, parents int }

// number counts the stages from 1, depth first from each final one, parents before children.
func (w *walker) number(job *env.Job, ranks []int32) {
	count := int32(0)
	for final := range ranks {
		if len(job.Children(final)) == 0 {
			w.path = append(w.path, visit{stage: final})
		}
		for len(w.path) > 0 {
			top := &w.path[len(w.path)-1]
			parents := job.Parents(top.stage)
			if top.parents == len(parents) {
				count++
				ranks[top.stage], w.path = count, w.path[:len(w.path)-1]
				continue
			}
			parent := parents[top.parents]
			top.parents++
			if ranks[parent] == 0 {
				w.path = append(w.path, visit{stage: int(parent)})
			}
		}
	}
}
