package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/search"
	"github.com/dagym/dagym/settings"
)

func searchSettings() []settings.Setting {
	return []settings.Setting{{Name: "actions", Default: "6"}, {Name: "rollouts", Default: "2"}, {Name: "horizon", Default: "1.5"}}
}

// searchPolicy reads what follows "search:". All but the search's own settings names its base.
func (s Spec) searchPolicy(text, rest string) (Contender, error) {
	refuse := func(err error) (Contender, error) {
		return Contender{}, SpecError{fmt.Errorf("policy %s: %w", text, err)}
	}
	var others []string
	given := map[string]string{}
	for part := range strings.SplitSeq(rest, ":") {
		key, value, _ := strings.Cut(part, "=")
		if _, twice := given[key]; twice {
			return refuse(fmt.Errorf("%s is set twice", key))
		}
		if slices.ContainsFunc(searchSettings(), func(s settings.Setting) bool { return s.Name == key }) {
			given[key] = value
		} else {
			others = append(others, part)
		}
	}
	baseName, ok := strings.CutPrefix(strings.Join(others, ":"), "base=")
	if !ok {
		return refuse(errors.New("name the policy to improve, as in search:base=fair"))
	}
	values, _ := settings.Resolve(searchSettings(), given) // Only known keys were kept.
	options := search.Options{
		Actions: values.Int("actions", 2, 1000), Rollouts: values.Int("rollouts", 1, 1000), Horizon: values.Float("horizon", 0.01, 1000),
	}
	if err := values.Err(); err != nil {
		return refuse(err)
	}
	base, err := s.Policy(baseName)
	switch {
	case err != nil:
		return Contender{}, err
	case base.Searches:
		return refuse(errors.New("the base of a search cannot be a search"))
	case base.Baseline != nil && base.Baseline.Remembers:
		return refuse(fmt.Errorf("%s remembers the episode so far, so it cannot take over in the middle of one", base.Baseline.Name))
	}
	contender := base
	contender.Name, contender.Baseline, contender.Searches = text, nil, true
	contender.New = func() agent.Policy { return search.New(base.New, options) }
	return contender, nil
}
