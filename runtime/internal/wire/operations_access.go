package wire

import (
	"github.com/memrt/memrt/runtime/internal/access"
)

// The operations for tokens and limits.
var (
	WhoAmI = declareBare((*access.Service).WhoAmI, Route{
		ID: "who-am-i", Pattern: "GET /api/v1/whoami", Summary: "Say who the caller is, and what it may do",
		Needs: NeedToken, Scoped: true, Tenantless: true, Console: true,
	})
	CreateToken = declare((*access.Service).CreateToken, Route{
		ID: "create-token", Pattern: "POST /api/v1/tokens", Summary: "Make a token that is no stronger than the caller's",
		Needs: NeedAdmin, Scoped: true, AllUsers: true,
	}, func(r *access.TokenRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: settingsLimit, Time: TimeMember{"expires_at", 1}}}
	})
	Tokens = declare((*access.Service).Tokens, Route{
		ID: "list-tokens", Pattern: "GET /api/v1/tokens", Summary: "List the tokens that the caller oversees",
		Needs: NeedAdmin, Scoped: true, AllUsers: true,
	}, tenantAlone)
	RevokeToken = declare((*access.Service).RevokeToken, Route{
		ID: "revoke-token", Pattern: "DELETE /api/v1/tokens/{token}", Summary: "Revoke a token, and end its calls",
		Needs: NeedAdmin, Scoped: true, AllUsers: true,
	}, func(r *access.TokenLookup) Layout {
		return Layout{
			Tenant: &r.Tenant,
			Path:   []Param{{"token", &r.Token, "Its id, or a name that only one live token has."}},
			Query:  []Param{{"cascade", &r.Cascade, "Also revoke the tokens that it made, and theirs."}},
		}
	})
	Limits = declare((*access.Service).Limits, Route{
		ID: "get-limits", Pattern: "GET /api/v1/limits", Summary: "Show a tenant's limits",
		Needs: NeedRead, Scoped: true, AllUsers: true,
	}, tenantAlone)
	SetLimits = declare((*access.Service).SetLimits, Route{
		ID: "set-limits", Pattern: "PUT /api/v1/limits", Summary: "Replace a tenant's limits",
		Needs: NeedStoreAdmin, AllUsers: true, Idempotent: true,
	}, func(r *access.TenantLimits) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: &r.Limits, Limit: settingsLimit}}
	})
)
