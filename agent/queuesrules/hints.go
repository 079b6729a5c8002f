package queuesrules

import (
	"math"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/queues"
)

// Model is queues.Model with a column that tells what the bottleneck baseline would do.
func Model() *env.Model {
	model := queues.Model()
	model.Hints = &env.Hints{New: func() env.Hinter { return &hinter{} }, Columns: env.Columns{Stage: []env.Column{
		{Name: "least_product", Unit: env.Flag, About: "the offered worker's oldest entry with the least unstarted_work times the root of largest_entry"},
	}}}
	return model
}

type hinter struct {
	byProduct env.JobOrder
	own       []env.Candidate
}

func (h *hinter) Features(view *env.View, rows *env.Rows) {
	workers := view.Own().(*queues.View)
	if !workers.Offers() {
		return
	}
	seconds := func(t env.Time) float64 { return float64(float32(max(0, t)) * 1e-6) }
	jobs := h.byProduct.Update(view, func(job *env.Job) (float64, bool) {
		work := env.Time(job.Unstarted()) * job.Stage(0).Estimate()
		return seconds(work) * math.Sqrt(seconds(workers.LargestEntry(job))), job.Unstarted() > 0
	})
	var first *env.Job
	h.own = h.own[:0]
	for position := 0; position < jobs && len(h.own) == 0; position++ {
		first, _ = h.byProduct.At(position)
		h.own = workers.CandidatesOf(first, h.own)
	}
	for _, w := range rows.Wanted {
		if w.Job == first && len(w.Stages) > 0 {
			rows.Stages.Row(w.First)[0] = 1
		}
	}
}

func (*hinter) OptionFeatures(*env.View, env.Candidate, []int32, env.Table) {}
