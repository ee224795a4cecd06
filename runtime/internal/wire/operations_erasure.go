package wire

import (
	"github.com/memrt/memrt/runtime/internal/forget"
)

// The operations that erase, and that tell of erasure.
var (
	Forget = declare((*forget.Service).Forget, Route{
		ID: "forget", Pattern: "POST /api/v1/forget", Summary: "Erase events for good, with all that was derived from them",
		Needs: NeedAdmin, Idempotent: true, Console: true,
	}, func(r *forget.ForgetRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	Receipts = declare((*forget.Service).Receipts, Route{
		ID: "list-receipts", Pattern: "GET /api/v1/receipts", Summary: "List the tenant's erasures",
		Needs: NeedRead,
	}, tenantAlone)
	Retention = declare((*forget.Service).Retention, Route{
		ID: "list-retention-rules", Pattern: "GET /api/v1/retention", Summary: "List the tenant's retention rules",
		Needs: NeedRead,
	}, tenantAlone)
	SetRetention = declare((*forget.Service).SetRetention, Route{
		ID: "set-retention-rule", Pattern: "POST /api/v1/retention", Summary: "Add, replace or remove a retention rule",
		Needs: NeedAdmin, AllUsers: true,
	}, func(r *forget.RetentionRule) Layout {
		return Layout{
			Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit},
			Query: []Param{{"force", &r.Force, "Set it although installed plugins read those events, and so lose them from their totals."}},
		}
	})
	Expire = declare((*forget.Service).Expire, Route{
		ID: "expire", Pattern: "POST /api/v1/retention/run", Summary: "Erase what has outlived the retention rules",
		Needs: NeedAdmin, Idempotent: true,
	}, func(r *forget.ExpireRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Optional: true, Limit: argumentsLimit}}
	})
)
