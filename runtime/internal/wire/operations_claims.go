package wire

import (
	"github.com/memrt/memrt/runtime"
)

// The operations that make and end claims.
var (
	Observe = declare((*runtime.Store).Observe, Route{
		ID: "observe", Pattern: "POST /api/v1/observe", Summary: "Claim that a key of an entity has a value",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *runtime.ObserveRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
	Correct = declare((*runtime.Store).Correct, Route{
		ID: "correct", Pattern: "POST /api/v1/correct", Summary: "Replace a memory, by its id",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *runtime.CorrectRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
	Retract = declare((*runtime.Store).Retract, Route{
		ID: "retract", Pattern: "POST /api/v1/retract", Summary: "Withdraw a memory, by its id",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *runtime.RetractRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
)

// The operations of a tenant's authorities.
var (
	Authorities = declare((*runtime.Store).Authorities, Route{
		ID: "list-authorities", Pattern: "GET /api/v1/authorities", Summary: "List the authoritative sources of each domain",
		Needs: NeedRead,
	}, func(r *runtime.AuthoritiesRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{asOf(&r.AsOf)}}
	})
	SetAuthority = declare((*runtime.Store).SetAuthority, Route{
		ID: "set-authority", Pattern: "PUT /api/v1/authorities/{domain}", Summary: "Say which sources are authoritative for a domain",
		Needs: NeedAdmin, Idempotent: true,
	}, func(r *runtime.AuthorityRequest) Layout {
		return Layout{Tenant: &r.Tenant, Path: authorityDomain(r), Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	RemoveAuthority = declare((*runtime.Store).RemoveAuthority, Route{
		ID: "remove-authority", Pattern: "DELETE /api/v1/authorities/{domain}", Summary: "Leave a domain with no authoritative source",
		Needs: NeedAdmin,
	}, func(r *runtime.AuthorityRequest) Layout {
		return Layout{Tenant: &r.Tenant, Path: authorityDomain(r)}
	})
)

func authorityDomain(r *runtime.AuthorityRequest) []Param {
	return []Param{{"domain", &r.Domain, "The domain's name."}}
}

// The operations of lessons and approved records.
var (
	Propose = declare((*runtime.Store).Propose, Route{
		ID: "propose", Pattern: "POST /api/v1/propose", Summary: "Store a candidate lesson",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *runtime.ProposeRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
	Approve = declare((*runtime.Store).Approve, Route{
		ID: "approve", Pattern: "POST /api/v1/approve", Summary: "Approve, revise or withdraw a decision or a procedure",
		Needs: NeedApprove, Scoped: true, Appends: true,
	}, func(r *runtime.ApproveRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
	Records = declare((*runtime.Store).Records, Route{
		ID: "list-records", Pattern: "GET /api/v1/records", Summary: "List approved records and candidate lessons",
		Needs: NeedRead, Scoped: true,
	}, func(r *runtime.RecordsRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{
			{"name", &r.Name, "Every revision of this record, and no lessons."},
			asOf(&r.AsOf),
			{"cursor", &r.Cursor, "The cursor of the page before."},
			{"limit", &r.Limit, "The most of each in the page: 100 by default, and at most 10,000."},
		}}
	})
)
