package sparkrules

import (
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/spark"
)

func shortestJob() agent.Baseline {
	return agent.Baseline{
		Name:  "sjf-cp",
		About: "the job with the least work left gets all that it can use, by critical path",
		New:   func([]float64) agent.Policy { return rule(serveShortest) },
	}
}

func serveShortest(_ *env.View, cluster *spark.View) env.Action {
	cluster.Rank(&leastWorkLeft)
	job := cluster.Ranked(0)
	return cluster.Give(job, cluster.MostCritical(job), cluster.Offered())
}

var leastWorkLeft = spark.JobOrder{Key: func(job *env.Job) float64 { return job.WorkLeft().Seconds() }}
