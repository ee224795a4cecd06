package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// The routes that record and explain what was recalled.
var (
	Decide = Route[runtime.DecideRequest, runtime.Decided]{
		ID: "decide", Method: http.MethodPost, Path: "/api/v1/decide",
		Summary: "Record a decision with the memories that led to it", Needs: NeedWrite, Scoped: true, Appends: true,
		Layout: func(r *runtime.DecideRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
	Why = Route[runtime.WhyRequest, runtime.Provenance]{
		ID: "why", Method: http.MethodPost, Path: "/api/v1/why",
		Summary: "Trace a decision to its memories, or a memory to its sources and decisions", Needs: NeedRead, Scoped: true,
		Layout: func(r *runtime.WhyRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
	WhyNot = Route[runtime.WhyNotRequest, runtime.Diagnosis]{
		ID: "why-not", Method: http.MethodPost, Path: "/api/v1/why-not",
		Summary: "Say where a recall loses a memory", Needs: NeedRead, Scoped: true,
		Layout: func(r *runtime.WhyNotRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
)
