package queues

import "github.com/dagym/dagym/env"

var columns env.Columns

var (
	stageWaiting       = env.Declare(&columns.Stage, env.Column{Name: "tasks_waiting", Unit: env.Count, Steady: true, About: "tasks yet to start, on all workers"})
	stageFinished      = env.Declare(&columns.Stage, env.Column{Name: "tasks_finished", Unit: env.Count, Steady: true, About: "tasks that have ended"})
	stageUnstartedWork = env.Declare(&columns.Stage, env.Column{Name: "unstarted_work", Unit: env.Seconds, Steady: true, About: "waiting tasks times the estimate"})
	stageWorkers       = env.Declare(&columns.Stage, env.Column{Name: "workers", Unit: env.Count, Steady: true, About: "workers on which it has an entry"})
	stageTail          = env.Declare(&columns.Stage, env.Column{Name: "tail", Unit: env.Seconds, Backlog: true, About: "time until it would end if all queues were served by job id"})
	stageLargestEntry  = env.Declare(&columns.Stage, env.Column{Name: "largest_entry", Unit: env.Seconds, Steady: true, About: "size of its largest entry on any worker"})
	stageEntrySize     = env.Declare(&columns.Stage, env.Column{Name: "entry_size", Unit: env.Seconds, About: "size of its entry on the offered worker"})
	stagePosition      = env.Declare(&columns.Stage, env.Column{Name: "position", Unit: env.Count, Backlog: true, About: "entries of older jobs there"})
	stageWorkAhead     = env.Declare(&columns.Stage, env.Column{Name: "work_ahead", Unit: env.Seconds, Backlog: true, About: "size of those entries"})
	stageSlack         = env.Declare(&columns.Stage, env.Column{Name: "slack", Unit: env.Seconds, Backlog: true, About: "how long its entry there could be put off without delaying the job, if all queues were served by job id"})
	stageWorkRank      = env.Declare(&columns.Stage, env.Column{Name: "work_rank", Unit: env.Count, Backlog: true, About: "entries there whose job has less unstarted work, or as much and is older"})
	stageLeastWork     = env.Declare(&columns.Stage, env.Column{Name: "least_work", Unit: env.Flag, Backlog: true, About: "the entry with work_rank 0"})
	stageWorkExcess    = env.Declare(&columns.Stage, env.Column{Name: "work_excess", Unit: env.Count, Backlog: true, About: "its unstarted work over the least there, less 1: observed as the log of the ratio"})
	stageLargestExcess = env.Declare(&columns.Stage, env.Column{Name: "largest_excess", Unit: env.Count, Backlog: true, About: "the same for largest_entry"})
	stageEntryShare    = env.Declare(&columns.Stage, env.Column{Name: "entry_share", Unit: env.Ratio, About: "entry_size over largest_entry"})
)

var (
	globalLoad         = env.Declare(&columns.Global, env.Column{Name: "load", Unit: env.Seconds, Backlog: true, About: "the offered worker's load"})
	globalEntries      = env.Declare(&columns.Global, env.Column{Name: "entries", Unit: env.Count, About: "the offered worker's entries"})
	globalMeanLoad     = env.Declare(&columns.Global, env.Column{Name: "mean_load", Unit: env.Seconds, Backlog: true, About: "mean load of all workers"})
	globalGreatestLoad = env.Declare(&columns.Global, env.Column{Name: "greatest_load", Unit: env.Seconds, Backlog: true, About: "greatest load of any worker"})
	globalBusy         = env.Declare(&columns.Global, env.Column{Name: "busy", Unit: env.Ratio, Backlog: true, About: "share of workers that run a task"})
)
