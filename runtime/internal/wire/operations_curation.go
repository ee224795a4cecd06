package wire

import (
	"github.com/memrt/memrt/runtime/internal/curation"
)

// The operations by which a person looks after a memory.
var (
	List = declare((*curation.Service).List, Route{
		ID: "list-memories", Pattern: "GET /api/v1/list", Summary: "List the rules, records, notes, facts and sessions that are remembered",
		Needs: NeedRead, Scoped: true,
	}, func(r *curation.ListRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{
			{"project", &r.Project, "Only this project's memories, and the global ones."},
			{"cursor", &r.Cursor, "The cursor of the page before."},
			{"limit", &r.Limit, "The most in the page: 100 by default, and at most 10,000."},
		}}
	})
	Projects = declare((*curation.Service).Projects, Route{
		ID: "list-projects", Pattern: "GET /api/v1/projects", Summary: "List the projects that have memories",
		Needs: NeedRead, Scoped: true,
	}, func(r *curation.ProjectsRequest) Layout { return Layout{Tenant: &r.Tenant} })
	Pin = declare((*curation.Service).Pin, Route{
		ID: "pin", Pattern: "POST /api/v1/pin", Summary: "Put a memory at the start of every session",
		Needs: NeedWrite, Scoped: true, Idempotent: true,
	}, pinLayout)
	Unpin = declare((*curation.Service).Unpin, Route{
		ID: "unpin", Pattern: "POST /api/v1/unpin", Summary: "Take a memory's pin away",
		Needs: NeedWrite, Scoped: true, Idempotent: true,
	}, pinLayout)
)

func pinLayout(r *curation.PinRequest) Layout {
	return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
}
