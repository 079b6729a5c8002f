package features

import (
	"slices"

	"github.com/dagym/dagym/env"
)

// Positions of the shared columns. The model's own follow them.
const (
	stageFrontier = iota
	stageRunnable
	stageCandidate
	stageTasksLeft
	stageTasksRunning
	stageEstimate
	stageWorkLeft
	stageDescendantWork
	stageCriticalWork
	stageCriticalTime
	stageCriticalShare
	stageMostCritical
	stageEvidence
	stageSpread
	stageWaves
	stageRunningAge
	stageOverrun
	sharedStageColumns
)

const (
	jobWorkLeft = iota
	jobWork
	jobRank
	jobWorkAhead
	jobStagesLeft
	jobTasksRunning
	jobCriticalTime
	jobAge
	jobCandidates
	jobEvidence
	jobAlone
	jobTimeLeft
	jobStretch
	jobAgeShare
	jobWidth
	jobClusterShare
	jobWorkExcess
	jobWeight
	jobWeightedWork
	jobWeightedRank
	jobHasDeadline
	jobDeadline
	jobSlack
	jobLateness
	jobSlackRatio
	jobSlackExcess
	jobSlackShare
	sharedJobColumns
)

const (
	globalJobs = iota
	globalWorkLeft
	globalTasksRunning
	globalCandidates
	globalBusyShare
	globalDrainTime
	globalRecentLoad
	globalClusterSize
	globalLateShare
	sharedGlobalColumns
)

