package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// The routes that make and end claims.
var (
	Observe = Route[runtime.ObserveRequest, runtime.Claimed]{
		ID: "observe", Method: http.MethodPost, Path: "/api/v1/observe",
		Summary: "Claim that a key of an entity has a value", Needs: NeedWrite, Scoped: true, Appends: true,
		Layout: func(r *runtime.ObserveRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: eventLimit}}
		},
	}
	Correct = Route[runtime.CorrectRequest, runtime.Claimed]{
		ID: "correct", Method: http.MethodPost, Path: "/api/v1/correct",
		Summary: "Replace a memory, by its id", Needs: NeedWrite, Scoped: true, Appends: true,
		Layout: func(r *runtime.CorrectRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: eventLimit}}
		},
	}
	Retract = Route[runtime.RetractRequest, runtime.Claimed]{
		ID: "retract", Method: http.MethodPost, Path: "/api/v1/retract",
		Summary: "Withdraw a memory, by its id", Needs: NeedWrite, Scoped: true, Appends: true,
		Layout: func(r *runtime.RetractRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: eventLimit}}
		},
	}
)

// The routes of a tenant's authorities.
var (
	Authorities = Route[runtime.AuthoritiesRequest, runtime.Authorities]{
		ID: "list-authorities", Method: http.MethodGet, Path: "/api/v1/authorities",
		Summary: "List the authoritative sources of each domain", Needs: NeedRead,
		Layout: func(r *runtime.AuthoritiesRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{asOf(&r.AsOf)}}
		},
	}
	SetAuthority = Route[runtime.AuthorityRequest, runtime.Authority]{
		ID: "set-authority", Method: http.MethodPut, Path: "/api/v1/authorities/{domain}",
		Summary: "Say which sources are authoritative for a domain", Needs: NeedAdmin,
		Layout: func(r *runtime.AuthorityRequest) Layout {
			return Layout{Tenant: &r.Tenant, Path: authorityDomain(r), Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
	RemoveAuthority = Route[runtime.AuthorityRequest, runtime.Authority]{
		ID: "remove-authority", Method: http.MethodDelete, Path: "/api/v1/authorities/{domain}",
		Summary: "Leave a domain with no authoritative source", Needs: NeedAdmin,
		Layout: func(r *runtime.AuthorityRequest) Layout {
			return Layout{Tenant: &r.Tenant, Path: authorityDomain(r)}
		},
	}
)

func authorityDomain(r *runtime.AuthorityRequest) []Param {
	return []Param{{"domain", &r.Domain, "The domain's name."}}
}

// The routes of lessons and approved records.
var (
	Propose = Route[runtime.ProposeRequest, runtime.Claimed]{
		ID: "propose", Method: http.MethodPost, Path: "/api/v1/propose",
		Summary: "Store a candidate lesson", Needs: NeedWrite, Scoped: true, Appends: true,
		Layout: func(r *runtime.ProposeRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: eventLimit}}
		},
	}
	Approve = Route[runtime.ApproveRequest, runtime.Record]{
		ID: "approve", Method: http.MethodPost, Path: "/api/v1/approve",
		Summary: "Approve, revise or withdraw a decision or a procedure", Needs: NeedApprove, Scoped: true, Appends: true,
		Layout: func(r *runtime.ApproveRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: eventLimit}}
		},
	}
	Records = Route[runtime.RecordsRequest, runtime.Records]{
		ID: "list-records", Method: http.MethodGet, Path: "/api/v1/records",
		Summary: "List approved records and candidate lessons", Needs: NeedRead, Scoped: true,
		Layout: func(r *runtime.RecordsRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{
				{"name", &r.Name, "Every revision of this record, and no lessons."},
				asOf(&r.AsOf),
				{"cursor", &r.Cursor, "The cursor of the page before."},
				{"limit", &r.Limit, "The most of each in the page: 100 by default, and at most 10,000."},
			}}
		},
	}
)
