package features

import (
	"slices"

	"github.com/dagym/dagym/env"
)

// These bound a relative price, a bill in seconds of delay, and the gain of a wait.
const mostPrice, mostBill, mostGain = 10, 1e9, 1e3

// priceFeatures fills the columns that are 0 where machines are free. Prices are given over the mean
// of their forecast, so that a policy carries over to another currency.
func (d *decision) priceFeatures(p *env.Prices, rows *env.Rows) {
	if rows.WantsGlobal(globalPrice, globalPriceSoon, globalPriceLater, globalPriceLeast, globalPriceRank, globalPriceChangeIn, globalCheapestIn) {
		z, mean, cheaper := rows.Global, max(1e-300, p.Mean(len(p.Ahead))), 0.0
		relative := func(price float64) float32 { return float32(min(mostPrice, price/mean)) }
		least, _ := p.Range()
		for _, price := range p.Ahead {
			cheaper += float64(env.Bit(price < p.Now))
		}
		z[globalPrice], z[globalPriceLeast] = relative(p.Now), relative(least)
		z[globalPriceSoon], z[globalPriceLater] = relative(p.Mean(len(p.Ahead)/8)), relative(p.Mean(len(p.Ahead)/3))
		z[globalPriceRank], z[globalPriceChangeIn] = float32(cheaper/float64(max(1, len(p.Ahead)))), float32(p.ChangeIn)
		z[globalCheapestIn] = float32(float64(max(0, slices.Index(p.Ahead, least))) * p.Step)
	}
	if rows.Jobs.Wants(jobBillLeft) {
		d.bills(rows.Jobs, jobBillLeft, p.Now, mostBill)
	}
	if rows.Jobs.Wants(jobWaitGain) {
		d.bills(rows.Jobs, jobWaitGain, p.Fall(1), mostGain)
	}
}

// bills multiplies a price by each job's work left, in seconds of the job's delay.
func (d *decision) bills(t env.Table, column int, price, most float64) {
	for row := 0; row < len(d.jobs) && price > 0; row++ {
		job := d.jobs[row]
		t.Row(row)[column] = float32(min(most, price*job.WorkLeft().Seconds()*d.view.Exchange(job)))
	}
}
