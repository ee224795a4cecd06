package wire

import (
	"github.com/memrt/memrt/runtime/internal/curation"
)

// The operations by which a person looks after a memory.
var (
	List = declare((*curation.Service).List, Route{
		ID: "list-memories", Pattern: "GET /api/v1/list", Summary: "List the rules, records, notes, facts and sessions that are remembered",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *curation.ListRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{
			{"project", &r.Project, "Only this project's memories, and the global ones."},
			{"kind", &r.Kinds, "Only these kinds: rule, preference, decision, record, note, fact, session, message or lesson. By default, all but the last two."},
			{"query", &r.Query, "Only the memories that have any of these words, the best match first."},
			{"details", &r.Details, "Also say which facts are disputed, and what each memory replaced."},
			asOf(&r.AsOf),
			{"cursor", &r.Cursor, "The cursor of the page before."},
			{"limit", &r.Limit, "The most in the page: 100 by default, and at most 10,000."},
		}}
	})
	Projects = declare((*curation.Service).Projects, Route{
		ID: "list-projects", Pattern: "GET /api/v1/projects", Summary: "List the projects that have memories",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *curation.ProjectsRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{asOf(&r.AsOf), {"limit", &r.Limit, "Only so many of the last to be written. By default, all."}}}
	})
	Pin = declare((*curation.Service).Pin, Route{
		ID: "pin", Pattern: "POST /api/v1/pin", Summary: "Put a memory at the start of every session",
		Needs: NeedWrite, Scoped: true, Idempotent: true, Console: true,
	}, pinLayout)
	Unpin = declare((*curation.Service).Unpin, Route{
		ID: "unpin", Pattern: "POST /api/v1/unpin", Summary: "Take a memory's pin away",
		Needs: NeedWrite, Scoped: true, Idempotent: true, Console: true,
	}, pinLayout)
)

func pinLayout(r *curation.PinRequest) Layout {
	return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
}
