package server

import (
	"bytes"
	"context"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/server/internal/wire"
)

// direct is a connection with no socket, whose environments have been made and reset.
func direct(t testing.TB, made ...object) *connection {
	s, err := newServer(Options{Workers: 1})
	require.NoError(t, err)
	near, far := net.Pipe()
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	c := &connection{server: s, ctx: context.Background(), frames: wire.NewConn(near, time.Second), reply: wire.NewWriter()}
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
		"rollout": {"snapshot": c.call("snapshot").Snapshots[0], "policy": "fair", "seeds": []int{1}, "actions": [][2]int{first}},
		"fit":     {"params": []object{{"name": "a", "max": 1}}, "episodes": 50},
		"compare": {"results": c.call("play", object{"policies": []string{"fair"}, "seeds": []int{1}}).Results}, "close": nil,
	} {
		f.Add(frameOf(f, op, keys)[4:])
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		// These rightly take as long as they are asked to.
		if wire.Check(frame) != nil || bytes.Contains(frame, []byte("play")) || bytes.Contains(frame, []byte("lineup")) {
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
	c := direct(f, tiny(1))
	set := c.set
	for s := set.slots[0]; !s.ended; s.reseed(uint64(len(s.log))) {
		require.NoError(f, set.plan(s, position{0, defaultOption}))
		require.NoError(f, set.advance(s))
		whole, _ := s.save().encode()
		f.Add(whole)
		f.Add([]byte(s.log))
	}
	f.Add(bytes.Repeat([]byte{0xff}, 12))
	f.Fuzz(func(t *testing.T, data []byte) {
		forged := set.slots[0].save()
		forged.log = data
		sealed, _ := forged.encode()
		for _, snapshot := range [][]byte{data, sealed} {
			revived, err := c.revive(snapshot)
			if err != nil {
				continue
			}
			var again episode
			again.begin(set.made, revived.seed, false)
			require.NoError(t, again.replay(t.Context(), revived.log))
			require.Equal(t, revived.env.View().Describe(), again.env.View().Describe())
		}
	})
}
