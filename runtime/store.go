// Package runtime embeds memrt in a Go program: [Open] a data directory, then
// append events, query projections and recall.
//
// It is the public face of the features under runtime/internal, and holds no logic
// of its own: it puts them together, and gives their types their public names. The
// HTTP server, the client and the command line are adapters over it. Most of its
// methods and names are generated from the declarations in internal/wire.
package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/cluster"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/extract"
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/hosting"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/sinks"
	"github.com/memrt/memrt/runtime/internal/sources"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/status"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/trust"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/runtime/internal/vectors"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// operations has a method for each operation that package wire declares.
type operations wire.Runner

// Operations are the methods of a [Store] that package client has too. Only it needs the name.
type Operations = operations

// handle lets [hosting.Of] take a Store. The alias keeps the embedded field private.
type handle = hosting.Handle

// Store is an open data directory. It is safe for concurrent use.
type Store struct {
	operations
	handle

	log        *storage.Log
	engine     *projection.Engine
	background *background.Group
	close      func() error

	access  *access.Service
	setup   *setup.Service
	cluster *cluster.Member
	eraser  *eraser.Service
	ingest  *ingest.Service
	reads   *reads.Service
	vectors *vectors.Service
	extract *extract.Service
	agent   *agent.Service
	spooler *spooler.Service
	sources *sources.Service
	sinks   *sinks.Service
	trust   *trust.Service
	forget  *forget.Service
	status  *status.Service

	userNews *status.UserNews
}

// Close checkpoints the projections, makes the log durable and lets go of the
// directory. Calls under way end with [ErrClosed].
func (s *Store) Close() error { return s.close() }

// Cluster describes the store's group. It returns nil for a store that runs alone.
func (s *Store) Cluster() *ClusterStatus { return s.cluster.Status() }

// Ready returns nil if the store should be sent requests, or else an error that
// says why not. A daemon in a group is ready from when it has first caught up on
// what it owns until it leaves. An outage of the brokers does not change that,
// since it would take every daemon out at once, and stale answers with them.
func (s *Store) Ready() error { return s.cluster.Ready() }

// Leave gives this daemon's partitions to the rest of its group, and returns once
// the group has been told. The store goes on answering until it is closed, which
// leaves the group too.
func (s *Store) Leave() { s.cluster.Leave() }

// Append stores a batch of one tenant's events, all or nothing, and returns
// once it is durable. An empty tenant means the one that the events name, or
// else the default. A refusal caused by one event is an [*event.Error].
func (s *Store) Append(ctx context.Context, tenant string, events ...event.Event) (Appended, error) {
	tenant, err := users.Resolve(ctx, tenant, events)
	if err != nil {
		return Appended{}, err
	}
	return s.ingest.Append(ctx, tenant, events...)
}

// Event returns the event with an id, or [ErrNotFound], which is also all that
// a caller is told of an event outside its projects.
func (s operations) Event(ctx context.Context, tenant, id string) (event.Event, error) {
	return wire.Event.Call(ctx, s, wire.Lookup{Tenant: tenant, ID: id})
}

// Metrics returns the store's counters.
func (s *Store) Metrics(ctx context.Context) (Metrics, error) {
	return s.status.Metrics(ctx)
}

// UnfinishedErasures lists the erasures that hold up a tenant.
func (s *Store) UnfinishedErasures() []UnfinishedErasure {
	return s.eraser.UnfinishedErasures()
}

// Metrics are the store's counters since it was opened. Reading them wakes nothing.
type Metrics = status.Metrics
