package sparkrules_test

import (
	"fmt"

	"github.com/dagym/dagym/agent/sparkrules"
)

func ExampleBaselines() {
	for _, baseline := range sparkrules.Baselines() {
		fmt.Println(baseline.Name, len(baseline.Params))
	}
	// Output:
	// fair 0
	// fifo 0
	// sjf-cp 0
	// weighted-fair 1
	// srpt 4
	// srpt-curve 4
	// srpt-wary 6
	// wsw 2
	// edf 1
	// least-slack 1
	// atc 2
	// cap 1
	// pcaps 2
	// defer 3
	// random 0
}
