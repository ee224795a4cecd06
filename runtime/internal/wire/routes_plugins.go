package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// PluginList lists the installed plugins.
type PluginList struct {
	Plugins []runtime.Plugin `json:"plugins"`
}

// SchemaList lists the registered schemas.
type SchemaList struct {
	Schemas []runtime.Schema `json:"schemas"`
}

// The routes that change what is installed.
var (
	Plugins = Route[None, PluginList]{
		ID: "list-plugins", Method: http.MethodGet, Path: "/api/v1/plugins",
		Needs: NeedRead, Scoped: true, Tenantless: true,
		Summary: "List the installed plugins",
	}
	Install = Route[runtime.InstallRequest, runtime.Installed]{
		ID: "install-plugin", Method: http.MethodPost, Path: "/api/v1/plugins",
		Summary: "Install or upgrade a plugin, and backfill it",
		Layout: func(r *runtime.InstallRequest) Layout {
			return Layout{
				Query: []Param{
					{"builtin", &r.Builtin, "A built-in plugin to put back, in place of a body."},
					{"tenants", &r.Tenants, "A tenant that it is to serve. Repeat it for several."},
					{"all_tenants", &r.AllTenants, "Widen an upgrade to every tenant."},
					{"force", &r.Force, "Install it in spite of a broken contract."},
				},
				Body: &Body{Value: &r.Module, Optional: true, Limit: moduleLimit},
			}
		},
	}
	Rollback = Route[string, runtime.Installed]{
		ID: "roll-back-plugin", Method: http.MethodPost, Path: "/api/v1/plugins/{plugin}/rollback",
		Summary: "Return to a plugin's previous version", Layout: named,
	}
	Rebuild = Route[string, runtime.Installed]{
		ID: "rebuild-plugin", Method: http.MethodPost, Path: "/api/v1/plugins/{plugin}/rebuild",
		Summary: "Fold the log again from its start", Layout: named,
	}
	Remove = Route[string, runtime.Plugin]{
		ID: "remove-plugin", Method: http.MethodDelete, Path: "/api/v1/plugins/{plugin}",
		Summary: "Remove a plugin", Layout: named,
	}
)

// The routes that look into one projection.
var (
	Inspect = Route[runtime.ProjectionRequest, runtime.Inspection]{
		ID: "inspect-plugin", Method: http.MethodGet, Path: "/api/v1/plugins/{plugin}",
		Needs:   NeedRead,
		Summary: "Show what a plugin may read, and what it has been getting", Layout: projection,
	}
	PluginLog = Route[runtime.ProjectionRequest, runtime.PluginLog]{
		ID: "plugin-log", Method: http.MethodGet, Path: "/api/v1/plugins/{plugin}/log",
		Needs:   NeedRead,
		Summary: "Show the end of what a plugin has printed", Layout: projection,
	}
	DeadLetters = Route[runtime.ProjectionRequest, runtime.DeadLetters]{
		ID: "list-dead-letters", Method: http.MethodGet, Path: "/api/v1/plugins/{plugin}/dead-letters",
		Needs:   NeedRead,
		Summary: "List the events that a plugin could not fold", Layout: projection,
	}
	Skip = Route[runtime.DeadLetterRequest, runtime.ProjectionStatus]{
		ID: "skip-dead-letter", Method: http.MethodPost, Path: "/api/v1/plugins/{plugin}/dead-letters/skip",
		Needs:   NeedAdmin,
		Summary: "Skip a dead letter, by default the one that halts the projection", Layout: deadLetter,
	}
	Retry = Route[runtime.DeadLetterRequest, runtime.ProjectionStatus]{
		ID: "retry-dead-letter", Method: http.MethodPost, Path: "/api/v1/plugins/{plugin}/dead-letters/retry",
		Needs:   NeedAdmin,
		Summary: "Retry a dead letter, by default all of them", Layout: deadLetter,
	}
	Diff = Route[runtime.DiffRequest, runtime.Diff]{
		ID: "diff-plugin", Method: http.MethodPost, Path: "/api/v1/diff",
		Summary: "Show the answers that differ between two versions of a plugin",
		Layout: func(r *runtime.DiffRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: diffLimit}}
		},
	}
)

// The routes for writers' schemas.
var (
	Schemas = Route[None, SchemaList]{
		ID: "list-schemas", Method: http.MethodGet, Path: "/api/v1/schemas",
		Needs: NeedRead, Scoped: true, Tenantless: true,
		Summary: "List the schemas that appends are checked against",
	}
	SetSchema = Route[runtime.SchemaRequest, runtime.Schema]{
		ID: "set-schema", Method: http.MethodPut, Path: "/api/v1/schemas/{event_type}",
		Summary: "Register the JSON Schema of an event type's payload",
		Layout: func(r *runtime.SchemaRequest) Layout {
			return Layout{
				Path:  eventType(&r.EventType),
				Query: []Param{{"force", &r.Force, "Register it although it breaks an installed plugin."}},
				Body:  &Body{Value: &r.Schema, Limit: argumentsLimit},
			}
		},
	}
	RemoveSchema = Route[string, runtime.Schema]{
		ID: "remove-schema", Method: http.MethodDelete, Path: "/api/v1/schemas/{event_type}",
		Summary: "Remove an event type's schema",
		Layout:  func(name *string) Layout { return Layout{Path: eventType(name)} },
	}
	Impact = Route[Change, runtime.Impact]{
		ID: "impact", Method: http.MethodPost, Path: "/api/v1/impact",
		Summary: "List the installed plugins that a writer's change would break",
		Layout:  func(r *Change) Layout { return Layout{Body: &Body{Value: r, Limit: batchLimit}} },
	}
)

func plugin(name *string) []Param { return []Param{{"plugin", name, "The plugin's name."}} }

func eventType(name *string) []Param { return []Param{{"event_type", name, "An exact event type."}} }

func named(name *string) Layout { return Layout{Path: plugin(name)} }

func projection(r *runtime.ProjectionRequest) Layout {
	return Layout{Tenant: &r.Tenant, Path: plugin(&r.Plugin)}
}

func deadLetter(r *runtime.DeadLetterRequest) Layout {
	return Layout{Tenant: &r.Tenant, Path: plugin(&r.Plugin), Query: []Param{{"offset", &r.Offset, "The dead letter's offset."}}}
}
