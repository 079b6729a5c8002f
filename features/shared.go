package features

import "github.com/dagym/dagym/env"

// sharedColumns are those that all models have. The order of these lines is that of the columns.
var sharedColumns env.Columns

var (
	stageFrontier         = env.Declare(&sharedColumns.Stage, env.Column{Name: "frontier", Unit: env.Flag, Steady: true, About: "all its parents have finished"})
	stageRunnable         = env.Declare(&sharedColumns.Stage, env.Column{Name: "runnable", Unit: env.Flag, Steady: true, About: "on the frontier, with a task yet to start"})
	stageCandidate        = env.Declare(&sharedColumns.Stage, env.Column{Name: "candidate", Unit: env.Flag, About: "can be chosen now"})
	stageTasksLeft        = env.Declare(&sharedColumns.Stage, env.Column{Name: "tasks_left", Unit: env.Count, Steady: true, About: "unfinished tasks"})
	stageTasksRunning     = env.Declare(&sharedColumns.Stage, env.Column{Name: "tasks_running", Unit: env.Count, Steady: true, About: "running tasks"})
	stageEstimate         = env.Declare(&sharedColumns.Stage, env.Column{Name: "estimate", Unit: env.Seconds, Steady: true, About: "estimated length of one task"})
	stageWorkLeft         = env.Declare(&sharedColumns.Stage, env.Column{Name: "work_left", Unit: env.Seconds, Steady: true, About: "unfinished tasks times the estimate"})
	stageDescendantWork   = env.Declare(&sharedColumns.Stage, env.Column{Name: "descendant_work", Unit: env.Seconds, Steady: true, About: "work of all descendants, each once"})
	stageCriticalPathWork = env.Declare(&sharedColumns.Stage, env.Column{Name: "critical_path_work", Unit: env.Seconds, Steady: true, About: "heaviest chain of work left from here to the job's end"})
	stageCriticalPathTime = env.Declare(&sharedColumns.Stage, env.Column{Name: "critical_path_time", Unit: env.Seconds, Steady: true, About: "longest chain from here to the job's end, each stage counting as one task"})
	stageCriticalShare    = env.Declare(&sharedColumns.Stage, env.Column{Name: "critical_share", Unit: env.Ratio, Steady: true, About: "critical_path_work over the job's work left"})
	stageMostCritical     = env.Declare(&sharedColumns.Stage, env.Column{Name: "most_critical", Unit: env.Flag, About: "its job's first candidate with the greatest critical_path_work"})
	stageEvidence         = env.Declare(&sharedColumns.Stage, env.Column{Name: "evidence", Unit: env.Count, Steady: true, About: "its finished tasks, from which an uncertain estimate learns"})
	stageSpread           = env.Declare(&sharedColumns.Stage, env.Column{Name: "spread", Unit: env.Ratio, Steady: true, About: "expected deviation of the logarithm of the estimate's error"})
	stageWaves            = env.Declare(&sharedColumns.Stage, env.Column{Name: "waves", Unit: env.Count, About: "tasks yet to start, over the cluster's size"})
	stageRunningAge       = env.Declare(&sharedColumns.Stage, env.Column{Name: "running_age", Unit: env.Seconds, About: "mean time for which its running tasks have run"})
	stageOverrun          = env.Declare(&sharedColumns.Stage, env.Column{Name: "overrun", Unit: env.Count, About: "running_age over the estimate"})
)

