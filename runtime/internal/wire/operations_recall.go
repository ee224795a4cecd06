package wire

import (
	"github.com/memrt/memrt/runtime/internal/evaluate"
	"github.com/memrt/memrt/runtime/internal/provenance"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
)

// The operations that ask projections.
var (
	Query = declare((*reads.Service).Query, Route{
		ID: "query", Pattern: "POST /api/v1/projections/{plugin}/{query}", Summary: "Ask one of a plugin's queries",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *reads.QueryRequest) Layout {
		return Layout{
			Tenant: &r.Tenant,
			Path:   append(plugin(&r.Plugin), Param{"query", &r.Query, "The query's name."}),
			Query:  []Param{asOf(&r.AsOf), catchUp(&r.Wait)},
			Body:   &Body{Value: &r.Arguments, Optional: true, Limit: argumentsLimit},
		}
	})
	Recall = declare((*recall.Service).Recall, Route{
		ID: "recall", Pattern: "POST /api/v1/recall", Summary: "Find the events that bear on a question",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *recall.RecallRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Dates: true, Limit: argumentsLimit}}
	})
	Expand = declare((*recall.Service).Expand, Route{
		ID: "expand", Pattern: "POST /api/v1/expand", Summary: "Show a hit in full, with the events around it",
		Needs: NeedRead, Scoped: true,
	}, func(r *recall.ExpandRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	Context = declare((*recall.Service).Context, Route{
		ID: "context", Pattern: "POST /api/v1/context", Summary: "Write what an agent should know, to fit a prompt",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *recall.ContextRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Optional: true, Dates: true, Limit: argumentsLimit}}
	})
	Evaluate = declare((*evaluate.Service).Evaluate, Route{
		ID: "evaluate", Pattern: "POST /api/v1/eval", Summary: "Score recall on labelled questions",
		Needs: NeedRead, Scoped: true, NoRestart: true,
	}, func(r *evaluate.EvalRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
)

// The operations that record and explain what was recalled.
var (
	Decide = declare((*provenance.Service).Decide, Route{
		ID: "decide", Pattern: "POST /api/v1/decide", Summary: "Record a decision with the memories that led to it",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *provenance.DecideRequest) Layout {
		return Layout{
			Tenant: &r.Tenant, NewID: &r.ID, Query: []Param{catchUp(&r.Wait)},
			Body: &Body{Value: r, Dates: true, Limit: argumentsLimit, Name: "the decision"},
		}
	})
	Why = declare((*provenance.Service).Why, Route{
		ID: "why", Pattern: "POST /api/v1/why", Summary: "Trace a decision to its memories, or a memory to its sources and decisions",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *provenance.WhyRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	WhyNot = declare((*provenance.Service).WhyNot, Route{
		ID: "why-not", Pattern: "POST /api/v1/why-not", Summary: "Say where a recall loses a memory",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *provenance.WhyNotRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Dates: true, Limit: argumentsLimit}}
	})
)
