// Package background runs a store's goroutines, ends them together, and lists the
// long work in hand.
//
// It imports nothing of memrt's.
package background

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// RetryAfter spaces the attempts at background work that is failing.
const RetryAfter = time.Second

// Duties says which background work is this process's, where several share a log.
type Duties interface {
	// Owns takes a tenant, or any other name for a piece of work. For a moment, two
	// processes may both own one.
	Owns(key string) bool
	// Tenants returns those that this process keeps warm.
	Tenants(ctx context.Context) ([]string, error)
	// HasPeers reports whether other processes do some of the work now.
	HasPeers() bool
}

// Group is the background work of one store.
type Group struct {
	// Duties must be set before any work starts.
	Duties
	// Closing ends with Stop, when the store begins to close.
	Closing context.Context
	Stop    context.CancelFunc
	Logger  *slog.Logger
	// Lazy means that work is to be left until someone asks for its result.
	Lazy bool
	Tasks
	// WaitGroup runs the work, which must return soon after Closing ends.
	sync.WaitGroup
}

// New returns a group with nothing running.
func New(logger *slog.Logger, lazy bool) *Group {
	g := &Group{Logger: logger, Lazy: lazy}
	g.Closing, g.Stop = context.WithCancel(context.Background())
	return g
}

// Rest waits for some time, or until the store closes.
func (g *Group) Rest(length time.Duration) {
	select {
	case <-time.After(length):
	case <-g.Closing.Done():
	}
}
