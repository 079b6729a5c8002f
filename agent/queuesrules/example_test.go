package queuesrules_test

import (
	"fmt"

	"github.com/dagym/dagym/agent/queuesrules"
)

func ExampleBaselines() {
	for _, baseline := range queuesrules.Baselines() {
		fmt.Print(baseline.Name, " ")
	}
	// Output: fifo stf srjf bottleneck tail wsw edf least-slack atc random
}
