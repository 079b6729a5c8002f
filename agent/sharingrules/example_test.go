package sharingrules_test

import (
	"fmt"

	"github.com/dagym/dagym/agent/sharingrules"
)

func ExampleBaselines() {
	for _, baseline := range sharingrules.Baselines() {
		fmt.Print(baseline.Name, " ")
	}
	// Output: ss ss-compact ss-sjf ss-thrifty random ce cs wsw edf least-slack atc
}
