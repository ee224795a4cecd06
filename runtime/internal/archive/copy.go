package archive

import (
	"context"
	"errors"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/users"
)

// Copy copies a whole store to a new one, with either kind of log, which must not
// be open. It keeps ids, offsets, times and stamps, and leaves the source as it is.
//
// A local target is made as by [Restore]. A topic may hold an earlier part of the
// same store, so a copy can be resumed, or repeated to add what is new.
func Copy(ctx context.Context, from Exporter, to storage.Config) (_ Copied, err error) {
	if to.Kafka == nil {
		return fill(ctx, to.Dir, everything(ctx, from, new(Copied), nil), func(log.Log) error { return nil })
	}
	target, err := storage.Open(ctx, to)
	if err != nil {
		return Copied{}, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	wanted, err := from.Tenants(ctx)
	held, heldErr := target.AllNames(ctx)
	if err = errors.Join(err, heldErr); err != nil {
		return Copied{}, err
	}
	for _, name := range held {
		tenant, key := users.Split(name)
		if _, shared := slices.BinarySearch(wanted.Tenants, tenant); !shared {
			return Copied{}, fault.Conflict("%s holds another store, with the tenant %q: name a new topic", to.Kafka.Address, tenant)
		}
		if _, err := resumeAt(ctx, target, ExportRequest{Tenant: tenant, Space: key}, from.Export); err != nil {
			return Copied{}, err
		}
	}
	return appendAll(ctx, target, everything(ctx, from, new(Copied), target))
}

// resumeAt returns how far a log has a tenant's events, once it has seen that the
// last of them which the source has not erased is the source's.
func resumeAt(ctx context.Context, l log.Log, of ExportRequest, export exportFunc) (head uint64, err error) {
	if l == nil {
		return 0, nil
	}
	for held, err := range l.Read(ctx, users.Join(of.Tenant, of.Space), log.Filter{Reverse: true}) {
		if err != nil {
			return 0, err
		}
		head = max(head, held.Offset)
		page, err := export(ctx, ExportRequest{Tenant: of.Tenant, Space: of.Space, Cursor: held.Offset - 1, Through: held.Offset})
		switch {
		case err != nil:
			return 0, err
		case len(page.Events) > 0 && page.Events[0].ID == held.ID:
			return head, nil
		case page.Cursor < held.Offset || len(page.Events) > 0 && page.Events[0].Stamp.Route != event.RouteErasure:
			return 0, fault.Conflict("the target has events that the source has not, such as %.80q: name a new topic", held.ID)
		}
	}
	return head, nil
}
