package ppo_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/catalog"
)

// Any model in the catalog trains this way, also one that the program has added itself.
func ExampleTrain() {
	spec := catalog.Spec{Env: "slots", Workload: "fork-join", Jobs: 10}
	config, err := ppo.NewConfig(spec)
	if err != nil {
		log.Fatal(err)
	}
	if config.Dir, err = os.MkdirTemp("", "run"); err != nil {
		log.Fatal(err)
	}
	config.Steps, config.Teacher, config.Options.Width = 2000, "fair", 16
	config.Variety = catalog.Variety{LoadRange: []float64{0.5, 0.9}}
	config.Report = func(p ppo.Progress) error {
		if p.Iteration == 1 {
			fmt.Println("imitating", p.Teacher)
		}
		return nil
	}
	result, err := ppo.Train(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}

	trained, err := spec.Policy(filepath.Join(config.Dir, ppo.BestFile))
	fmt.Println(result.Validated, trained.Learned, err)
	_ = os.RemoveAll(config.Dir)
	// Output:
	// imitating fair
	// true true <nil>
}
