package wire

import (
	"github.com/memrt/memrt/runtime"
)

// The operations that ask projections.
var (
	Query = declare((*runtime.Store).Query, Route{
		ID: "query", Pattern: "POST /api/v1/projections/{plugin}/{query}", Summary: "Ask one of a plugin's queries",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *runtime.QueryRequest) Layout {
		return Layout{
			Tenant: &r.Tenant,
			Path:   append(plugin(&r.Plugin), Param{"query", &r.Query, "The query's name."}),
			Query:  []Param{asOf(&r.AsOf), catchUp(&r.Wait)},
			Body:   &Body{Value: &r.Arguments, Optional: true, Limit: argumentsLimit},
		}
	})
	Recall = declare((*runtime.Store).Recall, Route{
		ID: "recall", Pattern: "POST /api/v1/recall", Summary: "Find the events that bear on a question",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *runtime.RecallRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	Expand = declare((*runtime.Store).Expand, Route{
		ID: "expand", Pattern: "POST /api/v1/expand", Summary: "Show a hit in full, with the events around it",
		Needs: NeedRead, Scoped: true,
	}, func(r *runtime.ExpandRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	Context = declare((*runtime.Store).Context, Route{
		ID: "context", Pattern: "POST /api/v1/context", Summary: "Write what an agent should know, to fit a prompt",
		Needs: NeedRead, Scoped: true,
	}, func(r *runtime.ContextRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Optional: true, Limit: argumentsLimit}}
	})
	Evaluate = declare((*runtime.Store).Evaluate, Route{
		ID: "evaluate", Pattern: "POST /api/v1/eval", Summary: "Score recall on labelled questions",
		Needs: NeedRead, Scoped: true, NoRestart: true,
	}, func(r *runtime.EvalRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
)
