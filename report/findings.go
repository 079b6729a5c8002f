package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Findings gives the answer in sentences: who wins and how surely, how each policy that is no
// baseline stands to the best one, how much room is left, and how near a replay comes.
func (c *Comparison) Findings() []string {
	found := []string{c.winnerFinding()}
	for _, s := range c.Policies {
		told := c.Winner != nil && s.BestBaseline != nil && c.Winner.Name == s.Name && c.Winner.RunnerUp.Against == s.BestBaseline.Against
		if s.BestBaseline != nil && !told {
			found = append(found, fmt.Sprintf("%s has %s", s.Name, c.inWords(*s.BestBaseline, "the best baseline")))
		}
	}
	return sentences(found, c.floorFinding(), c.replayFinding())
}

func (c *Comparison) winnerFinding() string {
	if c.Winner == nil {
		return ""
	}
	lead := "%s is ahead, with %s"
	switch d := c.Winner.RunnerUp; {
	case d.Verdict == Better:
		lead = "%s wins, with %s"
	case d.Ratio == 1:
		lead = "There is no single winner: %s has %s"
	}
	return fmt.Sprintf(lead, c.Winner.Name, c.inWords(c.Winner.RunnerUp, "the runner-up"))
}

// inWords continues a sentence such as "srpt has ...".
func (c *Comparison) inWords(d Difference, role string) string {
	what, other := "a "+c.Settings.Objective().Name, fmt.Sprintf("that of %s, %s", role, d.Against)
	change := 100 * (d.Ratio - 1)
	var claim string
	switch {
	case d.Withheld == cutShort:
		return fmt.Sprintf("%s that cannot be set against %s, since episodes were truncated.", what, other)
	case !change.Known():
		claim = fmt.Sprintf("%s above %s, which is 0", what, other)
	case change == 0:
		return fmt.Sprintf("%s equal to %s.", what, other)
	case change < 0:
		claim = fmt.Sprintf("%s %.1f%% below %s", what, -change, other)
	default:
		claim = fmt.Sprintf("%s %.1f%% above %s", what, change, other)
	}
	if !math.IsNaN(float64(d.Low)) {
		claim += fmt.Sprintf(" (ratio %s)", d.RatioText())
	}
	switch {
	case d.Verdict == Better || d.Verdict == Worse:
		return claim + ". The difference is clear."
	case d.Verdict == Unclear:
		return claim + ". That may be luck."
	case d.Withheld == oneObservation:
		return claim + ". One observation cannot tell whether that holds for other jobs."
	case d.Withheld == againstBacklog:
		return claim + fmt.Sprintf(". That depends on the episode's length, since the backlog grows under %s.", d.Against)
	case d.Withheld == growingBacklog:
		return claim + ". That depends on the episode's length, since its backlog grows."
	}
	return claim + ". They play under different settings, so that does not rank them."
}

func (c *Comparison) floorFinding() string {
	if !c.Floor.Known() {
		return ""
	}
	best := slices.MinFunc(c.Policies, func(a, b Score) int { return cmp.Compare(a.MeanJCT, b.MeanJCT) })
	return fmt.Sprintf("No policy can have a mean completion time below the floor of %s s, which is %s of the best here.", c.Floor, (c.Floor / best.MeanJCT).percent())
}
