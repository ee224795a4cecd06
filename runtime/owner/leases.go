package owner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/memrt/memrt/runtime/internal/wire"
)

// ErrLeased means that another process already gives out a directory's leases.
var ErrLeased = errors.New("another process gives out the leases")

// Leases keeps a data directory served for as long as a program uses it. A lease is an
// open connection to the socket run/lease, so the system ends it when its holder dies.
// docs/internals/clients.md has the protocol.
//
// Its lock and its last lease are left for the exit of the process to close, which is
// how the last holder knows that nothing is left running.
type Leases struct {
	lock     *flock.Flock
	listener *wire.Socket

	mu   sync.Mutex
	held int
	// last is the lease whose end left none. No more are given once it is set.
	last net.Conn
}

// ListenForLeases takes a directory's lease socket, and waits for a process that is
// giving it up. It fails with [ErrLeased] if one is staying.
func ListenForLeases(ctx context.Context, dir string) (*Leases, error) {
	path := filepath.Join(filepath.Dir(wire.SocketPath(dir)), "lease")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("cannot use %s as a data directory: %w", dir, err)
	}
	lock := flock.New(path + ".lock")
	for wait := newWait(dir, nil); ; {
		locked, err := lock.TryLock()
		if err != nil {
			return nil, fmt.Errorf("cannot use %s as a data directory: %w", dir, err)
		}
		if locked {
			break
		}
		if other, err := wire.Dial(ctx, path); err == nil {
			other.Close()
			return nil, ErrLeased
		}
		if err := wait.pause(ctx); err != nil {
			return nil, err
		}
	}
	listener, err := wire.Listen(path)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("making the socket %s: %w", path, err), lock.Close())
	}
	return &Leases{lock: lock, listener: listener}, nil
}

// Serve gives out leases until ctx ends or none is held. The first is that of the
// program that started this process, which may die before it could connect.
func (l *Leases) Serve(ctx context.Context, memory Memory, first net.Conn) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	removed := make(chan error, 1)
	context.AfterFunc(ctx, func() {
		removed <- l.listener.Remove()
		l.listener.Close()
	})

	grant := func(lease net.Conn) {
		if !l.begin() {
			lease.Close()
			return
		}
		go func() {
			hold(ctx, memory, lease)
			if l.end(lease) {
				stop()
			}
		}()
	}
	for grant(first); ctx.Err() == nil; {
		if lease, err := l.listener.Accept(); err == nil {
			grant(lease)
		} else if ctx.Err() == nil {
			time.Sleep(longestPause) // Out of descriptors, which is no reason to fail the other holders.
		}
	}
	return <-removed
}

// hold sees to it that the directory has an owner, says so, and waits for the lease's end.
func hold(ctx context.Context, memory Memory, lease net.Conn) {
	_, err := memory.Activity(ctx) // Any call finds the owner or makes this process it, and this one is cheap.
	switch {
	case ctx.Err() != nil:
		return
	case err != nil:
		fmt.Fprintln(lease, "failed", strings.ReplaceAll(err.Error(), "\n", "; "))
	default:
		fmt.Fprintln(lease, "ready")
	}
	_, _ = io.Copy(io.Discard, lease) // An error ends a lease too.
}

func (l *Leases) begin() (granted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.held++
	}
	return l.last == nil
}

func (l *Leases) end(lease net.Conn) (wasLast bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held--
	if l.held > 0 {
		lease.Close()
		return false
	}
	l.last = lease
	fmt.Fprintln(lease, "stopping")
	return true
}
