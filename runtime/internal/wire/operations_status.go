package wire

import (
	"github.com/memrt/memrt/runtime/internal/status"
)

// The operations that tell of the store's state.
var (
	Status = declare((*status.Service).Status, Route{
		ID: "status", Pattern: "GET /api/v1/status", Summary: "Show offsets, lag and dead letters",
		Needs: NeedRead, Console: true,
	}, statusLayout)
	Feed = declare((*status.Service).Feed, Route{
		ID: "feed", Pattern: "GET /api/v1/feed", Summary: "Wait until what was read may be out of date",
		Needs: NeedRead, Scoped: true, Waits: true, Console: true,
	}, func(r *status.FeedRequest) Layout {
		return Layout{Tenant: &r.Tenant, Follow: &r.Wait, Query: []Param{
			{"cursor", &r.Cursor, "The cursor of the last answer."},
			{"wait", &r.Wait, "How long to hold the answer back for another cursor: seconds, or a duration such as 500ms."},
		}}
	})
	Sync = declare((*status.Service).Sync, Route{
		ID: "sync", Pattern: "POST /api/v1/sync", Summary: "Wait until every projection has caught up",
		Needs: NeedRead,
	}, statusLayout)
	Verify = declareBare((*status.Service).Verify, Route{
		ID: "verify", Pattern: "POST /api/v1/verify", Summary: "Check all stored data",
		Needs: NeedStoreAdmin, Idempotent: true,
	})
	Activity = declareBare((*status.Service).Activity, Route{
		ID: "activity", Pattern: "GET /api/v1/activity", Summary: "List the long work in hand",
		Needs: NeedStoreAdmin,
	})
)

func statusLayout(r *status.StatusRequest) Layout {
	return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait), {"brief", &r.Brief, "Do not count the tenants and the users."}}}
}
