package wire

import (
	"github.com/memrt/memrt/runtime/internal/provenance"
)

// The operations that record and explain what was recalled.
var (
	Decide = declare((*provenance.Service).Decide, Route{
		ID: "decide", Pattern: "POST /api/v1/decide", Summary: "Record a decision with the memories that led to it",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *provenance.DecideRequest) Layout {
		return Layout{
			Tenant: &r.Tenant, NewID: &r.ID, Query: []Param{catchUp(&r.Wait)},
			Body: &Body{Value: r, Limit: argumentsLimit, Name: "the decision"},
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
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
)
