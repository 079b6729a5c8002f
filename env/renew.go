package env

// RenewTask is EndTask and then StartTask for the same stage, at less cost.
func (c *Core) RenewTask(job *Job, stage int, took Time) {
	if c.setup.learns {
		c.renewAndLearn(job, stage, took)
		return
	}
	s := &job.stages[stage]
	s.unstarted--
	s.starts += took
	job.revision++
	job.unstarted--
	job.workLeft -= s.estimate
	c.tasks++
}

func (c *Core) renewAndLearn(job *Job, stage int, took Time) {
	c.EndTask(job, stage, took)
	c.StartTask(job, stage)
}
