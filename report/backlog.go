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
const lastToSecond, lastToThird = 1.7, 1.2

// Every episode begins empty, and a cluster that keeps up may take all of a short one to fill.
// That rise is beyond luck too, so growth must also be large, in jobs held up in the last quarter.
const (
	fewestHeldUp = 8
	// With this share of the episode's jobs held up, any rise that is beyond luck counts.
	largeShare = 0.08
	// Slower growth needs so many, and a last quarter that is surely this multiple of the second.
	manyHeldUp, beyondFilling = 30, 1.25
	// A few episodes cannot pass a t test. There the large share, kept within these bounds,
	// speaks for itself if every episode rises.
	leastPlain, mostPlain = 50, 100
)

// backlogGrows reports whether the backlog rises to the end, so that the mean completion time
// depends on the episode's length. A batch or a trace has no length to choose.
func (r *row) backlogGrows(d design, settings Settings) bool {
	if kind := settings.Scenario; kind != string(workload.Stream) && kind != string(workload.Window) {
		return false
	}
	quarter := func(k int, factor float64) sample {
		return r.sample(func(e *Episode) float64 { return factor * e.Backlog.Quarters[k] })
	}
	second, third, last := quarter(1, 1), quarter(2, 1), quarter(3, 1)
	unhindered := r.sample(func(e *Episode) float64 { return e.Backlog.Unhindered }).mean()
	heldUp, large := last.mean()-unhindered, largeShare*float64(settings.Jobs)
	switch {
	case last.mean() < lastToSecond*second.mean() || last.mean() < lastToThird*third.mean():
		return false
	case heldUp < max(fewestHeldUp, unhindered):
		return false
	case heldUp > large && d.pair(last, second).significant():
		return true
	case heldUp > manyHeldUp && d.pair(last, quarter(1, beyondFilling)).significant():
		return true
	}
	always := slices.Min(residuals(last.byEpisode(), second.byEpisode(), 1)) > 0
	return always && heldUp > min(max(large, leastPlain), mostPlain)
}
