package rigid_test

import (
	"fmt"
	"log"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/rigid"
)

// EASY backfilling that fills the gap with the widest job that fits in it.
func ExampleView() {
	widest := &rigid.Order{Key: func(r rigid.Request) float64 { return -float64(r.Procs) }}
	policy := agent.Rule(func(view *env.View) env.Action {
		machine := view.Own().(*rigid.View)
		head := machine.Head(nil)
		if head.Procs <= machine.Free() {
			return head.Start()
		}
		if r, found := machine.First(widest, machine.Reserve(head.Procs)); found {
			return r.Start()
		}
		return env.Action{Hold: true}
	})
	setup, err := catalog.Spec{Env: "rigid", Jobs: 100}.Open()
	if err != nil {
		log.Fatal(err)
	}
	result, err := agent.Play(env.New(setup), policy, 0)
	fmt.Println(len(result.Jobs), "jobs;", result.Measures[0].Name, err)
	// Output: 100 jobs; backfilled_share <nil>
}
