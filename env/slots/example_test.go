package slots_test

import (
	"fmt"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/slots"
)

// A rule that serves the job with the fewest tasks left advises a cluster with 10 free slots.
func ExamplePlanGrants() {
	order := &slots.Order{Key: func(_ *slots.View, job *env.Job) float64 { return float64(job.Unstarted()) }}
	fewestTasks := agent.Rule(func(view *env.View) env.Action {
		cluster := view.Own().(*slots.View)
		cluster.Rank(order)
		job, _ := cluster.Ranked(0)
		return cluster.Grant(job, cluster.LongestPath(job), cluster.Slots())
	})

	setup, err := catalog.Spec{Env: "slots"}.Open()
	if err != nil {
		panic(err)
	}
	view, err := setup.Adopt(&env.Description{Facts: env.Facts{"slots": 10}, Jobs: []env.JobDescription{
		{ID: 1, Stages: []env.StageDescription{{Tasks: 200, Unstarted: 200}}},
		{ID: 2, Stages: []env.StageDescription{{Tasks: 4, Unstarted: 4}}},
	}})
	if err != nil {
		panic(err)
	}
	plan, err := slots.PlanGrants(view, fewestTasks, true)
	fmt.Printf("%+v %v\n", plan, err)
	// Output: {Grants:[{Job:2 Stage:0 Quota:4} {Job:1 Stage:0 Quota:10}] Idle:0} <nil>
}
