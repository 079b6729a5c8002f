package server

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkStep measures a request from its bytes to those of its reply, on one core, over
// the first decisions of episodes under fair.
func BenchmarkStep(b *testing.B) {
	for _, n := range []int{1, 64} {
		b.Run(fmt.Sprint("envs=", n), func(b *testing.B) {
			c := direct(b, object{"n": n, "autoreset": resetNextStep, "flat": true})
			script, next, sent := fairScript(b, c, 1000), 0, 0
			b.ReportAllocs()
			for b.Loop() {
				if err := c.handle(script[next%len(script)]); err != nil {
					b.Fatal(err)
				}
				next, sent = next+1, sent+c.reply.Len()
				c.reply.Begin()
			}
			b.ReportMetric(float64(n*b.N)/b.Elapsed().Seconds(), "decisions/s")
			b.ReportMetric(float64(sent)/float64(n*b.N), "bytes/decision")
		})
	}
}

// fairScript plays a reset and some steps, and returns their requests.
func fairScript(b *testing.B, c *connection, steps int) (script [][]byte) {
	fair, err := c.set.policy("fair")
	require.NoError(b, err)
	for frame := frameOf(b, "reset", object{"seed": 0}); len(script) <= steps; c.reply.Begin() {
		script = append(script, frame[4:])
		require.NoError(b, c.handle(frame[4:]))
		advised, err := c.set.adviseEnvs(fair, nil, false)
		require.NoError(b, err)
		var actions [][2]int
		for _, a := range advised {
			actions = append(actions, [2]int{a.candidate, a.option})
		}
		frame = frameOf(b, "step", object{"actions": actions})
	}
	return script
}

// BenchmarkRestore goes back to the 1,000th decision, from a kept state and by replay.
func BenchmarkRestore(b *testing.B) {
	c := direct(b, object{"packed": true})
	fairScript(b, c, 1000)
	snapshot, _ := c.set.slots[0].save().encode()
	frame := frameOf(b, "restore", object{"snapshots": [][]byte{snapshot}})[4:]
	for _, way := range []string{"kept", "replayed"} {
		b.Run(way, func(b *testing.B) {
			for b.Loop() {
				if way == "replayed" {
					c.set.recent.clear()
				}
				require.NoError(b, c.handle(frame))
				c.reply.Begin()
			}
		})
	}
}
