package wire

import (
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/setup"
)

// The operations that change what is installed.
var (
	Plugins = declareBare((*plugins.Service).Plugins, Route{
		ID: "list-plugins", Pattern: "GET /api/v1/plugins", Summary: "List the installed plugins",
		Needs: NeedRead, Scoped: true, Tenantless: true, Console: true,
	})
	Install = declare((*plugins.Service).Install, Route{
		ID: "install-plugin", Pattern: "POST /api/v1/plugins", Summary: "Install or upgrade a plugin, and backfill it",
		Needs: NeedStoreAdmin, Idempotent: true,
	}, func(r *plugins.InstallRequest) Layout {
		return Layout{
			Query: []Param{
				{"builtin", &r.Builtin, "A built-in plugin to put back, in place of a body."},
				{"tenants", &r.Tenants, "A tenant that it is to serve. Repeat it for several."},
				{"all_tenants", &r.AllTenants, "Widen an upgrade to every tenant."},
				{"force", &r.Force, "Install it in spite of a broken contract."},
			},
			Body: &Body{Value: &r.Module, Optional: true, Limit: moduleLimit},
		}
	})
	Rollback = declare((*plugins.Service).Rollback, Route{
		ID: "roll-back-plugin", Pattern: "POST /api/v1/plugins/{plugin}/rollback", Summary: "Return to a plugin's previous version",
		Needs: NeedStoreAdmin,
	}, named)
	Rebuild = declare((*plugins.Service).Rebuild, Route{
		ID: "rebuild-plugin", Pattern: "POST /api/v1/plugins/{plugin}/rebuild", Summary: "Fold the log again from its start",
		Needs: NeedStoreAdmin, Idempotent: true,
	}, named)
	Remove = declare((*plugins.Service).Remove, Route{
		ID: "remove-plugin", Pattern: "DELETE /api/v1/plugins/{plugin}", Summary: "Remove a plugin",
		Needs: NeedStoreAdmin,
	}, named)
)

// The operations that look into one projection.
var (
	Inspect = declare((*plugins.Service).Inspect, Route{
		ID: "inspect-plugin", Pattern: "GET /api/v1/plugins/{plugin}", Summary: "Show what a plugin may read, and what it has been getting",
		Needs: NeedRead, Console: true,
	}, projection)
	PluginLog = declare((*plugins.Service).PluginLog, Route{
		ID: "plugin-log", Pattern: "GET /api/v1/plugins/{plugin}/log", Summary: "Show the end of what a plugin has printed",
		Needs: NeedRead,
	}, projection)
	DeadLetters = declare((*plugins.Service).DeadLetters, Route{
		ID: "list-dead-letters", Pattern: "GET /api/v1/plugins/{plugin}/dead-letters", Summary: "List the events that a plugin could not fold",
		Needs: NeedRead, Console: true,
	}, projection)
	Skip = declare((*plugins.Service).Skip, Route{
		ID: "skip-dead-letter", Pattern: "POST /api/v1/plugins/{plugin}/dead-letters/skip",
		Summary: "Skip a dead letter, by default the one that halts the projection",
		Needs:   NeedAdmin,
	}, deadLetter)
	Retry = declare((*plugins.Service).Retry, Route{
		ID: "retry-dead-letter", Pattern: "POST /api/v1/plugins/{plugin}/dead-letters/retry",
		Summary: "Retry a dead letter, by default all of them",
		Needs:   NeedAdmin,
	}, deadLetter)
	Dismiss = declare((*plugins.Service).Dismiss, Route{
		ID: "dismiss-dead-letter", Pattern: "POST /api/v1/plugins/{plugin}/dead-letters/dismiss",
		Summary: "Accept the loss of a dead letter, by default of all of them and of any drift",
		Needs:   NeedAdmin,
	}, deadLetter)
	Diff = declare((*plugins.Service).Diff, Route{
		ID: "diff-plugin", Pattern: "POST /api/v1/diff", Summary: "Show the answers that differ between two versions of a plugin",
		Needs: NeedStoreAdmin, Idempotent: true,
	}, func(r *plugins.DiffRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: diffLimit}}
	})
)

// The operations for writers' schemas.
var (
	Schemas = declareBare((*plugins.Service).Schemas, Route{
		ID: "list-schemas", Pattern: "GET /api/v1/schemas", Summary: "List the schemas that appends are checked against",
		Needs: NeedRead, Scoped: true, Tenantless: true,
	})
	SetSchema = declare((*plugins.Service).SetSchema, Route{
		ID: "set-schema", Pattern: "PUT /api/v1/schemas/{event_type}", Summary: "Register the JSON Schema of an event type's payload",
		Needs: NeedStoreAdmin, Idempotent: true,
	}, func(r *plugins.SchemaRequest) Layout {
		return Layout{
			Path:  eventType(&r.EventType),
			Query: []Param{{"force", &r.Force, "Register it although it breaks an installed plugin."}},
			Body:  &Body{Value: &r.Schema, Limit: argumentsLimit},
		}
	})
	RemoveSchema = declare((*plugins.Service).RemoveSchema, Route{
		ID: "remove-schema", Pattern: "DELETE /api/v1/schemas/{event_type}", Summary: "Remove an event type's schema",
		Needs: NeedStoreAdmin,
	}, func(name *string) Layout { return Layout{Path: eventType(name)} })
	Impact = declare((*plugins.Service).Impact, Route{
		ID: "impact", Pattern: "POST /api/v1/impact", Summary: "List the installed plugins that a writer's change would break",
		Needs: NeedStoreAdmin, Idempotent: true,
	}, func(r *plugins.ImpactRequest) Layout {
		body := &change{Schemas: &r.Schemas, Events: (*EventList)(&r.Events)}
		return Layout{Events: &r.Events, Body: &Body{Value: body, Limit: batchLimit}}
	})
)

func plugin(name *string) []Param { return []Param{{"plugin", name, "The plugin's name."}} }

func eventType(name *string) []Param { return []Param{{"event_type", name, "An exact event type."}} }

func named(name *string) Layout { return Layout{Path: plugin(name)} }

func projection(r *setup.ProjectionRequest) Layout {
	return Layout{Tenant: &r.Tenant, Path: plugin(&r.Plugin), Query: []Param{catchUp(&r.Wait)}}
}

func deadLetter(r *plugins.DeadLetterRequest) Layout {
	return Layout{Tenant: &r.Tenant, Path: plugin(&r.Plugin), Query: []Param{{"offset", &r.Offset, "The dead letter's offset."}}}
}