// Columns lists the columns of a model's observations: the shared ones, then its own.
func Columns(model *env.Model) env.Columns {
	stage := []env.Column{
		stageFrontier:       {Name: "frontier", Unit: env.Flag, About: "all its parents have finished"},
		stageRunnable:       {Name: "runnable", Unit: env.Flag, About: "on the frontier, with a task yet to start"},
		stageCandidate:      {Name: "candidate", Unit: env.Flag, About: "can be chosen now"},
		stageTasksLeft:      {Name: "tasks_left", Unit: env.Count, About: "unfinished tasks"},
		stageTasksRunning:   {Name: "tasks_running", Unit: env.Count, About: "running tasks"},
		stageEstimate:       {Name: "estimate", Unit: env.Seconds, About: "estimated length of one task"},
		stageWorkLeft:       {Name: "work_left", Unit: env.Seconds, About: "unfinished tasks times the estimate"},
		stageDescendantWork: {Name: "descendant_work", Unit: env.Seconds, About: "work of all descendants, each once"},
		stageCriticalWork:   {Name: "critical_path_work", Unit: env.Seconds, About: "heaviest chain of work left from here to the job's end"},
		stageCriticalTime:   {Name: "critical_path_time", Unit: env.Seconds, About: "longest such chain, each stage counting as one task"},
		stageCriticalShare:  {Name: "critical_share", Unit: env.Ratio, About: "critical_path_work over the job's work left"},
		stageMostCritical:   {Name: "most_critical", Unit: env.Flag, About: "its job's first candidate with the greatest critical_path_work"},
		stageEvidence:       {Name: "evidence", Unit: env.Count, About: "its finished tasks, from which an uncertain estimate learns"},
		stageSpread:         {Name: "spread", Unit: env.Ratio, About: "expected deviation of the logarithm of the estimate's error"},
		stageWaves:          {Name: "waves", Unit: env.Count, About: "tasks yet to start, over the cluster's size"},
		stageRunningAge:     {Name: "running_age", Unit: env.Seconds, About: "mean time for which its running tasks have run"},
		stageOverrun:        {Name: "overrun", Unit: env.Count, About: "running_age over the estimate"},
	}
	job := []env.Column{
		jobWorkLeft:     {Name: "work_left", Unit: env.Seconds, About: "estimated work of its unfinished tasks"},
		jobWork:         {Name: "work", Unit: env.Seconds, About: "estimated work of all its tasks"},
		jobRank:         {Name: "rank", Unit: env.Count, About: "jobs with less work left, or as much and older"},
		jobWorkAhead:    {Name: "work_ahead", Unit: env.Seconds, About: "work left in those jobs"},
		jobStagesLeft:   {Name: "stages_left", Unit: env.Count, About: "unfinished stages"},
		jobTasksRunning: {Name: "tasks_running", Unit: env.Count, About: "running tasks"},
		jobCriticalTime: {Name: "critical_path_time", Unit: env.Seconds, About: "the greatest critical_path_time of its stages"},
		jobAge:          {Name: "age", Unit: env.Seconds, About: "time since it arrived"},
		jobCandidates:   {Name: "candidates", Unit: env.Count, About: "its stages that can be chosen now"},
		jobEvidence:     {Name: "evidence", Unit: env.Count, About: "past runs of its template behind its estimates"},
		jobAlone:        {Name: "alone", Unit: env.Seconds, About: "time that it would take on an empty cluster, as estimated when it came"},
		jobTimeLeft:     {Name: "time_left", Unit: env.Seconds, About: "time that the rest of it would take on an empty cluster"},
		jobStretch:      {Name: "stretch", Unit: env.Count, About: "age over alone"},
		jobAgeShare:     {Name: "age_share", Unit: env.Ratio, About: "age over that of the oldest job"},
		jobWidth:        {Name: "width", Unit: env.Count, About: "clusters that its work left could fill for its critical_path_time"},
		jobClusterShare: {Name: "cluster_share", Unit: env.Count, About: "running tasks over the cluster's size"},
		jobWorkExcess:   {Name: "work_excess", Unit: env.Count, About: "weighted_work over the least of any job, less 1"},
		jobWeight:       {Name: "weight", Unit: env.Count, About: "its weight"},
		jobWeightedWork: {Name: "weighted_work", Unit: env.Seconds, About: "work_left over weight"},
		jobWeightedRank: {Name: "weighted_rank", Unit: env.Count, About: "jobs with less weighted_work, or as much and older"},
		jobHasDeadline:  {Name: "has_deadline", Unit: env.Flag, About: "it has a deadline; without one, the next six columns are 0"},
		jobDeadline:     {Name: "deadline", Unit: env.Seconds, About: "time until its deadline, or 0 after it"},
		jobSlack:        {Name: "slack", Unit: env.Seconds, About: "time until its deadline less time_left, or 0 if that is negative"},
		jobLateness:     {Name: "lateness", Unit: env.Seconds, About: "time by which it will miss its deadline even if it has the cluster to itself"},
		jobSlackRatio:   {Name: "slack_ratio", Unit: env.Count, About: "slack over time_left"},
		jobSlackExcess:  {Name: "slack_excess", Unit: env.Seconds, About: "slack less lateness, above the least of any job"},
		jobSlackShare:   {Name: "slack_share", Unit: env.Ratio, About: "slack over drain_time, up to 3: above 1 it can wait for all the others"},
	}
	global := []env.Column{
		globalJobs:         {Name: "jobs", Unit: env.Count, About: "jobs in the system"},
		globalWorkLeft:     {Name: "work_left", Unit: env.Seconds, About: "work left in all of them"},
		globalTasksRunning: {Name: "tasks_running", Unit: env.Count, About: "running tasks"},
		globalCandidates:   {Name: "candidates", Unit: env.Count, About: "stages that can be chosen now"},
		globalBusyShare:    {Name: "busy_share", Unit: env.Count, About: "running tasks over the cluster's size"},
		globalDrainTime:    {Name: "drain_time", Unit: env.Seconds, About: "time for which the work left would fill the cluster"},
		globalRecentLoad:   {Name: "recent_load", Unit: env.Ratio, About: "share of the cluster that the last 16 or so arrivals asked for, up to 4"},
		globalClusterSize:  {Name: "cluster_size", Unit: env.Count, About: "machines"},
		globalLateShare:    {Name: "late_share", Unit: env.Ratio, About: "share of the jobs that have lateness"},
	}
	own := model.Columns
	return env.Columns{
		Stage: join(stage, own.Stage), Job: join(job, own.Job),
		Global: join(global, own.Global), Option: append([]env.Column{}, own.Option...),
	}
}

// join lets a model's column keep its name when a later release gives that to a shared one.
func join(shared, own []env.Column) []env.Column {
	for i := range shared {
		if slices.ContainsFunc(own, func(c env.Column) bool { return c.Name == shared[i].Name }) {
			shared[i].Name = "shared_" + shared[i].Name
		}
	}
	return slices.Concat(shared, own)
}
