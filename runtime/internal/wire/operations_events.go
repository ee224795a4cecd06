package wire

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/allsource"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// Lookup names one event.
type Lookup struct {
	Tenant, ID string
}

// The operations that write and read events.
var (
	_ = declare(appendOne, Route{
		ID: "append-event", Pattern: "POST /api/v1/events", Summary: "Append an event",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *single) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: &r.Event, Limit: eventLimit},
			Extension: extend(func(ctx context.Context, s *allsource.Service, ack event.Ack) (allsource.EventAck, error) {
				return s.ExtendAck(ctx, r.Tenant, r.Event, ack)
			}),
		}
	})
	Append = declare(appendBatch, Route{
		ID: "append-batch", Pattern: "POST /api/v1/events/batch", Summary: "Append a batch, all or nothing",
		Needs: NeedWrite, Scoped: true, Appends: true, Idempotent: true,
	}, func(r *Batch) Layout {
		return Layout{Tenant: &r.Tenant, Events: (*[]event.Event)(&r.Events), Body: &Body{Value: r, Limit: batchLimit},
			Extension: extend(func(ctx context.Context, s *allsource.Service, appended ingest.Appended) (allsource.BatchAck, error) {
				return s.ExtendBatch(ctx, r.Tenant, r.Events, appended)
			}),
		}
	})
	CheckAppend = declare((*ingest.Service).CheckAppend, Route{
		ID: "check-batch", Pattern: "POST /api/v1/events/check", Summary: "Check a batch, and store nothing",
		Needs: NeedWrite, Appends: true, Idempotent: true,
	}, func(r *ingest.CheckAppendRequest) Layout {
		body := &tried{Events: (*EventList)(&r.Events), Earlier: &r.Earlier}
		return Layout{Tenant: &r.Tenant, Events: &r.Events, Body: &Body{Value: body, Limit: batchLimit}}
	})
	Events = declare((*reads.Service).Events, Route{
		ID: "list-events", Pattern: "GET /api/v1/events/query", Summary: "Read a page of events, or follow the tail",
		Needs: NeedRead, Scoped: true, Waits: true, Console: true,
	}, func(r *reads.EventsRequest) Layout {
		extension := extend(func(ctx context.Context, s *allsource.Service, page reads.EventsPage) (allsource.EventsReply, error) {
			return s.ExtendPage(ctx, *r, page)
		})
		return Layout{Tenant: &r.Tenant, Follow: &r.Wait, Extension: extension, Query: []Param{
			{"entity_id", &r.EntityID, "Only this entity's events."},
			{"event_type", &r.Types, "An exact type, or a prefix followed by *. Repeat it for several."},
			{"event_type_prefix", (*Prefixes)(&r.Types), "A prefix of the type. It adds to event_type."},
			{"time_zone", &r.TimeZone, "The zone of the dates: an IANA name, or an offset such as +05:30. UTC by default."},
			{"since", &Bound{&r.Since, &r.TimeZone, false}, "The earliest timestamp, or a date."},
			{"until", &Bound{&r.Until, &r.TimeZone, true}, "The latest timestamp, or a date, which includes its whole day."},
			asOf(&r.AsOf),
			{"as_of_valid", &Bound{&r.ValidAt, &r.TimeZone, true}, "Only events that were valid then, by valid_from, or else the timestamp, and valid_to."},
			{"since_valid", &Bound{&r.ValidSince, &r.TimeZone, false}, "The earliest valid_from."},
			{"until_valid", &Bound{&r.ValidUntil, &r.TimeZone, true}, "The latest valid_from."},
			{"payload_filter", &r.PayloadFilter, "A JSON object whose members the payload must have too."},
			{"offset", &r.Skip, "How many matching events to skip. It is no event's offset, and a cursor is quicker."},
			{"cursor", &r.Cursor, "The cursor of the page before."},
			{"limit", &r.Limit, "The most events in the page: 100 by default, and at most 10,000."},
			{"reverse", &r.Reverse, "Newest first."},
			{"order", (*Order)(&r.Reverse), "asc, or desc, which is the same as reverse."},
			{"wait", &r.Wait, "How long to hold an empty page back for an event: seconds, or a duration such as 500ms."},
		}}
	})
	Event = declare(lookUp, Route{
		ID: "get-event", Pattern: "GET /api/v1/events/{id}", Summary: "Read one event",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *Lookup) Layout {
		return Layout{Tenant: &r.Tenant, Path: []Param{
			{"id", &r.ID, `The event's id. Put = before ".", "..", "/", "query" or an id that begins with =.`},
		}}
	})
	Remember = declare((*graph.Service).Remember, Route{
		ID: "remember", Pattern: "POST /api/v1/remember", Summary: "Write a note as a node of the graph",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *graph.RememberRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit, Name: "the note"}}
	})
)

// These give the methods with several arguments the shape that [declare] takes.
// Their methods on the store are written by hand.

func appendOne(s *ingest.Service, ctx context.Context, r single) (event.Ack, error) { //nolint:revive // As a method expression.
	appended, err := s.Append(ctx, r.Tenant, r.Event)
	if err != nil {
		return event.Ack{}, err
	}
	return appended.Events[0], nil
}

func appendBatch(s *ingest.Service, ctx context.Context, r Batch) (ingest.Appended, error) { //nolint:revive // As a method expression.
	return s.Append(ctx, r.Tenant, r.Events...)
}

func lookUp(s *reads.Service, ctx context.Context, r Lookup) (event.Event, error) { //nolint:revive // As a method expression.
	return s.Event(ctx, r.Tenant, r.ID)
}

// The operations that change and read the graph's nodes.
var (
	ChangeGraph = declare((*graph.Service).ChangeGraph, Route{
		ID: "change-graph", Pattern: "POST /api/v1/graph/change", Summary: "Add a node or an edge, embed a node, or delete one",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *graph.GraphChange) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	Nodes = declare((*graph.Service).Nodes, Route{
		ID: "nodes", Pattern: "POST /api/v1/graph/nodes", Summary: "Read nodes with their properties, by id or by type",
		Needs: NeedRead, Scoped: true,
	}, func(r *graph.NodesRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
)
