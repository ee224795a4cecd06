package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// Exported is a runtime.ImportRequest whose events are read strictly.
type Exported struct {
	Tenant string    `json:"-"`
	After  string    `json:"after,omitempty" doc:"The id of the exported event before these."`
	Events EventList `json:"events"`
	DryRun bool      `json:"dry_run,omitempty"`
}

// The routes that take a log out whole, and put it back.
var (
	Tenants = Route[None, runtime.Tenants]{
		ID: "list-tenants", Method: http.MethodGet, Path: "/api/v1/tenants",
		Summary: "List the tenants",
	}
	Export = Route[runtime.ExportRequest, runtime.ExportPage]{
		ID: "export", Method: http.MethodGet, Path: "/api/v1/export",
		Summary: "Read a page of the tenant's whole log", Needs: NeedAdmin,
		Layout: func(r *runtime.ExportRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: exportQuery(r)}
		},
	}
	ExportSetup = Route[runtime.ExportRequest, runtime.ExportPage]{
		ID: "export-setup", Method: http.MethodGet, Path: "/api/v1/export/setup",
		Summary: "Read a page of the events that belong to no tenant",
		Layout:  func(r *runtime.ExportRequest) Layout { return Layout{Query: exportQuery(r)} },
	}
	// Import is for the store's admin, since it takes stamps on trust.
	Import = Route[Exported, runtime.Appended]{
		ID: "import", Method: http.MethodPost, Path: "/api/v1/import",
		Summary: "Store exported events with their offsets, times and stamps", Appends: true,
		Layout: func(r *Exported) Layout { return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: batchLimit}} },
	}
)

func exportQuery(r *runtime.ExportRequest) []Param {
	return []Param{
		{"cursor", &r.Cursor, "The cursor of the page before."},
		{"through", &r.Through, "The end that the page before gave."},
		{"receipts_only", &r.ReceiptsOnly, "Only the record of erasures, or of revoked tokens."},
	}
}