var (
	jobWorkLeft         = env.Declare(&sharedColumns.Job, env.Column{Name: "work_left", Unit: env.Seconds, Steady: true, About: "estimated work of its unfinished tasks"})
	jobWork             = env.Declare(&sharedColumns.Job, env.Column{Name: "work", Unit: env.Seconds, Steady: true, About: "estimated work of all its tasks"})
	jobRank             = env.Declare(&sharedColumns.Job, env.Column{Name: "rank", Unit: env.Count, About: "jobs with less work left, or as much and older"})
	jobWorkAhead        = env.Declare(&sharedColumns.Job, env.Column{Name: "work_ahead", Unit: env.Seconds, Backlog: true, About: "work left in the jobs of a lower rank"})
	jobStagesLeft       = env.Declare(&sharedColumns.Job, env.Column{Name: "stages_left", Unit: env.Count, Steady: true, About: "unfinished stages"})
	jobTasksRunning     = env.Declare(&sharedColumns.Job, env.Column{Name: "tasks_running", Unit: env.Count, Steady: true, About: "running tasks"})
	jobCriticalPathTime = env.Declare(&sharedColumns.Job, env.Column{Name: "critical_path_time", Unit: env.Seconds, Steady: true, About: "the greatest critical_path_time of its stages"})
	jobAge              = env.Declare(&sharedColumns.Job, env.Column{Name: "age", Unit: env.Seconds, About: "time since it arrived"})
	jobCandidates       = env.Declare(&sharedColumns.Job, env.Column{Name: "candidates", Unit: env.Count, About: "its stages that can be chosen now"})
	jobEvidence         = env.Declare(&sharedColumns.Job, env.Column{Name: "evidence", Unit: env.Count, Steady: true, About: "past runs of its template behind its estimates"})
	jobAlone            = env.Declare(&sharedColumns.Job, env.Column{Name: "alone", Unit: env.Seconds, Steady: true, About: "time that it would take on an empty cluster, as estimated when it came"})
	jobTimeLeft         = env.Declare(&sharedColumns.Job, env.Column{Name: "time_left", Unit: env.Seconds, About: "time that the rest of it would take on an empty cluster"})
	jobStretch          = env.Declare(&sharedColumns.Job, env.Column{Name: "stretch", Unit: env.Count, About: "age over alone"})
	jobAgeShare         = env.Declare(&sharedColumns.Job, env.Column{Name: "age_share", Unit: env.Ratio, About: "age over that of the oldest job"})
	jobWidth            = env.Declare(&sharedColumns.Job, env.Column{Name: "width", Unit: env.Count, About: "clusters that its work left could fill for its critical_path_time"})
	jobClusterShare     = env.Declare(&sharedColumns.Job, env.Column{Name: "cluster_share", Unit: env.Count, About: "running tasks over the cluster's size"})
	jobWorkExcess       = env.Declare(&sharedColumns.Job, env.Column{Name: "work_excess", Unit: env.Count, About: "weighted_work over the least of any job, less 1"})
	jobWeight           = env.Declare(&sharedColumns.Job, env.Column{Name: "weight", Unit: env.Count, Steady: true, About: "its weight"})
	jobWeightedWork     = env.Declare(&sharedColumns.Job, env.Column{Name: "weighted_work", Unit: env.Seconds, Steady: true, About: "work_left over weight"})
	jobWeightedRank     = env.Declare(&sharedColumns.Job, env.Column{Name: "weighted_rank", Unit: env.Count, About: "jobs with less weighted_work, or as much and older"})
	jobHasDeadline      = env.Declare(&sharedColumns.Job, env.Column{Name: "has_deadline", Unit: env.Flag, Steady: true, About: "it has a deadline; without one, deadline, lateness and the slack columns are 0"})
	jobDeadline         = env.Declare(&sharedColumns.Job, env.Column{Name: "deadline", Unit: env.Seconds, About: "time until its deadline, or 0 after it"})
	jobSlack            = env.Declare(&sharedColumns.Job, env.Column{Name: "slack", Unit: env.Seconds, About: "time until its deadline less time_left, or 0 if that is negative"})
	jobLateness         = env.Declare(&sharedColumns.Job, env.Column{Name: "lateness", Unit: env.Seconds, About: "time by which it will miss its deadline even if it has the cluster to itself"})
	jobSlackRatio       = env.Declare(&sharedColumns.Job, env.Column{Name: "slack_ratio", Unit: env.Count, About: "slack over time_left"})
	jobSlackExcess      = env.Declare(&sharedColumns.Job, env.Column{Name: "slack_excess", Unit: env.Seconds, Backlog: true, About: "slack less lateness, above the least of any job"})
	jobSlackShare       = env.Declare(&sharedColumns.Job, env.Column{Name: "slack_share", Unit: env.Ratio, Backlog: true, About: "slack over drain_time, up to 3: above 1 it can wait for all the others"})
	jobBillLeft         = env.Declare(&sharedColumns.Job, env.Column{Name: "bill_left", Unit: env.Seconds, About: "under objective=cost, the price of its work left now, in seconds of its delay that cost as much"})
	jobWaitGain         = env.Declare(&sharedColumns.Job, env.Column{Name: "wait_gain", Unit: env.Count, About: "under objective=cost, the most that waiting saves on its work left, over what that wait costs"})
)

