package wire

import (
	"github.com/memrt/memrt/runtime/internal/trust"
)

// The operations that make and end claims.
var (
	Observe = declare((*trust.Service).Observe, Route{
		ID: "observe", Pattern: "POST /api/v1/observe", Summary: "Claim that a key of an entity has a value",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *trust.ObserveRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
	Correct = declare((*trust.Service).Correct, Route{
		ID: "correct", Pattern: "POST /api/v1/correct", Summary: "Replace a memory, by its id",
		Needs: NeedWrite, Scoped: true, Appends: true, Console: true,
	}, func(r *trust.CorrectRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
	Retract = declare((*trust.Service).Retract, Route{
		ID: "retract", Pattern: "POST /api/v1/retract", Summary: "Withdraw a memory, by its id",
		Needs: NeedWrite, Scoped: true, Appends: true, Console: true,
	}, func(r *trust.RetractRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
)

// The operations of a tenant's authorities.
var (
	Authorities = declare((*trust.Service).Authorities, Route{
		ID: "list-authorities", Pattern: "GET /api/v1/authorities", Summary: "List the authoritative sources of each domain",
		Needs: NeedRead,
	}, func(r *trust.AuthoritiesRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{asOf(&r.AsOf)}}
	})
	SetAuthority = declare((*trust.Service).SetAuthority, Route{
		ID: "set-authority", Pattern: "PUT /api/v1/authorities/{domain}", Summary: "Say which sources are authoritative for a domain",
		Needs: NeedAdmin, Idempotent: true,
	}, func(r *trust.AuthorityRequest) Layout {
		return Layout{Tenant: &r.Tenant, Path: authorityDomain(r), Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	RemoveAuthority = declare((*trust.Service).RemoveAuthority, Route{
		ID: "remove-authority", Pattern: "DELETE /api/v1/authorities/{domain}", Summary: "Leave a domain with no authoritative source",
		Needs: NeedAdmin,
	}, func(r *trust.AuthorityRequest) Layout {
		return Layout{Tenant: &r.Tenant, Path: authorityDomain(r)}
	})
)

func authorityDomain(r *trust.AuthorityRequest) []Param {
	return []Param{{"domain", &r.Domain, "The domain's name."}}
}

// The operations of lessons and approved records.
var (
	Propose = declare((*trust.Service).Propose, Route{
		ID: "propose", Pattern: "POST /api/v1/propose", Summary: "Store a candidate lesson",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *trust.ProposeRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
	Approve = declare((*trust.Service).Approve, Route{
		ID: "approve", Pattern: "POST /api/v1/approve", Summary: "Approve, revise or withdraw a decision or a procedure",
		Needs: NeedApprove, Scoped: true, Appends: true, Console: true,
	}, func(r *trust.ApproveRequest) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: eventLimit}}
	})
	Records = declare((*trust.Service).Records, Route{
		ID: "list-records", Pattern: "GET /api/v1/records", Summary: "List approved records and candidate lessons",
		Needs: NeedRead, Scoped: true,
	}, func(r *trust.RecordsRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{
			{"name", &r.Name, "Every revision of this record, and no lessons."},
			asOf(&r.AsOf),
			{"cursor", &r.Cursor, "The cursor of the page before."},
			{"limit", &r.Limit, "The most of each in the page: 100 by default, and at most 10,000."},
		}}
	})
)
