package archive

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/memrt/memrt/internal/parts"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/users"
)

// ImportRequest continues a tenant's log with a batch of exported events.
type ImportRequest struct {
	Tenant string `json:"-"`
	// Space, unless empty, is the key of the user's space that they are from.
	Space string `json:"-"`
	// After is the id of the exported event before these, or empty for the first batch.
	After  string        `json:"after,omitempty"`
	Events []event.Event `json:"events"`
	// DryRun checks the batch, and stores nothing.
	DryRun bool `json:"dry_run,omitempty"`
}

// Import stores exported events as they were: with their offsets, times and
// stamps, and the runtime's own among them. The tenant must hold nothing but the
// start of the same export, so an import that was cut short can be repeated.
func (s *Service) Import(ctx context.Context, request ImportRequest) (ingest.Appended, error) {
	if _, named := users.Of(ctx); named {
		return ingest.Appended{}, fault.Invalid("an export says whose its events are, so its import takes no user: give the key of their space")
	}
	tenant, err := users.Keyed(request.Tenant, request.Space)
	if err != nil {
		return ingest.Appended{}, err
	}
	batch := slices.Clone(request.Events)
	for i := range batch {
		if err := CheckExported(&batch[i]); err != nil {
			return ingest.Appended{}, fault.AtIndex(err, i)
		}
	}
	if err := checkContinues(ctx, s.Log, tenant, request.After, batch); err != nil || request.DryRun {
		return ingest.Appended{}, err
	}
	acks, err := appendInParts(ctx, s.Log, tenant, batch)
	if err != nil {
		return ingest.Appended{}, err
	}
	return s.Ingest.Acknowledge(tenant, acks), errors.Join(s.Eraser.Enforce(ctx, tenant), timeline.Of(s.Log, tenant).Sight(ctx))
}

func appendInParts(ctx context.Context, l log.Log, tenant string, events []event.Event) (acks []event.Ack, _ error) {
	err := parts.Store(events, func(part []event.Event) error {
		more, err := l.Append(ctx, tenant, part)
		acks = append(acks, more...)
		return err
	})
	return acks, err
}

// CheckExported checks that an event is as an export gives it, and normalises it.
// A refusal is an [*event.Error].
func CheckExported(e *event.Event) (err error) {
	if err := e.Normalize(); err != nil {
		return err
	}
	for _, field := range []struct {
		name    string
		missing bool
	}{{"offset", e.Offset == 0}, {"recorded_at", e.RecordedAt.IsZero()}, {"id", e.ID == ""}} {
		if field.missing {
			return &event.Error{Kind: fault.ErrInvalid, Field: field.name, Reason: "is missing, so this is no export of memrt's: `memrt append` takes new events"}
		}
	}
	e.ExpectedOffset, e.ExpectedVersion, e.Position = nil, nil, 0
	switch e.Type {
	case log.TypeKey:
		_, err = log.ReadKey(e)
	case log.TypeReceipt:
		_, err = log.ReadReceipt(e)
	}
	if err != nil {
		return &event.Error{Kind: fault.ErrInvalid, Field: "payload", Reason: fmt.Sprintf("cannot be read: %v", err)}
	}
	return nil
}

// checkContinues refuses a batch that would mix two histories. Those of its
// events that the tenant has reached must be there already, and the rest must
// follow on from its last event.
func checkContinues(ctx context.Context, l log.Log, tenant, after string, batch []event.Event) error {
	head, err := l.Head(ctx, tenant)
	if err != nil || head == 0 && after == "" {
		return err
	}
	mixed := fault.Conflict("the tenant %q holds other events than these: import into a new tenant, or an empty store", tenant)
	for _, e := range batch {
		if e.Offset > head {
			last, err := l.ByOffset(ctx, tenant, head)
			if errors.Is(err, fault.ErrNotFound) || err == nil && last.ID != after {
				return mixed
			}
			return err
		}
		stored, err := l.ByID(ctx, tenant, e.ID)
		after = e.ID
		switch {
		case errors.Is(err, log.ErrForgotten):
		case errors.Is(err, fault.ErrNotFound) || err == nil && stored.Offset != e.Offset:
			return mixed
		case err != nil:
			return err
		}
	}
	return nil
}

// ImportBatches cuts exported events into requests for [Store.Import], each of
// one tenant and within the limits.
func ImportBatches(events iter.Seq2[event.Event, error]) iter.Seq2[ImportRequest, error] {
	return func(yield func(ImportRequest, error) bool) {
		var r ImportRequest
		lastIDs, sizeBytes := map[string]string{}, 0
		for e, err := range events {
			if err != nil {
				yield(ImportRequest{}, err)
				return
			}
			// Half the limit leaves room for what JSON adds.
			full := len(r.Events) == event.MaxBatchEvents || sizeBytes+e.Size() > event.MaxBatchBytes/2
			if len(r.Events) > 0 && (full || e.TenantID != users.Join(r.Tenant, r.Space)) {
				if !yield(r, nil) {
					return
				}
				r.Events, sizeBytes = nil, 0
			}
			if len(r.Events) == 0 {
				r.Tenant, r.Space = users.Split(e.TenantID)
				r.After = lastIDs[e.TenantID]
			}
			r.Events, sizeBytes, lastIDs[e.TenantID] = append(r.Events, e), sizeBytes+e.Size(), e.ID
		}
		if len(r.Events) > 0 {
			yield(r, nil)
		}
	}
}

// Copied counts what a backup, a restore or a copy took.
type Copied struct {
	Tenants int `json:"tenants"`
	// Events includes the runtime's own, such as embeddings and plugins.
	Events int `json:"events"`
}

// appendAll continues a log with another's events, and carries out its receipts.
func appendAll(ctx context.Context, l log.Log, events iter.Seq2[event.Event, error]) (Copied, error) {
	var copied Copied
	tenants := map[string]bool{}
	for r, err := range ImportBatches(events) {
		if err != nil {
			return copied, err
		}
		name := users.Join(r.Tenant, r.Space)
		if _, err := appendInParts(ctx, l, name, r.Events); err != nil {
			return copied, err
		}
		copied.Events += len(r.Events)
		if r.Tenant != log.SystemTenant {
			tenants[name] = true
		}
	}
	for tenant := range tenants {
		if _, err := l.Purge(ctx, tenant); err != nil {
			return copied, err
		}
	}
	copied.Tenants = len(users.Tenants(slices.Collect(maps.Keys(tenants))))
	return copied, nil
}
