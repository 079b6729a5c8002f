package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/dagym/dagym/internal/file/text"
	"github.com/dagym/dagym/server/internal/wire"
)

// connection is one client's conversation. One goroutine runs it.
type connection struct {
	server  *server
	ctx     context.Context
	frames  *wire.Conn
	decoder requestDecoder
	reply   *wire.Writer
	// greeting, while it is not nil, runs out on a client that has yet to give the token.
	greeting *time.Timer
	set      *envSet
}

func (s *server) converse(ctx context.Context, socket net.Conn) {
	hangUp := func() { _ = socket.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	c := &connection{server: s, ctx: ctx, frames: wire.NewConn(socket, s.timeouts.piece), reply: wire.NewWriter()}
	defer c.release()
	if s.token != "" {
		c.greeting = time.AfterFunc(s.timeouts.greeting, hangUp)
		defer c.greeting.Stop()
	}
	for c.answerNext() {
	}
}

// answerNext serves one request, and reports whether the connection goes on.
func (c *connection) answerNext() bool {
	limit := c.server.limits.FrameBytes
	if c.greeting != nil {
		limit = greetingBytes
	}
	frame, err := c.frames.Read(limit)
	switch {
	case err == nil:
		return c.send(c.handle(frame))
	case errors.As(err, &wire.FrameError{}):
		return c.send(badFrame.fatalf("%w", err))
	}
	return false
}

func (c *connection) handle(frame []byte) (err error) {
	defer contain(&err)
	r, err := c.decoder.decode(frame)
	defer c.decoder.forget()
	if c.greeting != nil && (err != nil || r.op != "hello") {
		return unauthorized.fatalf("this server needs a token: send hello with it first")
	}
	if err != nil {
		return err
	}
	op, known := ops[r.op]
	if !known {
		return fmt.Errorf("unknown op %.80q: the known ones are %s", r.op, strings.Join(slices.Sorted(maps.Keys(ops)), ", "))
	}
	for _, key := range r.keys {
		if key != "op" && !slices.Contains(op.keys, key) {
			return fmt.Errorf("unknown key %.80q: %s takes %s", key, r.op, strings.Join(append([]string{"op"}, op.keys...), ", "))
		}
	}
	if c.set == nil && !op.standalone {
		return noEpisode.errorf("this connection has no environments: send make first")
	}
	if err = op.run(c, r); err == nil && c.reply.Len() > maxReplyBytes {
		return overLimit.fatalf("%w", replyTooLarge())
	}
	return err
}

// send sends the reply that was written, or else the error, and reports whether the
// connection goes on.
func (c *connection) send(err error) bool {
	var failed failure
	if err != nil {
		failed = classify(err)
		message := err.Error()
		message = text.PrintableLines(strings.ToValidUTF8(message[:min(len(message), maxMessage)], "?"))
		c.reply.Begin()
		c.reply.Value(map[string]any{"error": map[string]string{"code": string(failed.code), "message": message}})
	}
	sent := c.frames.Write(c.reply.Frame()) == nil
	c.reply.Begin()
	if failed.fatal {
		c.frames.Linger()
	}
	return sent && !failed.fatal
}

// answer writes a reply of one key.
func (c *connection) answer(key string, value any) {
	c.reply.Map(1)
	c.reply.String(key)
	c.reply.Value(value)
}

// answerEach writes a reply of one key, whose list has a value for each slot.
func (c *connection) answerEach(key string, slots []*slot, value func(s *slot) (any, error)) error {
	c.reply.Map(1)
	c.reply.String(key)
	c.reply.List(len(slots))
	for _, s := range slots {
		v, err := value(s)
		if err != nil {
			return err
		}
		if c.reply.Value(v); c.reply.Len() > maxReplyBytes {
			return overLimit.errorf("%w", replyTooLarge())
		}
	}
	return nil
}

func (c *connection) close(*request) error {
	c.release()
	c.reply.Map(0)
	return nil
}

func (c *connection) release() {
	if c.set != nil {
		c.set.close()
		c.set = nil
	}
}

// whileClientStays returns a context that ends if the client leaves, for work that can take long.
// Call done before the next read.
func (c *connection) whileClientStays() (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancel(c.ctx)
	stop := c.frames.WatchPeer(cancel)
	return ctx, func() { stop(); cancel() }
}
