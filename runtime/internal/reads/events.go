package reads

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/meter"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// EventsRequest selects a page of a tenant's events, oldest first.
type EventsRequest struct {
	Tenant   string
	EntityID string
	// Types holds exact types, or prefixes followed by "*". The runtime's own
	// events show only for a pattern that begins with "memrt.".
	Types []string
	// Since and Until bound the events' timestamps, inclusively.
	Since, Until time.Time
	// TimeZone is that in which HTTP reads a date given for either.
	TimeZone string
	AsOf     timeline.AsOf
	// ValidAt keeps the events whose ValidFrom is no later, and whose ValidTo is later or absent.
	// ValidSince and ValidUntil bound ValidFrom, inclusively. An event with none has its timestamp.
	ValidAt, ValidSince, ValidUntil time.Time
	// PayloadFilter, unless empty, is a JSON object whose members a payload must have too.
	PayloadFilter string
	// Skip leaves out this many events before the page. They are still read, so a cursor is quicker.
	Skip uint64
	// Cursor continues from an earlier page.
	Cursor uint64
	// Limit is 100 by default and at most 10,000. A page also ends at 16 MiB.
	Limit int
	// Reverse gives the newest first.
	Reverse bool
	// Wait holds an empty page back this long for an event to arrive, which is
	// how the tail is followed. It is at most five minutes.
	Wait time.Duration
}

// EventsPage is one page of events.
type EventsPage struct {
	Events []event.Event `json:"events"`
	Count  int           `json:"count"`
	// Cursor asks for the next page, now or once more has been written.
	Cursor uint64 `json:"cursor"`
	// More means that the next page has events already.
	More bool `json:"more"`
	// EntityVersion is what the entity's next event may give as its expected version.
	// Only the first page of one entity's present events has it.
	EntityVersion *uint64 `json:"entity_version,omitempty"`
	// Status is Partial, with a Reason, if the log may lack its newest events.
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// The bounds of a page of events.
const (
	DefaultPageEvents = 100
	MaxPageEvents     = 10_000
	MaxPageBytes      = 16 << 20
	MaxFollowWait     = 5 * time.Minute
)

// Event returns the event with an id, or [ErrNotFound], which is also all that
// a caller is told of an event outside its projects.
func (s *Service) Event(ctx context.Context, tenant, id string) (event.Event, error) {
	tenant, err := fault.Tenant(tenant)
	if err != nil {
		return event.Event{}, err
	}
	s.awaitSpool(ctx, tenant, s.Deadline())
	if err := s.Eraser.CheckHold(ctx, tenant); err != nil {
		return event.Event{}, err
	}
	e, err := access.View(ctx, s.Log, tenant).ByID(ctx, id)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return event.Event{}, fault.NotFound("the event %.200q was forgotten", id)
	case errors.Is(err, fault.ErrNotFound) || e.Type == log.TypeKey: // Only an export gives the key of the receipts.
		return event.Event{}, fault.NotFound("the tenant %q has no event %.200q", tenant, id)
	case err != nil:
		return event.Event{}, err
	}
	return e, nil
}

// Events returns a page of a tenant's events.
func (s *Service) Events(ctx context.Context, request EventsRequest) (EventsPage, error) {
	if request.Limit < 0 || request.Limit > MaxPageEvents {
		return EventsPage{}, fault.Invalid("limit is %d, but a page holds 1 to %d events: follow the cursor for more", request.Limit, MaxPageEvents)
	}
	if err := fault.CheckPatterns(request.Types); err != nil {
		return EventsPage{}, err
	}
	if _, err := timeline.Zone(request.TimeZone); err != nil {
		return EventsPage{}, err
	}
	if _, err := request.wantedPayload(); err != nil {
		return EventsPage{}, err
	}
	if request.Skip > 0 && (request.Cursor > 0 || request.Wait > 0) {
		return EventsPage{}, fault.Invalid("offset skips that many events from the start, so it goes with neither cursor nor wait: page by one or the other")
	}
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return EventsPage{}, err
	}
	var version *uint64
	if request.EntityID != "" && request.Cursor == 0 && request.AsOf.IsZero() {
		// It is read first, so that it never vouches for an event that the page lacks.
		version = new(uint64)
		if *version, err = access.View(ctx, s.Log, tenant).Version(ctx, request.EntityID); err != nil {
			return EventsPage{}, err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, min(request.Wait, MaxFollowWait))
	defer cancel()
	for {
		page, err := s.page(ctx, request)
		page.EntityVersion = version
		if err != nil || page.Count > 0 || request.Reverse || !request.AsOf.IsZero() || waiting.Err() != nil {
			return page, cmp.Or(err, ctx.Err())
		}
		request.Cursor = page.Cursor
		meter.Reset(ctx)
		if err := s.Log.Wait(waiting, tenant, page.Cursor); err != nil && waiting.Err() == nil {
			return EventsPage{}, err
		}
	}
}

// page reads once. Its cursor is the last offset that it has covered.
func (s *Service) page(ctx context.Context, request EventsRequest) (EventsPage, error) {
	at, err := s.Point(ctx, request.Tenant, request.AsOf, 0)
	if err != nil {
		return EventsPage{}, err
	}
	filter := request.filter(at.Offset)
	filter.After, filter.Reverse = request.Cursor, request.Reverse
	page := EventsPage{Events: []event.Event{}, Cursor: max(request.Cursor, at.Offset)}
	page.Reason = s.Caveat(ctx, at)
	page.Status = health.Of(true, page.Reason)
	if request.Reverse {
		filter.After, page.Cursor = 0, 1
		if request.Cursor > 0 {
			filter.Through = min(at.Offset, request.Cursor-1)
		}
	}
	if filter.Through <= filter.After {
		return page, nil
	}
	sizeBytes := 0
	for e, err := range s.matching(ctx, at.Tenant, &request, filter) {
		if err != nil {
			return EventsPage{}, err
		}
		if request.Skip > 0 {
			request.Skip--
			continue
		}
		sizeBytes += e.Size()
		if page.Count == cmp.Or(request.Limit, DefaultPageEvents) || sizeBytes > MaxPageBytes {
			page.More, page.Cursor = true, page.Events[page.Count-1].Offset
			break
		}
		page.Events, page.Count = append(page.Events, e), page.Count+1
	}
	return page, nil
}