var (
	globalJobs          = env.Declare(&sharedColumns.Global, env.Column{Name: "jobs", Unit: env.Count, About: "jobs in the system"})
	globalWorkLeft      = env.Declare(&sharedColumns.Global, env.Column{Name: "work_left", Unit: env.Seconds, Backlog: true, About: "work left in all jobs"})
	globalTasksRunning  = env.Declare(&sharedColumns.Global, env.Column{Name: "tasks_running", Unit: env.Count, Backlog: true, About: "running tasks"})
	globalCandidates    = env.Declare(&sharedColumns.Global, env.Column{Name: "candidates", Unit: env.Count, Backlog: true, About: "stages that can be chosen now"})
	globalBusyShare     = env.Declare(&sharedColumns.Global, env.Column{Name: "busy_share", Unit: env.Count, Backlog: true, About: "running tasks over the cluster's size"})
	globalDrainTime     = env.Declare(&sharedColumns.Global, env.Column{Name: "drain_time", Unit: env.Seconds, Backlog: true, About: "time for which the work left would fill the cluster"})
	globalRecentLoad    = env.Declare(&sharedColumns.Global, env.Column{Name: "recent_load", Unit: env.Ratio, About: "share of the cluster that the last 16 or so arrivals asked for, up to 4"})
	globalClusterSize   = env.Declare(&sharedColumns.Global, env.Column{Name: "cluster_size", Unit: env.Count, About: "machines"})
	globalLateShare     = env.Declare(&sharedColumns.Global, env.Column{Name: "late_share", Unit: env.Ratio, Backlog: true, About: "share of the jobs that have lateness"})
	globalPrice         = env.Declare(&sharedColumns.Global, env.Column{Name: "price", Unit: env.Ratio, About: "the price of a machine now, over the mean of the forecast"})
	globalPriceSoon     = env.Declare(&sharedColumns.Global, env.Column{Name: "price_soon", Unit: env.Ratio, About: "the same for the first eighth of the forecast"})
	globalPriceLater    = env.Declare(&sharedColumns.Global, env.Column{Name: "price_later", Unit: env.Ratio, About: "the same for the first third of the forecast"})
	globalPriceLeast    = env.Declare(&sharedColumns.Global, env.Column{Name: "price_least", Unit: env.Ratio, About: "the same for the least price ahead"})
	globalPriceRank     = env.Declare(&sharedColumns.Global, env.Column{Name: "price_rank", Unit: env.Ratio, About: "share of the forecast that is cheaper than now"})
	globalPriceChangeIn = env.Declare(&sharedColumns.Global, env.Column{Name: "price_change_in", Unit: env.Seconds, About: "time to the next change of price"})
	globalCheapestIn    = env.Declare(&sharedColumns.Global, env.Column{Name: "cheapest_in", Unit: env.Seconds, About: "time to the least price ahead"})
)

var edgeCritical = env.Declare(&sharedColumns.Edge, env.Column{Name: "critical", Unit: env.Flag, About: "no other child of the parent has a greater critical_path_time"})

// Features writes the shared columns. Those that cost a few instructions are written whether they are
// wanted or not, since one pass over the rows is quicker than a pass for each column.
func (d *decision) Features(view *env.View, rows *env.Rows) {
	if wantsSome(rows.Stages) {
		d.stageFeatures(rows)
	}
	if wantsSome(rows.Edges) {
		edgeFeatures(rows)
	}
	if wantsSome(rows.Jobs) {
		d.jobFeatures(rows.Jobs)
		d.rankFeatures(rows.Jobs)
	}
	d.globalFeatures(rows)
	if prices := view.Prices(); prices != nil {
		d.priceFeatures(prices, rows)
	}
}

// OptionFeatures has nothing to write, since all the columns of options are a model's own.
func (*decision) OptionFeatures(*env.View, env.Candidate, []int32, env.Table) {}

func wantsSome(t env.Table) bool { return t.WantsAny() && t.Unread != allUnread }
