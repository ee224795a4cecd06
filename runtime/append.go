package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/sdk/abi"
)

// Appended is the outcome of a stored batch.
type Appended struct {
	Appended   int `json:"appended"`
	Duplicates int `json:"duplicates"`
	// LastOffset is the highest offset among the batch's events.
	LastOffset uint64 `json:"last_offset"`
	// Events has an entry for each event, in the batch's order.
	Events []event.Ack `json:"events,omitempty"`
}

// Append stores a batch of one tenant's events, all or nothing, and returns
// once it is durable. An empty tenant means the one that the events name, or
// else the default. A refusal caused by one event is an [*event.Error].
func (s *Store) Append(ctx context.Context, tenant string, events ...event.Event) (Appended, error) {
	if tenant == "" && len(events) > 0 {
		tenant = events[0].TenantID
		if err := event.CheckName("tenant_id", tenant); err != nil {
			return Appended{}, err
		}
	}
	tenant, err := tenantName(tenant)
	if err != nil {
		return Appended{}, err
	}
	batch, err := s.admitBatch(ctx, tenant, "", events)
	if err != nil {
		return Appended{}, err
	}
	appended, err := s.store(ctx, tenant, batch)
	if appended.Appended > 0 {
		s.followEndedSteps(tenant, batch)
	}
	return appended, answerVersions(events, appended.Events, err)
}

// admitBatch returns a writer's events as the log takes them, checked and
// stamped for the context's caller and a route of entry.
func (s *Store) admitBatch(ctx context.Context, tenant, route string, events []event.Event) ([]event.Event, error) {
	if len(events) > event.MaxBatchEvents {
		return nil, fail(ErrTooLarge, "the batch has %d events, past the limit of %d: split it", len(events), event.MaxBatchEvents)
	}
	if IsThroughMCP(ctx) {
		route = event.RouteMCP
	}
	batch, schemas, caller := slices.Clone(events), s.setup.Load().schemas, callerOf(ctx)
	standIns := mayReplayStandIns(ctx, route)
	var sizeBytes atomic.Int64
	err := inShares(len(batch), func(from, to int) error {
		shareBytes := 0
		for i := from; i < to && shareBytes <= event.MaxBatchBytes; i++ {
			e := &batch[i]
			err := admit(e, tenant, schemas)
			if err == nil {
				err = checkReserved(e, standIns)
			}
			if err == nil {
				err = s.sanitise(e, route)
			}
			if err == nil {
				err = caller.stamp(e, route)
			}
			if err != nil {
				return atIndex(err, i)
			}
			shareBytes += e.Size()
		}
		sizeBytes.Add(int64(shareBytes))
		return nil
	})
	if err != nil {
		return nil, err
	} else if sizeBytes.Load() > event.MaxBatchBytes {
		return nil, fail(ErrTooLarge, "the batch is past the limit of %d MiB: split it", event.MaxBatchBytes>>20)
	}
	if err := s.matchEarlierWrites(ctx, tenant, batch); err != nil {
		return nil, err
	}
	if err := s.checkProjects(ctx, tenant, batch); err != nil {
		return nil, err
	}
	if err := s.widenVersions(ctx, tenant, batch); err != nil {
		return nil, err
	}
	return batch, s.checkClaims(ctx, tenant, batch)
}

// inShares spreads the work on a large batch over the cores. It returns the error
// of the first share to have one.
func inShares(events int, work func(from, to int) error) error {
	const leastEvents = 256
	if events < 2*leastEvents {
		return work(0, events)
	}
	shares := min(goruntime.GOMAXPROCS(0), events/leastEvents)
	errs := make([]error, shares)
	var others sync.WaitGroup
	for i := 1; i < shares; i++ {
		others.Go(func() { errs[i] = work(i*events/shares, (i+1)*events/shares) })
	}
	errs[0] = work(0, events/shares)
	others.Wait()
	return cmp.Or(errs...)
}

func atIndex(err error, index int) error {
	if refusal, ok := errors.AsType[*event.Error](err); ok {
		refusal.Index = index
	}
	return err
}

// admit checks a writer's event, and puts it in the form that the log takes.
func admit(e *event.Event, tenant string, schemas map[string]*schema.Schema) error {
	if e.ID == "" {
		e.ID = event.NewID()
	}
	if err := e.Normalize(); err != nil {
		return err
	}
	if cmp.Or(e.TenantID, tenant) != tenant {
		return &event.Error{Kind: ErrInvalid, Field: "tenant_id", Reason: fmt.Sprintf(
			"is %q, but the batch is for the tenant %q: append it to its own tenant, or remove the field", e.TenantID, tenant)}
	}
	if strings.HasPrefix(e.Type, abi.ReservedPrefix) {
		return &event.Error{Kind: ErrInvalid, Field: "event_type", Reason: fmt.Sprintf(
			"cannot begin with %q, which is kept for the runtime's own events", abi.ReservedPrefix)}
	}
	e.TenantID, e.Offset, e.Position, e.RecordedAt, e.Stamp = tenant, 0, 0, time.Time{}, event.Stamp{}
	return checkPayload(e, schemas[e.Type])
}

func checkPayload(e *event.Event, against *schema.Schema) error {
	if against == nil {
		return nil
	}
	mismatch, err := against.Check(e.Payload)
	if mismatch == nil && err == nil && e.Type == event.TypeVectorStored {
		return checkVector(e)
	} else if mismatch == nil {
		return err
	}
	return &event.Error{
		Kind:   ErrInvalid,
		Field:  strings.TrimSuffix("payload."+mismatch.Path, "."),
		Reason: fmt.Sprintf("%s, by the schema of %s", mismatch.Reason, e.Type),
	}
}

// store appends admitted events.
func (s *Store) store(ctx context.Context, tenant string, batch []event.Event) (Appended, error) {
	if len(batch) == 0 {
		return Appended{}, nil
	}
	acks, err := s.appendUnlessOrphaned(ctx, tenant, batch)
	if err != nil {
		return Appended{}, err
	}
	return s.acknowledge(tenant, acks), nil
}

// acknowledge sums up a stored batch, and has it followed.
func (s *Store) acknowledge(tenant string, acks []event.Ack) Appended {
	result := Appended{Events: acks}
	for _, ack := range acks {
		result.LastOffset = max(result.LastOffset, ack.Offset)
		if ack.Duplicate {
			result.Duplicates++
		}
	}
	result.Appended = len(acks) - result.Duplicates
	s.appended.Add(uint64(result.Appended))
	s.duplicates.Add(uint64(result.Duplicates))
	if result.Appended > 0 {
		s.notify(tenant)
	}
	return result
}

// notify sets the background work going for a tenant whose log has changed.
func (s *Store) notify(tenant string) {
	if s.follower != nil {
		s.follower.Notify(tenant)
		if s.embedder != nil && s.owns(tenant) {
			s.embedder.Notify(tenant)
		}
	}
}
