package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/sdk/abi"
)

// Admit returns a writer's events as the log takes them, checked and
// stamped for the context's caller and a route of entry.
func (s *Service) Admit(ctx context.Context, tenant, route string, events []event.Event) ([]event.Event, error) {
	if len(events) > event.MaxBatchEvents {
		return nil, fault.TooLarge("the batch has %d events, past the limit of %d: split it", len(events), event.MaxBatchEvents)
	}
	if access.IsThroughMCP(ctx) {
		route = event.RouteMCP
	}
	batch, schemas, caller := slices.Clone(events), s.Setup.Current().Schemas, access.CallerOf(ctx)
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
				err = stamp(&caller, e, route)
			}
			if err != nil {
				return fault.AtIndex(err, i)
			}
			shareBytes += e.Size()
		}
		sizeBytes.Add(int64(shareBytes))
		return nil
	})
	if err != nil {
		return nil, err
	} else if sizeBytes.Load() > event.MaxBatchBytes {
		return nil, fault.TooLarge("the batch is past the limit of %d MiB: split it", event.MaxBatchBytes>>20)
	}
	if err := s.matchEarlierWrites(ctx, tenant, batch); err != nil {
		return nil, err
	}
	if err := s.matchUnplacedDomains(ctx, tenant, batch); err != nil {
		return nil, err
	}
	if err := s.checkProjects(ctx, tenant, batch); err != nil {
		return nil, err
	}
	if err := s.widenVersions(ctx, tenant, batch); err != nil {
		return nil, err
	}
	return batch, s.Check(ctx, tenant, batch)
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

// admit checks a writer's event, and puts it in the form that the log takes.
func admit(e *event.Event, tenant string, schemas map[string]*schema.Schema) error {
	if e.ID == "" {
		e.ID = event.NewID()
	}
	if err := e.Normalize(); err != nil {
		return err
	}
	if cmp.Or(e.TenantID, tenant) != tenant && e.TenantID != users.Tenant(tenant) {
		return &event.Error{Kind: fault.ErrInvalid, Field: "tenant_id", Reason: fmt.Sprintf(
			"is %q, but the batch is for the tenant %q: append it to its own tenant, or remove the field", e.TenantID, tenant)}
	}
	if strings.HasPrefix(e.Type, abi.ReservedPrefix) {
		return &event.Error{Kind: fault.ErrInvalid, Field: "event_type", Reason: fmt.Sprintf(
			"cannot begin with %q, which is kept for the runtime's own events", abi.ReservedPrefix)}
	}
	e.TenantID, e.Offset, e.Position, e.RecordedAt, e.Stamp = tenant, 0, 0, time.Time{}, event.Stamp{}
	changed := placeDomain(e)
	if changed {
		if err := e.Normalize(); err != nil {
			return err
		}
	}
	return CheckPayload(e, schemas[e.Type])
}

// CheckPayload holds an event to the schema of its type, which may be nil.
func CheckPayload(e *event.Event, against *schema.Schema) error {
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
		Kind:   fault.ErrInvalid,
		Field:  strings.TrimSuffix("payload."+mismatch.Path, "."),
		Reason: fmt.Sprintf("%s, by the schema of %s", mismatch.Reason, e.Type),
	}
}

// stamp vouches for as much of an event's metadata as the caller may claim. It
// refuses an event outside the caller's projects.
func stamp(c *access.Caller, e *event.Event, route string) error {
	if len(c.Projects) > 0 && !c.Has(scope.Stated(e, rules.Project)) {
		return &event.Error{Kind: fault.ErrForbidden, Field: "metadata.project", Reason: fmt.Sprintf(
			"must be one of %q, the projects that this caller is bound to", c.Projects)}
	}
	e.Stamp = event.Stamp{Writer: c.Name, Route: route}
	if route == event.RouteMCP || len(e.Metadata) == 0 || len(c.Origins)+len(c.Sources) == 0 {
		return nil
	}
	origin := event.Standing(bind.StringMember(e.Metadata, "origin"))
	if (origin == event.StandingUser || origin == event.StandingTool) && slices.Contains(c.Origins, origin) {
		e.Stamp.Standing = origin
	}
	source := bind.StringMember(e.Metadata, "source")
	if len(source) <= event.MaxNameBytes && (slices.Contains(c.Sources, source) || slices.Contains(c.Sources, "*")) {
		e.Stamp.Source = source
	}
	return nil
}

// checkVector refuses a brought vector that no search could use.
func checkVector(e *event.Event) error {
	var metadata struct {
		Embedding []float32 `json:"embedding"`
		Model     *string   `json:"model"`
	}
	err := json.Unmarshal(e.Metadata, &metadata)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field == "model" {
		return &event.Error{Kind: fault.ErrInvalid, Field: "metadata.model", Reason: "must be a string"}
	}
	if err != nil || new(event.EmbeddingDerived).SetVector(metadata.Embedding) != nil {
		return &event.Error{Kind: fault.ErrInvalid, Field: "metadata.embedding", Reason: fmt.Sprintf(
			"must be a list of 1 to %d numbers, not all zero", event.MaxDimension)}
	}
	return nil
}

// Try admits one event as far as that can be done with no store.
func Try(e *event.Event, caller access.Caller, route string, schemas map[string]*schema.Schema) error {
	if err := admit(e, e.TenantID, schemas); err != nil {
		return err
	}
	return cmp.Or(checkReserved(e, false), stamp(&caller, e, route))
}
