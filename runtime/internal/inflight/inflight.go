// Package inflight bounds the time and the memory that an HTTP server's clients
// can tie up. A request's body and its reply each claim their bytes from a pool,
// and wait if it is full. A client must keep moving, and faster while others wait.
// Time in which the server is not waiting for the client, as in a long poll, is free.
//
// It imports only package meter.
package inflight

import (
	"context"
	"errors"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// ErrBusy means that a request waited for room in vain, and changed nothing.
var ErrBusy = errors.New("the server is busy with other large requests: try again, or send or ask for less at a time")

const (
	// freeBytes is what a body or a reply may hold without a claim.
	freeBytes = 64 << 10
	// Claims of up to smallClaimBytes have a share of their own beside each pool,
	// so that they do not queue behind large ones.
	smallClaimBytes = 4 << 20
	smallShareBytes = 16 << 20

	bodyPoolBytes  = 64 << 20
	replyPoolBytes = 80 << 20
	// maxRoomWait is how long a body or a reply waits for room, in all.
	maxRoomWait = time.Minute

	// unsentBytes is how much of a reply may queue in the kernel. With its usual
	// megabytes, a slow reader would seem stalled while it worked through them.
	unsentBytes = 64 << 10
)

// Room is the memory that one server's requests share. Bodies and replies have a
// pool each, since a request that holds its body may wait for room for its reply.
type Room struct {
	bodies, replies *pool
}

// NewRoom returns an empty room.
func NewRoom() *Room { return &Room{newPool(bodyPoolBytes), newPool(replyPoolBytes)} }

type connKey struct{}

// WithConn is for [http.Server.ConnContext], and takes the connection beneath any
// TLS. A request whose context lacks one is taken to be made in process.
func WithConn(ctx context.Context, conn net.Conn) context.Context {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			// Without the option, progress is only seen in larger steps.
			_ = raw.Control(func(fd uintptr) {
				_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentBytes)
			})
		}
	}
	return context.WithValue(ctx, connKey{}, conn)
}
