package sources

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/source"
)

// sourceBatchRecords bounds a batch, and so the dead letters of one entry.
const sourceBatchRecords = 1000

// candidate is a record's event, and the place for its refusal.
type candidate struct {
	*source.Mapped
	refusal **source.Refusal
}

// admitRecords admits a partition's records, each tenant's in their order, and
// returns a refusal or nil for each. It may be repeated, also by two daemons at
// once: a record's id is the same each time, and the log keeps the first.
func (s *Service) admitRecords(ctx context.Context, t *sourceTopic, topic source.Topic, records []source.Record) ([]*source.Refusal, error) {
	refusals, byTenant := make([]*source.Refusal, len(records)), map[string][]candidate{}
	for i := range records {
		mapped, refusal, err := t.mapRecord(ctx, topic, records[i])
		if err != nil {
			return nil, err
		}
		refusals[i] = refusal
		if mapped != nil && !mapped.IfLive {
			byTenant[mapped.TenantID] = append(byTenant[mapped.TenantID], candidate{mapped, &refusals[i]})
		}
	}
	ctx = access.WithCaller(ctx, t.caller())
	var group errgroup.Group
	group.SetLimit(sourceWorkers)
	for tenant, candidates := range byTenant {
		group.Go(func() error { return s.admitInOrder(ctx, tenant, candidates) })
	}
	return refusals, group.Wait()
}

// admitInOrder stores the longest runs that it can. A batch is all or nothing,
// so it narrows in on a refused event, and judges that alone, after those before
// it. The window then grows from small, so the work stays linear.
func (s *Service) admitInOrder(ctx context.Context, tenant string, rest []candidate) error {
	const windowAfterRefusal = 32
	for window := len(rest); len(rest) > 0; {
		run := rest[:min(window, len(rest))]
		batch, err := s.admitRun(ctx, tenant, run)
		if err == nil {
			_, err = s.Ingest.Store(ctx, tenant, batch)
		}
		refusal, located := errors.AsType[*event.Error](err)
		switch {
		case err == nil:
			rest, window = rest[len(run):], 2*len(run)
		case !isRefusal(err):
			return err
		case len(run) == 1:
			if known, errKnown := s.hasRecord(ctx, tenant, run[0].Mapped, batch); errKnown != nil {
				return errKnown
			} else if !known {
				*run[0].refusal = source.Explain(err)
			}
			rest, window = rest[1:], windowAfterRefusal
		case located && refusal.Index < len(run):
			window = max(refusal.Index, 1)
		default:
			window = len(run) / 2
		}
	}
	return nil
}

func (s *Service) admitRun(ctx context.Context, tenant string, run []candidate) ([]event.Event, error) {
	events := make([]event.Event, len(run))
	for i, c := range run {
		events[i] = c.Event
	}
	return s.Ingest.Admit(ctx, tenant, event.RouteSource, events)
}

// isRefusal tells a fault of the events from one of the store, which is tried again.
func isRefusal(err error) bool {
	return slices.ContainsFunc([]error{fault.ErrInvalid, fault.ErrTooLarge, fault.ErrConflict, fault.ErrForbidden}, func(kind error) bool { return errors.Is(err, kind) })
}

// hasRecord reports whether a refused event is in the log after all: admitted
// before the mapping or a schema changed, forgotten, or sent twice by its producer.
// admitted is empty, or holds the event as the log was given it.
func (s *Service) hasRecord(ctx context.Context, tenant string, e *source.Mapped, admitted []event.Event) (bool, error) {
	stored, err := s.Log.ByID(ctx, tenant, e.ID)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return true, nil
	case errors.Is(err, log.ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	}
	return e.CameAs(&stored) || len(admitted) == 1 && source.Resends(admitted[0], stored, e.Timed), nil
}
