package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// The routes that erase, and that tell of erasure.
var (
	Forget = Route[runtime.ForgetRequest, runtime.Forgotten]{
		ID: "forget", Method: http.MethodPost, Path: "/api/v1/forget",
		Summary: "Erase events for good, with all that was derived from them", Needs: NeedAdmin,
		Layout: func(r *runtime.ForgetRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
	Receipts = Route[string, runtime.Receipts]{
		ID: "list-receipts", Method: http.MethodGet, Path: "/api/v1/receipts",
		Summary: "List the tenant's erasures", Needs: NeedRead, Layout: tenantAlone,
	}
	Retention = Route[string, runtime.Retention]{
		ID: "list-retention-rules", Method: http.MethodGet, Path: "/api/v1/retention",
		Summary: "List the tenant's retention rules", Needs: NeedRead, Layout: tenantAlone,
	}
	SetRetention = Route[runtime.RetentionRule, runtime.Retention]{
		ID: "set-retention-rule", Method: http.MethodPost, Path: "/api/v1/retention",
		Summary: "Add, replace or remove a retention rule", Needs: NeedAdmin,
		Layout: func(r *runtime.RetentionRule) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
	Expire = Route[runtime.ExpireRequest, runtime.Forgotten]{
		ID: "expire", Method: http.MethodPost, Path: "/api/v1/retention/run",
		Summary: "Erase what has outlived the retention rules", Needs: NeedAdmin,
		Layout: func(r *runtime.ExpireRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Optional: true, Limit: argumentsLimit}}
		},
	}
)

func tenantAlone(tenant *string) Layout { return Layout{Tenant: tenant} }
