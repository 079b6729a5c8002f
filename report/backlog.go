package report

import (
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/workload"
)

// Backlog says how the number of jobs in the system went while jobs were arriving.
type Backlog struct {
	// Quarters has the mean number in each quarter of the time from the first arrival to the last.
	Quarters [4]float64 `json:"quarters"`
	// Unhindered is what the last quarter would have had if each job took only its time alone.
	Unhindered float64 `json:"unhindered"`
}

func backlogOf(result env.Result) (backlog Backlog) {
	if len(result.Jobs) == 0 {
		return backlog
	}
	begin := result.Jobs[0].Arrival
	quarter := (result.Jobs[len(result.Jobs)-1].Arrival - begin) / 4
	if quarter <= 0 {
		return backlog
	}
	shareOf := func(k int, arrival, stay env.Time) float64 {
		from := begin + env.Time(k)*quarter
		return float64(max(0, min(arrival+stay, from+quarter)-max(arrival, from))) / float64(quarter)
	}
	for id, job := range result.Jobs {
		for k := range backlog.Quarters {
			backlog.Quarters[k] += shareOf(k, job.Arrival, result.Completion(id))
		}
		backlog.Unhindered += shareOf(3, job.Arrival, job.Alone)
	}
	return backlog
}

// A backlog that grows evenly from nothing has quarters in the proportions 1 : 3 : 5 : 7, and
// one that settles has equal ones after the first. These bounds lie between the two.
const (
	lastToSecond = 1.7
	lastToThird  = 1.2
	// Every stream begins empty and fills up for a while. That is not taken for growth unless
	// this many jobs are held up in the end, and they outnumber those that need their time anyway.
	fewestHeldUp = 8
	// A few episodes cannot pass a t test, but so many jobs held up speak for themselves.
	plainlyHeldUp = 50
)

// backlogGrows reports whether a stream's backlog rises to the end, so that the mean completion
// time depends on the episode's length. A batch or a trace has no length to choose.
func (r *row) backlogGrows(d design, settings Settings) bool {
	if settings.Scenario != string(workload.Stream) {
		return false
	}
	quarter := func(k int) sample { return r.sample(func(e *Episode) float64 { return e.Backlog.Quarters[k] }) }
	second, third, last := quarter(1), quarter(2), quarter(3)
	unhindered := r.sample(func(e *Episode) float64 { return e.Backlog.Unhindered }).mean()
	heldUp := last.mean() - unhindered
	switch {
	case last.mean() < lastToSecond*second.mean() || last.mean() < lastToThird*third.mean():
		return false
	case heldUp < max(fewestHeldUp, unhindered):
		return false
	}
	always := slices.Min(residuals(last.byEpisode(), second.byEpisode(), 1)) > 0
	return d.pair(last, second).significant() || always && heldUp > plainlyHeldUp
}
