package reads

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/sdk/abi"
)

// filter is as much of a request as the log can apply, up to an offset.
func (r *EventsRequest) filter(through uint64) log.Filter {
	filter := log.Filter{Through: through, EntityID: r.EntityID, Types: r.Types, Since: r.Since, Until: r.Until}
	if len(filter.Types) == 0 {
		filter.Types = []string{"*"}
	}
	return filter
}

// wantedPayload returns the members that a payload must have.
func (r *EventsRequest) wantedPayload() (members map[string]json.RawMessage, _ error) {
	if r.PayloadFilter != "" && json.Unmarshal([]byte(r.PayloadFilter), &members) != nil {
		return nil, fault.Invalid(`payload_filter is %.80q; give a JSON object, such as {"plan": "pro"}`, r.PayloadFilter)
	}
	return members, nil
}

// fitsValidity takes an event with no ValidFrom to be valid from its timestamp.
func (r *EventsRequest) fitsValidity(e *event.Event) bool {
	from := e.ValidFrom
	if from.IsZero() {
		from = e.Timestamp
	}
	return (r.ValidAt.IsZero() || !from.After(r.ValidAt) && (e.ValidTo.IsZero() || e.ValidTo.After(r.ValidAt))) &&
		(r.ValidSince.IsZero() || !from.Before(r.ValidSince)) && (r.ValidUntil.IsZero() || !from.After(r.ValidUntil))
}

// matching yields the events that pass both the log's filter and the rest of the request.
func (s *Service) matching(ctx context.Context, tenant string, request *EventsRequest, filter log.Filter) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		wanted, _ := request.wantedPayload() // Events has checked it.
		for e, err := range access.View(ctx, s.Log, tenant).Read(ctx, filter) {
			fits := e.Type != log.TypeKey && request.fitsValidity(&e)
			for name, value := range wanted {
				member := bind.Member(e.Payload, name)
				fits = fits && member != nil && samejson.Equal(member, value)
			}
			if (fits || err != nil) && !yield(e, err) {
				return
			}
		}
	}
}

// CountEvents counts the events that a request selects, in all of its pages. Unless it
// selects by type alone, that reads them.
func (s *Service) CountEvents(ctx context.Context, request EventsRequest) (count uint64, _ error) {
	at, err := s.Point(ctx, request.Tenant, request.AsOf, 0)
	if err != nil || at.Offset == 0 {
		return 0, err
	}
	filter := request.filter(at.Offset)
	reserved := slices.ContainsFunc(filter.Types, func(pattern string) bool { return strings.HasPrefix(pattern, abi.ReservedPrefix) })
	timeless := request.AsOf.IsZero() && request.Since.IsZero() && request.Until.IsZero() &&
		request.ValidAt.IsZero() && request.ValidSince.IsZero() && request.ValidUntil.IsZero()
	if timeless && !reserved && request.EntityID == "" && request.PayloadFilter == "" && !access.IsBound(ctx) {
		return s.Log.CountTypes(ctx, at.Tenant, filter.Types...)
	}
	filter.Borrow = true
	for _, err := range s.matching(ctx, at.Tenant, &request, filter) {
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}
