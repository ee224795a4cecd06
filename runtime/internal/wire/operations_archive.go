package wire

import (
	"github.com/memrt/memrt/runtime/internal/archive"
)

// The operations that take a log out whole, and put it back.
var (
	Tenants = declareBare((*archive.Service).Tenants, Route{
		ID: "list-tenants", Pattern: "GET /api/v1/tenants", Summary: "List the tenants",
		Needs: NeedStoreAdmin,
	})
	Export = declare((*archive.Service).Export, Route{
		ID: "export", Pattern: "GET /api/v1/export", Summary: "Read a page of the tenant's whole log",
		Needs: NeedAdmin,
	}, func(r *archive.ExportRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: append(exportQuery(r), space(&r.Space))}
	})
	ExportSetup = declare((*archive.Service).ExportSetup, Route{
		ID: "export-setup", Pattern: "GET /api/v1/export/setup", Summary: "Read a page of the events that belong to no tenant",
		Needs: NeedStoreAdmin,
	}, func(r *archive.ExportRequest) Layout { return Layout{Query: exportQuery(r)} })
	// Import is for the store's admin, since it takes stamps on trust.
	Import = declare((*archive.Service).Import, Route{
		ID: "import", Pattern: "POST /api/v1/import", Summary: "Store exported events with their offsets, times and stamps",
		Needs: NeedStoreAdmin, AllUsers: true, Appends: true, Idempotent: true,
	}, func(r *archive.ImportRequest) Layout {
		body := &exported{After: &r.After, Events: (*EventList)(&r.Events), DryRun: &r.DryRun}
		return Layout{Tenant: &r.Tenant, Events: &r.Events, Query: []Param{space(&r.Space)}, Body: &Body{Value: body, Limit: batchLimit}}
	})
)

func space(key *string) Param {
	return Param{"space", key, "The log of one of the tenant's users, by a key from the last page of the tenant's export."}
}

func exportQuery(r *archive.ExportRequest) []Param {
	return []Param{
		{"cursor", &r.Cursor, "The cursor of the page before."},
		{"through", &r.Through, "The end that the page before gave."},
		{"receipts_only", &r.ReceiptsOnly, "Only the record of erasures, or of revoked tokens."},
	}
}
