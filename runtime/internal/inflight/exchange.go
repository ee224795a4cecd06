package inflight

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"slices"
)

// pieceBytes is the step in which a reply's progress is seen.
const pieceBytes = 32 << 10

// Exchange is a request's [http.ResponseWriter], within the bounds.
type Exchange struct {
	http.ResponseWriter
	// Request is the request, with a body that keeps to the bounds too.
	Request *http.Request

	control *http.ResponseController
	// conn is nil in process.
	conn     net.Conn
	hijacked bool
	body     body
	reply    claim
	// held is the latest large write. It is sent at the next, or at the end, when
	// the handler has let go of all that it was made from.
	held buffer
}

// Begin starts an exchange, which must be ended with [Exchange.End].
func (r *Room) Begin(w http.ResponseWriter, request *http.Request) *Exchange {
	x := &Exchange{ResponseWriter: w, control: http.NewResponseController(w)}
	x.Request = request.WithContext(context.WithValue(request.Context(), exchangeKey{}, x))
	x.conn, _ = request.Context().Value(connKey{}).(net.Conn)
	x.reply = claim{pool: r.replies, pace: &pace{setDeadline: x.control.SetWriteDeadline}}
	x.body = body{request: request, inProcess: x.conn == nil, claim: claim{pool: r.bodies, pace: &pace{setDeadline: x.control.SetReadDeadline}}}
	if request.ContentLength != 0 {
		x.Request.Body = &x.body
		x.body.claim.pace.arm() // net/http reads on if the handler does not.
	}
	return x
}

type (
	exchangeKey struct{}
	outerKey    struct{}
)

// Within returns a context for the requests that are made in process on behalf of another.
func Within(ctx context.Context, outer *http.Request) context.Context {
	return context.WithValue(ctx, outerKey{}, outer.Context().Value(exchangeKey{}))
}

// End sends what is left of the reply, and gives the room back.
func (x *Exchange) End() {
	x.body.claim.end()
	_ = x.sendHeld() // The client has gone, and there is nobody to tell.
	x.reply.end()
	if !x.hijacked {
		x.reply.pace.arm() // net/http has the last bytes to flush.
	}
}

func (x *Exchange) Write(data []byte) (int, error) {
	if err := x.sendHeld(); err != nil {
		return 0, err
	}
	if len(data) <= freeBytes {
		return x.send(data)
	}
	if err := x.hold(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// FlushError is for [http.ResponseController].
func (x *Exchange) FlushError() error {
	if err := x.sendHeld(); err != nil {
		return err
	}
	_, err := x.reply.pace.step(func() (int, error) { return 0, x.control.Flush() })
	return err
}

// Flush implements [http.Flusher].
func (x *Exchange) Flush() { _ = x.FlushError() } // The next write fails too.

// Hijack implements [http.Hijacker]. The connection is then the handler's to bound.
func (x *Exchange) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := x.control.Hijack()
	x.hijacked = err == nil
	x.body.claim.end()
	x.reply.end()
	return conn, buffered, err
}

// Unwrap is for [http.ResponseController].
func (x *Exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *Exchange) hold(data []byte) (err error) {
	x.held, err = newBuffer(len(data))
	copy(x.held, data)
	x.reply.set(int64(len(x.held)))
	return err
}

func (x *Exchange) sendHeld() error {
	_, err := x.send(x.held)
	x.held.free()
	x.held = nil
	x.reply.set(0)
	return err
}

func (x *Exchange) send(data []byte) (sent int, err error) {
	if tcp, ok := x.conn.(*net.TCPConn); ok && len(data) > 0 {
		// net/http closes the connection within a write that fails. That must reset
		// it: a plain close would queue behind the bytes that the client does not take.
		_ = tcp.SetLinger(0)
		defer func() { _ = tcp.SetLinger(-1) }()
	}
	// HTTP/2 may still be reading a write's bytes after it has failed.
	copied := x.Request.ProtoMajor > 1
	for piece := range slices.Chunk(data, pieceBytes) {
		if copied {
			piece = slices.Clone(piece)
		}
		n, err := x.reply.pace.step(func() (int, error) { return x.ResponseWriter.Write(piece) })
		sent += n
		if err != nil {
			return sent, err
		}
	}
	return sent, nil
}
