// Package log defines the ordered event log: the interface that every backend
// implements, and the verdict on a batch that they all share.
//
// It may import runtime/event, plainjson, the binder and sdk/abi.
package log

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// SystemTenant holds plugins, schemas and the runtime's other records. No user
// can name it, because an empty name means the default tenant at every surface.
const SystemTenant = ""

var (
	// ErrNotFound means that the tenant has no such event.
	ErrNotFound = errors.New("not found")
	// ErrForgotten is the ErrNotFound of an id that was erased.
	ErrForgotten = fmt.Errorf("%w: it was forgotten", ErrNotFound)
	// ErrClosed means that the log was closed.
	ErrClosed = errors.New("closed")
	// ErrUnavailable means that the backend did not answer in time.
	ErrUnavailable = errors.New("unavailable")
	// ErrOutcomeUnknown is an ErrUnavailable after which a batch may be stored.
	ErrOutcomeUnknown = fmt.Errorf("%w, and the outcome is unknown", ErrUnavailable)
	// ErrErasing means that a tenant's receipts could not be carried out.
	ErrErasing = errors.New("forgotten events could not be removed from the log")
	// ErrDamaged means that stored data fails its checks. The error that wraps
	// it names the file and the position.
	ErrDamaged = errors.New("damaged")
)

// Log is an ordered store of events, safe for concurrent use.
//
// Each tenant has offsets of its own, which start at 1, rise, and may have gaps.
// The same appends give the same offsets in every backend. A reader sees an
// event only once it may be acknowledged, and never sees one before an earlier
// event of the same tenant. Events handed to a reader are its to keep, but their
// bytes must not be changed.
type Log interface {
	// ID tells this log from every other, including one made later in its place.
	ID() string

	// Append stores a batch, all or nothing, and answers for each event in turn.
	// The events are admitted already: they have ids and compact JSON.
	// Duplicates are judged before expected offsets and versions, and a refusal
	// is an *event.Error. RecordedAt is set as [ClockAt] says. A zero Timestamp
	// reads back as RecordedAt, and all times in UTC. An Offset that is given,
	// as in a copy from another log, is kept, and must be past the head.
	Append(ctx context.Context, tenant string, batch []event.Event) ([]event.Ack, error)

	// Purge removes the events that the tenant's receipts name: see [Receipt].
	// It returns the offset of the last receipt, or 0 if there is none. Once it
	// has returned, no reader that begins meets them and no local file holds
	// them. With nothing left to remove it is as cheap as Head. After it
	// has failed with ErrErasing, so do Read and ByOffset, until it succeeds.
	Purge(ctx context.Context, tenant string) (uint64, error)

	// Head returns the offset of the tenant's last event, or 0 if it has none.
	Head(ctx context.Context, tenant string) (uint64, error)

	// Read yields the events that pass the filter and were there when it began.
	// An error ends the sequence. The log holds no lock while the caller has
	// an event, so the caller may read and append meanwhile.
	Read(ctx context.Context, tenant string, filter Filter) iter.Seq2[event.Event, error]

	// ByID and ByOffset return one event, or ErrNotFound, which from ByID may
	// be ErrForgotten.
	ByID(ctx context.Context, tenant, id string) (event.Event, error)
	ByOffset(ctx context.Context, tenant string, offset uint64) (event.Event, error)

	// Count returns how many of the tenant's events lie in (after, through],
	// without reading them.
	Count(ctx context.Context, tenant string, after, through uint64) (uint64, error)

	// CountTypes returns how many of the tenant's events fit any of the patterns.
	CountTypes(ctx context.Context, tenant string, patterns ...string) (uint64, error)

	// TypesAfter returns the sorted types of the tenant's events after an offset, without reading them.
	TypesAfter(ctx context.Context, tenant string, after uint64) ([]string, error)

	// Version returns how many events an entity has had. Erasing some of them
	// does not lower it, or a stale writer could meet its old version again.
	// Erasing the last makes it 0.
	Version(ctx context.Context, tenant, entityID string) (uint64, error)

	// VersionsAt returns the version that an entity had with each of some of its
	// events, which are given by their offsets.
	VersionsAt(ctx context.Context, tenant, entityID string, offsets []uint64) ([]uint64, error)

	// HasErased reports whether a receipt names any event that an entity has had.
	HasErased(ctx context.Context, tenant, entityID string) (bool, error)

	// OffsetAt returns the offset of the tenant's last event recorded at or
	// before t, or 0 if there is none. The events before that one were there by
	// then too, whatever time they have.
	OffsetAt(ctx context.Context, tenant string, t time.Time) (uint64, error)

	// Wait returns once the tenant has an event after the offset.
	Wait(ctx context.Context, tenant string, after uint64) error

	// Tenants returns the sorted names of the tenants that have events, less
	// the system tenant.
	Tenants(ctx context.Context) ([]string, error)

	// Sync returns once every acknowledged event is durable. It has work to do
	// only in a log that coalesces its syncs.
	Sync(ctx context.Context) error

	// Verify reads and checks everything stored. Damage goes in the report; an
	// error means that the check itself could not run.
	Verify(ctx context.Context, progress func(doneBytes, totalBytes int64)) (Report, error)

	// Close makes everything durable and ends every Wait with ErrClosed.
	Close() error
}

// Filter selects events of one tenant. Its zero value selects all of them.
type Filter struct {
	// After and Through bound the offsets as (After, Through]. A zero Through
	// is the head.
	After, Through uint64
	// EntityID selects one entity.
	EntityID string
	// Types selects the events that fit any of these patterns: see abi.Match.
	Types []string
	// Since and Until bound Timestamp. Both are inclusive.
	Since, Until time.Time
	// Reverse yields the newest first.
	Reverse bool
	// Borrow lets the log overwrite an event's payload and metadata once the
	// reader has asked for the next, which makes a long pass cheaper.
	Borrow bool
}

// Report is the outcome of [Log.Verify].
type Report struct {
	Events   uint64
	Files    int
	Bytes    int64
	Problems []string
}
