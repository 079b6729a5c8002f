package catalog

import (
	"fmt"

	"github.com/dagym/dagym/env"
)

// Caveats says what a reader must know before trusting this policy's score on a setup.
func (c Contender) Caveats(setup *env.Setup) []string {
	var caveats []string
	if c.Searches && !setup.Searchable() {
		caveats = append(caveats, fmt.Sprintf("%s played as its base policy, because the %s model cannot redraw its durations.", c.Name, setup.Model().Name))
	}
	return caveats
}
