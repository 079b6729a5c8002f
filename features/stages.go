package features

import "github.com/dagym/dagym/env"

func (d *decision) stageFeatures(rows *env.Rows) {
	t := &rows.Stages
	descendants, offers, ages := t.Wants(stageDescendantWork), t.Wants(stageCandidate, stageMostCritical), t.Wants(stageRunningAge, stageOverrun)
	for i := range rows.Wanted {
		w := &rows.Wanted[i]
		perWork := 1 / float32(max(1, w.Job.WorkLeft()))
		for k, index := range w.Stages {
			x, s := t.Row(w.First+k), w.Job.Stage(int(index))
			x[stageFrontier], x[stageRunnable] = env.Bit(s.Unblocked()), env.Bit(s.Runnable())
			x[stageTasksLeft], x[stageTasksRunning], x[stageWaves] = float32(s.Left()), float32(s.Running()), float32(s.Unstarted())*d.perMachine
			x[stageEstimate], x[stageWorkLeft] = seconds(s.Estimate()), seconds(s.WorkLeft())
			x[stageCriticalPathWork], x[stageCriticalPathTime] = seconds(s.CriticalWork()), seconds(s.CriticalTime())
			x[stageCriticalShare] = float32(s.CriticalWork()) * perWork
			x[stageEvidence], x[stageSpread] = float32(s.Evidence()), float32(s.Spread())
			if descendants {
				x[stageDescendantWork] = seconds(w.Job.DescendantWork(int(index)))
			}
			if ages && s.Running() > 0 {
				x[stageRunningAge] = seconds(s.RunningAge(d.now))
				x[stageOverrun] = x[stageRunningAge] / d.divisor(x[stageEstimate])
			}
		}
		if offers && len(w.Stages) > 0 {
			markCandidates(t, w, d.offers.of(d.view, w.Job))
		}
	}
}

// markCandidates flags the rows of a job's candidates, and that of the most critical one.
func markCandidates(t *env.Table, w *env.JobRows, offered []env.Candidate) {
	k, critical, most := 0, -1, env.Time(-1)
	for _, c := range offered {
		for k < len(w.Stages)-1 && int(w.Stages[k]) < c.Stage {
			k++
		}
		row := -1
		if int(w.Stages[k]) == c.Stage {
			row = w.First + k
			t.Row(row)[stageCandidate] = 1
		}
		if work := w.Job.Stage(c.Stage).CriticalWork(); work > most {
			critical, most = row, work
		}
	}
	if critical >= 0 {
		t.Row(critical)[stageMostCritical] = 1
	}
}

func edgeFeatures(rows *env.Rows) {
	for _, w := range rows.Wanted {
		row := w.FirstEdge
		for _, stage := range w.Stages {
			parent := w.Job.Stage(int(stage))
			for _, child := range w.Job.Children(int(stage)) {
				rows.Edges.Row(row)[edgeCritical] = env.Bit(parent.Estimate()+w.Job.Stage(int(child)).CriticalTime() >= parent.CriticalTime())
				row++
			}
		}
	}
}
