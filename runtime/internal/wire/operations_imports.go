package wire

import "github.com/memrt/memrt/runtime/internal/imports"

// The operations that bring a user's files into a store that is in use.
var (
	CheckHistory = declare((*imports.Service).CheckHistory, Route{
		ID: "check-history", Pattern: "POST /api/v1/history/check", Summary: "Say which turns of a transcript are new",
		Needs: NeedWrite, Scoped: true, Idempotent: true,
	}, func(r *imports.CheckHistoryRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	ImportMarkdown = declare((*imports.Service).ImportMarkdown, Route{
		ID: "import-markdown", Pattern: "POST /api/v1/markdown", Summary: "Store Markdown files as notes, in place of their old sections",
		Needs: NeedWrite, Scoped: true, Idempotent: true,
	}, func(r *imports.ImportMarkdownRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: batchLimit, Time: TimeMember{"modified", 3}}}
	})
)
