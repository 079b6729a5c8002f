package page

import (
	"fmt"
	"math"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/report"
)

// finding says in plain words how a policy did against the first.
type finding struct{ Policy, Text string }

func (p Point) findings() []finding {
	var findings []finding
	for i, s := range p.Policies[1:] {
		text := difference("a mean completion time", p.Labels[0], s.Ratio, s.RatioCI95)
		if p.objective() != string(env.JCT) {
			text = difference("a "+p.objective(), p.Labels[0], s.ObjectiveRatio, s.ObjectiveRatioCI95) + " It " + text
		}
		findings = append(findings, finding{p.Labels[i+1], text})
	}
	return findings
}

func difference(what, first string, ratio, margin report.Figure) string {
	change, room := 100*(float64(ratio)-1), 100*float64(margin)
	switch {
	case math.IsNaN(change):
		return fmt.Sprintf("has %s that cannot be set against %s, where it is 0.", what, first)
	case change == 0 && !(room > 0):
		return fmt.Sprintf("has %s equal to that of %s.", what, first)
	}
	direction := "above"
	if change < 0 {
		direction = "below"
	}
	claim := fmt.Sprintf("has %s %.1f%% %s that of %s", what, math.Abs(change), direction, first)
	switch {
	case math.IsNaN(room):
		return claim + ". One episode cannot tell whether that is luck."
	case math.Abs(change) > room:
		return fmt.Sprintf("%s, give or take %.1f%%. The difference is real.", claim, room)
	}
	return fmt.Sprintf("%s, give or take %.1f%%. That may be luck; more episodes would narrow it down.", claim, room)
}
