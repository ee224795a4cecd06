package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// TokenList lists tokens, without their secrets.
type TokenList struct {
	Tokens []runtime.Token `json:"tokens"`
}

// LimitsChange is the request to replace a tenant's limits.
type LimitsChange struct {
	Tenant string
	Limits runtime.Limits
}

var settingsLimit = Limit{1 << 20, "send less"}

// The routes for tokens and limits.
var (
	WhoAmI = Route[None, runtime.Token]{
		ID: "who-am-i", Method: http.MethodGet, Path: "/api/v1/whoami",
		Summary: "Say who the caller is, and what it may do", Needs: NeedToken, Scoped: true, Tenantless: true,
	}
	CreateToken = Route[runtime.TokenRequest, runtime.NewToken]{
		ID: "create-token", Method: http.MethodPost, Path: "/api/v1/tokens",
		Summary: "Make a token that is no stronger than the caller's", Needs: NeedAdmin, Scoped: true,
		Layout: func(r *runtime.TokenRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: settingsLimit}}
		},
	}
	Tokens = Route[string, TokenList]{
		ID: "list-tokens", Method: http.MethodGet, Path: "/api/v1/tokens",
		Summary: "List the tokens that the caller oversees", Needs: NeedAdmin, Scoped: true,
		Layout: func(tenant *string) Layout { return Layout{Tenant: tenant} },
	}
	RevokeToken = Route[runtime.TokenLookup, runtime.Token]{
		ID: "revoke-token", Method: http.MethodDelete, Path: "/api/v1/tokens/{token}",
		Summary: "Revoke a token, and end its calls", Needs: NeedAdmin, Scoped: true,
		Layout: func(r *runtime.TokenLookup) Layout {
			return Layout{
				Tenant: &r.Tenant,
				Path:   []Param{{"token", &r.Token, "Its id, or a name that only one live token has."}},
				Query:  []Param{{"cascade", &r.Cascade, "Also revoke the tokens that it made, and theirs."}},
			}
		},
	}
	Limits = Route[string, runtime.TenantLimits]{
		ID: "get-limits", Method: http.MethodGet, Path: "/api/v1/limits",
		Summary: "Show a tenant's limits", Needs: NeedRead, Scoped: true,
		Layout: func(tenant *string) Layout { return Layout{Tenant: tenant} },
	}
	SetLimits = Route[LimitsChange, runtime.TenantLimits]{
		ID: "set-limits", Method: http.MethodPut, Path: "/api/v1/limits",
		Summary: "Replace a tenant's limits",
		Layout: func(r *LimitsChange) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: &r.Limits, Limit: settingsLimit}}
		},
	}
)
