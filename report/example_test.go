package report_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/report"
)

func Example() {
	spec := catalog.Spec{Env: "spark", Scenario: "batch"}
	setup, err := spec.Open()
	if err != nil {
		log.Fatal(err)
	}
	plan := report.Plan{Setup: setup, Seed: 1000, Episodes: 10, Workers: 2}
	for _, name := range []string{"fair", "srpt"} {
		policy, err := spec.Policy(name)
		if err != nil {
			log.Fatal(err)
		}
		plan.Contenders = append(plan.Contenders, report.Contender{Name: name, New: policy.New})
	}
	records, err := plan.Play(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	comparison, err := report.Compare(records)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("against fair, srpt is", comparison.Policies[1].Verdict)
	// Output: against fair, srpt is better
}
