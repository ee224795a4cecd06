package wire

import (
	"net/http"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// Lookup names one event.
type Lookup struct {
	Tenant, ID string
}

// Activity lists the long work in hand.
type Activity struct {
	Work []runtime.Work `json:"work"`
}

// The routes that write and read events.
var (
	AppendOne = Route[Single, event.Ack]{
		ID: "append-event", Method: http.MethodPost, Path: "/api/v1/events",
		Needs: NeedWrite, Scoped: true,
		Summary: "Append an event", Appends: true,
		Layout: func(r *Single) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: &r.Event, Limit: eventLimit}}
		},
	}
	Append = Route[Batch, runtime.Appended]{
		ID: "append-batch", Method: http.MethodPost, Path: "/api/v1/events/batch",
		Needs: NeedWrite, Scoped: true,
		Summary: "Append a batch, all or nothing", Appends: true,
		Layout: func(r *Batch) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: batchLimit}}
		},
	}
	Events = Route[runtime.EventsRequest, runtime.EventsPage]{
		ID: "list-events", Method: http.MethodGet, Path: "/api/v1/events/query",
		Needs: NeedRead, Scoped: true,
		Summary: "Read a page of events, or follow the tail", Waits: true,
		Layout: func(r *runtime.EventsRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{
				{"entity_id", &r.EntityID, "Only this entity's events."},
				{"event_type", &r.Types, "An exact type, or a prefix followed by *. Repeat it for several."},
				{"event_type_prefix", (*Prefixes)(&r.Types), "A prefix of the type. It adds to event_type."},
				{"since", &r.Since, "The earliest timestamp."},
				{"until", &r.Until, "The latest timestamp."},
				asOf(&r.AsOf),
				{"cursor", &r.Cursor, "The cursor of the page before."},
				{"limit", &r.Limit, "The most events in the page: 100 by default, and at most 10,000."},
				{"reverse", &r.Reverse, "Newest first."},
				{"wait", &r.Wait, "How long to hold an empty page back for an event: seconds, or a duration such as 500ms."},
			}}
		},
	}
	Event = Route[Lookup, event.Event]{
		ID: "get-event", Method: http.MethodGet, Path: "/api/v1/events/{id}",
		Needs: NeedRead, Scoped: true,
		Summary: "Read one event",
		Layout: func(r *Lookup) Layout {
			return Layout{Tenant: &r.Tenant, Path: []Param{
				{"id", &r.ID, `The event's id. Put = before ".", "..", "/", "query" or an id that begins with =.`},
			}}
		},
	}
	Remember = Route[runtime.RememberRequest, runtime.Remembered]{
		ID: "remember", Method: http.MethodPost, Path: "/api/v1/remember",
		Needs: NeedWrite, Scoped: true,
		Summary: "Write a note as a node of the graph", Appends: true,
		Layout: func(r *runtime.RememberRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: eventLimit}}
		},
	}
)

// The routes that ask projections.
var (
	Query = Route[runtime.QueryRequest, runtime.Answer]{
		ID: "query", Method: http.MethodPost, Path: "/api/v1/projections/{plugin}/{query}",
		Needs: NeedRead, Scoped: true,
		Summary: "Ask one of a plugin's queries",
		Layout: func(r *runtime.QueryRequest) Layout {
			return Layout{
				Tenant: &r.Tenant,
				Path:   append(plugin(&r.Plugin), Param{"query", &r.Query, "The query's name."}),
				Query:  []Param{asOf(&r.AsOf), catchUp(&r.Wait)},
				Body:   &Body{Value: &r.Arguments, Optional: true, Limit: argumentsLimit},
			}
		},
	}
	Recall = Route[runtime.RecallRequest, runtime.Recalled]{
		ID: "recall", Method: http.MethodPost, Path: "/api/v1/recall",
		Needs: NeedRead, Scoped: true,
		Summary: "Find the events that bear on a question",
		Layout: func(r *runtime.RecallRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
	Expand = Route[runtime.ExpandRequest, runtime.Expanded]{
		ID: "expand", Method: http.MethodPost, Path: "/api/v1/expand",
		Needs: NeedRead, Scoped: true,
		Summary: "Show a hit in full, with the events around it",
		Layout: func(r *runtime.ExpandRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
	Context = Route[runtime.ContextRequest, runtime.Context]{
		ID: "context", Method: http.MethodPost, Path: "/api/v1/context",
		Needs: NeedRead, Scoped: true,
		Summary: "Write what an agent should know, to fit a prompt",
		Layout: func(r *runtime.ContextRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Optional: true, Limit: argumentsLimit}}
		},
	}
	Evaluate = Route[runtime.EvalRequest, runtime.Evaluation]{
		ID: "evaluate", Method: http.MethodPost, Path: "/api/v1/eval",
		Needs: NeedRead, Scoped: true,
		Summary: "Score recall on labelled questions", Once: true,
		Layout: func(r *runtime.EvalRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
)

// The routes that tell of the store's state.
var (
	Status = Route[runtime.StatusRequest, runtime.Status]{
		ID: "status", Method: http.MethodGet, Path: "/api/v1/status",
		Needs:   NeedRead,
		Summary: "Show offsets, lag and dead letters", Layout: status,
	}
	Sync = Route[runtime.StatusRequest, runtime.Status]{
		ID: "sync", Method: http.MethodPost, Path: "/api/v1/sync",
		Needs:   NeedRead,
		Summary: "Wait until every projection has caught up", Layout: status,
	}
	Verify = Route[None, runtime.Verified]{
		ID: "verify", Method: http.MethodPost, Path: "/api/v1/verify",
		Summary: "Check all stored data",
	}
	Work = Route[None, Activity]{
		ID: "activity", Method: http.MethodGet, Path: "/api/v1/activity",
		Summary: "List the long work in hand",
	}
)

func status(r *runtime.StatusRequest) Layout {
	return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}}
}

func asOf(value *runtime.AsOf) Param {
	return Param{"as_of", value, "An offset or an RFC 3339 time: only what had been recorded by then."}
}

func catchUp(value *time.Duration) Param {
	return Param{"wait", value, "How long to wait for projections to catch up: seconds, or a duration such as 500ms."}
}
