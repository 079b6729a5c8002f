package server

import (
	"bytes"
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/server/internal/wire"
)

// direct is a connection with no socket, whose environments have been made and reset.
func direct(t testing.TB, made ...object) *connection {
	s, err := newServer(Options{Workers: 1})
	require.NoError(t, err)
	c := &connection{server: s, ctx: context.Background(), reply: wire.NewWriter()}
	require.NoError(t, c.handle(frameOf(t, "make", made...)[4:]))
	require.NoError(t, c.handle(frameOf(t, "reset")[4:]))
	c.reply.Begin()
	return c
}

// A request gets one well-formed reply, or an error that is not the server's fault.
func FuzzRequest(f *testing.F) {
	c := newClient(f, tiny(1), object{"n": 2})
	c.call("reset")
	for op, keys := range map[string]object{
		"hello": {"token": "t", "protocol": 1}, "make": tiny(1), "reset": {"envs": []int{1}, "seeds": []any{nil}},
		"step": {"actions": [][2]int{first, {1, 0}}}, "options": {"candidates": []int{0, 1}}, "state": nil,
		"act":      {"policy": "weighted-fair:alpha=1", "states": c.call("state").States},
		"snapshot": nil, "restore": {"snapshots": c.call("snapshot").Snapshots, "seeds": []int{1, 2}}, "record": nil,
		"compare": {"results": c.call("play", object{"policies": []string{"fair"}, "seeds": []int{1}}).Results}, "close": nil,
	} {
		f.Add(frameOf(f, op, keys)[4:])
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		// play needs a socket to watch, and rightly takes as long as it is asked to.
		if wire.Check(frame) != nil || bytes.Contains(frame, []byte("play")) {
			return
		}
		c := direct(t, tiny(1), object{"n": 2})
		if err := c.handle(frame); err != nil {
			require.False(t, classify(err).fatal, err)
		} else {
			require.NoError(t, wire.Check(c.reply.Frame()[4:]))
		}
	})
}

// The bytes are read as a snapshot, and as the history in one whose checksum is right.
func FuzzSnapshot(f *testing.F) {
	set := direct(f, tiny(1)).set
	for s := set.slots[0]; !s.ended; s.reseed(uint64(len(s.log))) {
		require.NoError(f, set.plan(s, position{0, defaultOption}))
		require.NoError(f, set.advance(s))
		whole, _ := encodeSnapshot(set.identity(), s.seed, s.log)
		f.Add(whole)
		f.Add([]byte(s.log))
	}
	f.Add(bytes.Repeat([]byte{0xff}, 12))
	f.Fuzz(func(t *testing.T, data []byte) {
		sealed, _ := encodeSnapshot(set.identity(), 0, data)
		for _, snapshot := range [][]byte{data, sealed} {
			revived, err := set.revive(t.Context(), snapshot)
			if err != nil {
				continue
			}
			again := episode{env: set.newEnv()}
			require.NoError(t, again.replay(t.Context(), revived.seed, revived.log))
			require.Equal(t, revived.env.View().Describe(), again.env.View().Describe())
		}
	})
}
