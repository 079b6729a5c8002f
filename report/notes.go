package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// sentences joins two lists, without the empty ones. It is never nil, so that JSON has a list.
func sentences(given []string, found ...string) []string {
	return slices.DeleteFunc(append(append([]string{}, given...), found...), func(s string) bool { return s == "" })
}

// listed joins what says gives for each policy, where that is not empty.
func (c *Comparison) listed(says func(*Score) string) string {
	var parts []string
	for i := range c.Policies {
		parts = append(parts, says(&c.Policies[i]))
	}
	return strings.Join(sentences(nil, parts...), ", ")
}

// sentence is empty if the list that it would hold is.
func sentence(format, list string) string {
	if list == "" {
		return ""
	}
	return fmt.Sprintf(format, list)
}

func (c *Comparison) backlogWarning(j *judge) string {
	var growing []string
	for _, r := range j.rows {
		if r.grows {
			quarter := func(k int) Figure { return r.mean(func(e *Episode) float64 { return e.Backlog.Quarters[k] }) }
			growing = append(growing, fmt.Sprintf("%s (%s jobs in the system in the second quarter, %s in the last)", r.name, quarter(1).fixed(0), quarter(3).fixed(0)))
		}
	}
	return sentence("The backlog grows through the episode under %s. Such a policy's mean depends on the episode's length, so it gets no verdict: lower the load.",
		strings.Join(growing, ", "))
}

func (c *Comparison) truncationWarning() string {
	return sentence("No verdict for %s: a limit cut the episodes short, so the policies were not scored on the same work. "+
		"Where the cuts fall at different simulated times there is no ratio either. Raise the limit; max_time, unlike max_steps, cuts all at one time.",
		c.listed(func(s *Score) string {
			if s.Withheld != cutShort {
				return ""
			}
			return s.Name
		}))
}

func (c *Comparison) truncationNote() string {
	return sentence("Episodes were truncated: %s. An unfinished job counts with its time so far, and one that had not arrived does not count.",
		c.listed(func(s *Score) string {
			if s.Truncated == 0 {
				return ""
			}
			return fmt.Sprintf("%d of %d under %s", s.Truncated, c.Settings.Episodes*max(1, len(s.Members)), s.Name)
		}))
}

func (c *Comparison) luckNote(j *judge) string {
	switch {
	case j.overlap == 1:
		return "Every seed gives the same jobs, so this is one observation: it has ratios, but no intervals and no verdict."
	case j.episodes == 1:
		return "One episode gives no interval, so any difference may be luck."
	case !j.givesIntervals():
		return "The windows overlap so much that they are one observation, which gives no interval: take fewer jobs in each, or a longer trace."
	case j.overlap > 0:
		return fmt.Sprintf("The windows overlap, so the intervals count the %d episodes as %.1f independent ones.", j.episodes, j.independent())
	case c.Policies[0].MeanJCTCI95 == 0:
		return fmt.Sprintf("Every seed gives the same result under %s, so the episodes say nothing about other jobs.", c.Policies[0].Name)
	}
	return ""
}

func (c *Comparison) settingsNote() string {
	own := map[string]string{}
	for _, s := range c.Policies {
		maps.Copy(own, s.Set)
	}
	if len(own) == 0 {
		return ""
	}
	return sentence("Policies under different settings cannot be ranked, since the cluster's rules differ too: %s.", c.listed(func(s *Score) string {
		text := s.Name + " with"
		for _, key := range slices.Sorted(maps.Keys(own)) {
			value, ok := s.Set[key]
			if !ok {
				value = c.Settings.Set[key]
			}
			text += " " + key + "=" + value
		}
		return text
	}))
}

func (c *Comparison) groupNote() string {
	return sentence("These rows are means over several policies, and their intervals cover the spread among those as well as the episodes: %s.",
		c.listed(func(s *Score) string {
			if len(s.Members) < 2 {
				return ""
			}
			return fmt.Sprintf("%s (%d)", s.Name, len(s.Members))
		}))
}

func (c *Comparison) tunedNote() string {
	return sentence("Baselines with settings fitted to this scenario: %s.", c.listed(func(s *Score) string {
		if s.Tuned == s.Name {
			return ""
		}
		return s.Tuned
	}))
}

func fairNote(fair *Run) string {
	if fair == nil {
		return ""
	}
	return fmt.Sprintf("Unfairness adds up the seconds by which jobs end later than under %s.", fair.Name)
}
