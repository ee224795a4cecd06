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

// tenantError is a failure of the store to take one tenant's events.
type tenantError struct {
	tenant string
	error
}

func (e *tenantError) Unwrap() error { return e.error }

// admitItems admits mapped records, each tenant's in their order, and gives those that the store
// refuses their refusal. It may be repeated, also by two daemons at once: a record's id is the
// same each time, and the log keeps the first.
func (s *Service) admitItems(ctx context.Context, items []item) error {
	byTenant := map[string][]*item{}
	for i := range items {
		if it := &items[i]; it.Mapped != nil && it.refusal == nil {
			byTenant[it.TenantID] = append(byTenant[it.TenantID], it)
		}
	}
	var group errgroup.Group
	group.SetLimit(sourceWorkers)
	for tenant, own := range byTenant {
		group.Go(func() error {
			wanted, err := s.resolve(ctx, tenant, own)
			if err == nil {
				err = s.admitInOrder(ctx, tenant, wanted)
			}
			if err != nil {
				return &tenantError{tenant, err}
			}
			return nil
		})
	}
	return group.Wait()
}

// admitInOrder stores the longest runs that it can. A batch is all or nothing,
// so it narrows in on a refused event, and judges that alone, after those before
// it. The window then grows from small, so the work stays linear.
func (s *Service) admitInOrder(ctx context.Context, tenant string, rest []*item) error {
	const windowAfterRefusal = 32
	for window := sourceBatchRecords; len(rest) > 0; {
		run := rest[:min(window, len(rest))]
		batch, err := s.admitRun(ctx, tenant, run)
		if err == nil {
			_, err = s.Ingest.Store(ctx, tenant, batch)
		}
		refusal, located := errors.AsType[*event.Error](err)
		switch {
		case err == nil:
			rest, window = rest[len(run):], min(2*len(run), sourceBatchRecords)
		case !isRefusal(err):
			return err
		case len(run) == 1:
			if known, errKnown := s.hasRecord(ctx, tenant, run[0].Mapped, batch); errKnown != nil {
				return errKnown
			} else if !known {
				run[0].refusal = source.Explain(err)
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

// admitRun has each source's events checked and stamped as its own, and keeps them in the run's order.
func (s *Service) admitRun(ctx context.Context, tenant string, run []*item) ([]event.Event, error) {
	var writers []*sourceTopic
	for _, it := range run {
		if !slices.Contains(writers, it.from.sourceTopic) {
			writers = append(writers, it.from.sourceTopic)
		}
	}
	var batch []event.Event
	for _, writer := range writers {
		events, places := make([]event.Event, 0, len(run)/len(writers)), make([]int, 0, len(run)/len(writers))
		for i, it := range run {
			if it.from.sourceTopic == writer {
				events, places = append(events, it.Event), append(places, i)
			}
		}
		admitted, err := s.Ingest.Admit(access.WithCaller(ctx, writer.caller()), tenant, event.RouteSource, events)
		if refusal, ok := errors.AsType[*event.Error](err); ok && refusal.Index < len(places) {
			refusal.Index = places[refusal.Index]
		}
		if err != nil || len(writers) == 1 {
			return admitted, err
		}
		if batch == nil {
			batch = make([]event.Event, len(run))
		}
		for i, place := range places {
			batch[place] = admitted[i]
		}
	}
	return batch, checkSize(batch)
}

func checkSize(batch []event.Event) error {
	sizeBytes := 0
	for i := range batch {
		sizeBytes += batch[i].Size()
	}
	if sizeBytes > event.MaxBatchBytes {
		return fault.TooLarge("the batch is past the limit of %d MiB", event.MaxBatchBytes>>20)
	}
	return nil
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
