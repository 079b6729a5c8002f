package sharingrules

import (
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/sharing"
)

// shortestFirst starts the candidate with the least run time at scale 1, ties to the oldest.
func shortestFirst(view *env.View) env.Action {
	cluster := view.Own().(*sharing.View)
	var shortest *env.Job
	for job := range cluster.Shortest {
		if shortest == nil || job.Work() < shortest.Work() || job.Work() == shortest.Work() && job.ID() < shortest.ID() {
			shortest = job
		}
	}
	return firstFit(cluster, shortest, cluster.Preference(shortest))
}
