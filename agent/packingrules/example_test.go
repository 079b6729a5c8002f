package packingrules_test

import (
	"fmt"
	"log"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/packingrules"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
)

func ExampleBaselines() {
	setup, err := catalog.Spec{Env: "packing"}.Open()
	if err != nil {
		log.Fatal(err)
	}
	for _, baseline := range packingrules.Baselines() {
		if baseline.Suits != nil && !baseline.Suits(setup) {
			continue
		}
		defaults, _ := baseline.Values(nil)
		result, err := agent.Play(env.New(setup), baseline.New(defaults), 0)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %.1f s\n", baseline.Name, result.MeanJCT())
	}
	// Output:
	// fifo 79.0 s
	// fair 61.9 s
	// drf 72.6 s
	// drf4 56.6 s
	// capacity 39.3 s
	// pack 38.3 s
	// pack-cos 40.4 s
	// entropy 38.8 s
	// switch 55.3 s
	// rack-pack 71.9 s
	// least-volume 34.3 s
	// random 39.9 s
}
