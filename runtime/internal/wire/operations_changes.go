package wire

import (
	"github.com/memrt/memrt/runtime/internal/changes"
	"github.com/memrt/memrt/runtime/internal/sinks"
)

// The operations by which a table's rows leave the store.
var (
	Changes = declare((*changes.Service).Changes, Route{
		ID: "list-changes", Pattern: "GET /api/v1/projections/{plugin}/tables/{table}/changes", Summary: "Read a table's rows, and then follow its changes",
		Needs: NeedRead, Waits: true, Console: true,
	}, func(r *changes.ChangesRequest) Layout {
		return Layout{
			Tenant: &r.Tenant, Follow: &r.Wait,
			Path: append(plugin(&r.Plugin), Param{"table", &r.Table, "The table's name."}),
			Query: []Param{
				{"cursor", &r.Cursor, "The cursor of the page before. With none, the changes begin with the table's present rows."},
				{"wait", &r.Wait, "How long to hold an empty page back for a change: seconds, or a duration such as 500ms."},
				{"limit", &r.Limit, "About how many changes a page may have: 1,000 by default, and at most."},
			},
		}
	})
	Sinks = declareBare((*sinks.Service).Sinks, Route{
		ID: "list-sinks", Pattern: "GET /api/v1/sinks", Summary: "List the topics that tables are published to, with their lag",
		Needs: NeedStoreAdmin,
	})
)
