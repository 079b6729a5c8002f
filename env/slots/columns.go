package slots

import "github.com/dagym/dagym/env"

const (
	stageReady = iota
	stageShare
	stageUnstartedTime
	stagePathTime
	stageLongestPath
	stageColumns
)

const (
	jobUnstartedTime = iota
	jobUnstartedExcess
	jobLeastUnstarted
	jobReadyWaves
	jobExpectedTime
	jobExpectedExcess
	jobHasRoom
	jobFirstWithRoom
	jobArrivalsInTask
	jobArrivalsInWork
	jobColumns
)

const (
	globalFree = iota
	globalFreeShare
	globalReadyJobs
	globalReadyWaves
	globalUnstartedTime
	globalRunningLength
	globalLeastUnstarted
	globalShortestTask
	globalComingWaves
	globalStageDelay
	globalAnyRoom
	globalArrivalsInBusyTask
	globalUntriedShare
	globalColumns
)

const (
	optionShare = iota
	optionAdded
	optionJobShare
	optionIsLargest
	optionIsSmallest
	optionLeftFree
	optionLeftFreeShare
	optionBeyondFree
	optionStageTime
	optionTaskLength
	optionFillsRoom
	optionOverRoom
	optionUnderRoom
	optionColumns
)

// columns of a stage depend on its job alone, and not on the time.
func columns() env.Columns {
	return env.Columns{
		Stage: []env.Column{
			stageReady:         {Name: "ready", Unit: env.Flag, About: "submitted, with a task yet to start"},
			stageShare:         {Name: "share", Unit: env.Ratio, About: "share of the slots that run its tasks"},
			stageUnstartedTime: {Name: "unstarted_time", Unit: env.Seconds, About: "unstarted work over the number of slots"},
			stagePathTime:      {Name: "path_time", Unit: env.Seconds, About: "critical_path_time plus critical_path_work over the number of slots"},
			stageLongestPath:   {Name: "longest_path", Unit: env.Flag, About: "its job's first ready stage with the greatest path_time"},
		},
		Job: []env.Column{
			jobUnstartedTime:   {Name: "unstarted_time", Unit: env.Seconds, About: "unstarted work over the number of slots"},
			jobUnstartedExcess: {Name: "unstarted_excess", Unit: env.Count, About: "its unstarted_time over least_unstarted_time, less 1, or 0: observed as the log of the ratio"},
			jobLeastUnstarted:  {Name: "least_unstarted", Unit: env.Flag, About: "the oldest job with a ready stage and the least unstarted work"},
			jobReadyWaves:      {Name: "ready_waves", Unit: env.Count, About: "unstarted tasks of its ready stages over the number of slots"},
			jobExpectedTime:    {Name: "expected_time", Unit: env.Seconds, About: "unstarted_time as least-work corrects it; without a ready stage, this and the next five are 0"},
			jobExpectedExcess:  {Name: "expected_excess", Unit: env.Count, About: "its expected_time over the least of a job with room, less 1, or 0"},
			jobHasRoom:         {Name: "has_room", Unit: env.Flag, About: "reserve would let its longest_path stage start a task"},
			jobFirstWithRoom:   {Name: "first_with_room", Unit: env.Flag, About: "the oldest job with room and the least expected_time"},
			jobArrivalsInTask:  {Name: "arrivals_in_task", Unit: env.Count, About: "jobs that lately came in the time of one task of that stage"},
			jobArrivalsInWork:  {Name: "arrivals_in_work", Unit: env.Count, About: "jobs that lately came in its expected_time"},
		},
		Global: []env.Column{
			globalFree:               {Name: "free", Unit: env.Count, About: "slots that run no task"},
			globalFreeShare:          {Name: "free_share", Unit: env.Ratio, About: "their share of the slots"},
			globalReadyJobs:          {Name: "ready_jobs", Unit: env.Count, About: "jobs that have a ready stage"},
			globalReadyWaves:         {Name: "ready_waves", Unit: env.Count, About: "unstarted tasks of all ready stages over the number of slots"},
			globalUnstartedTime:      {Name: "unstarted_time", Unit: env.Seconds, About: "all jobs' unstarted work over the number of slots"},
			globalRunningLength:      {Name: "running_length", Unit: env.Seconds, About: "harmonic mean of the running tasks' estimates: the time in which as many slots come free"},
			globalLeastUnstarted:     {Name: "least_unstarted_time", Unit: env.Seconds, About: "the least unstarted_time of a job with a ready stage"},
			globalShortestTask:       {Name: "shortest_task", Unit: env.Seconds, About: "the least estimate of a ready stage"},
			globalComingWaves:        {Name: "coming_waves", Unit: env.Count, About: "tasks of the stages that wait only for running tasks or their delay, over the number of slots"},
			globalStageDelay:         {Name: "stage_delay", Unit: env.Seconds, About: "the time that submitting a stage takes"},
			globalAnyRoom:            {Name: "any_room", Unit: env.Flag, About: "some job has room"},
			globalArrivalsInBusyTask: {Name: "arrivals_in_busy_task", Unit: env.Count, About: "jobs that lately came in the time of the workload's busy task"},
			globalUntriedShare:       {Name: "untried_share", Unit: env.Ratio, About: "share of the slots that reserve allows a job whose stage is untried"},
		},
		Option: []env.Column{
			optionShare:         {Name: "share", Unit: env.Ratio, About: "the quota over the number of slots"},
			optionAdded:         {Name: "added", Unit: env.Count, About: "the quota less the stage's running tasks"},
			optionJobShare:      {Name: "job_share", Unit: env.Ratio, About: "share of the slots that the job has once the quota is used"},
			optionIsLargest:     {Name: "is_largest", Unit: env.Flag, About: "no option gives more"},
			optionIsSmallest:    {Name: "is_smallest", Unit: env.Flag, About: "no option gives less"},
			optionLeftFree:      {Name: "left_free", Unit: env.Count, About: "slots that are then still free"},
			optionLeftFreeShare: {Name: "left_free_share", Unit: env.Ratio, About: "their share of the slots"},
			optionBeyondFree:    {Name: "beyond_free", Unit: env.Ratio, About: "share of the slots that it claims as they come free later"},
			optionStageTime:     {Name: "stage_time", Unit: env.Seconds, About: "the stage's estimate times the whole waves that its tasks left need at that quota"},
			optionTaskLength:    {Name: "task_length", Unit: env.Seconds, About: "the stage's estimate: how long the slots are taken for"},
			optionFillsRoom:     {Name: "fills_room", Unit: env.Flag, About: "the quota that reserve would give the stage"},
			optionOverRoom:      {Name: "over_room", Unit: env.Count, About: "tasks above that quota"},
			optionUnderRoom:     {Name: "under_room", Unit: env.Count, About: "tasks below it"},
		},
	}
}
