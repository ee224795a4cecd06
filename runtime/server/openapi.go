package server

import (
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
	"github.com/memrt/memrt/sdk/abi"
)

// securityScheme names tokens in the OpenAPI document.
const securityScheme = "token"

// documentJSON is built for the first request for it, which most servers never get.
var documentJSON = sync.OnceValues(func() ([]byte, error) {
	d := newDocument()
	for _, endpoint := range wire.Endpoints {
		layout, reply := endpoint.NewCall().Layout, wire.ReplyBody(endpoint.NewReply())
		if layout.Extension != nil {
			reply = layout.Extension.Empty
		}
		d.add(endpoint.Route, layout, "application/json", d.schemaOf(reply))
	}
	d.add(metricsRoute, wire.Layout{}, "text/plain", &huma.Schema{Type: huma.TypeString})
	d.add(documentRoute, wire.Layout{}, "application/json", &huma.Schema{Type: huma.TypeObject})
	return d.MarshalJSON()
})

func serveDocument(w http.ResponseWriter, _ *http.Request) {
	data, err := documentJSON()
	if err != nil {
		refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(data) // The caller has gone, and there is nobody to tell.
}

// document is the OpenAPI document. huma writes its schemas, and serves nothing.
type document struct{ *huma.OpenAPI }

func newDocument() document {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaNamer())
	schemas.RegisterTypeAlias(reflect.TypeFor[runtime.AsOf](), reflect.TypeFor[asOfSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[runtime.Health](), reflect.TypeFor[healthSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[wire.EventList](), reflect.TypeFor[[]newEvent]())
	schemas.RegisterTypeAlias(reflect.TypeFor[abi.Schema](), reflect.TypeFor[map[string]any]())
	schemas.RegisterTypeAlias(reflect.TypeFor[runtime.ChatMessages](), reflect.TypeFor[chatMessagesSchema]())
	config := huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "memrt", Version: wire.Version,
				Description: "Memory for AI agents: an ordered event log, and sandboxed projections of it."},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
				securityScheme: {Type: "http", Scheme: "bearer", Description: "A secret from `memrt token create`. " +
					"Only the user who owns the store needs none, until it has had a token. Each operation names the right that it needs."},
			}},
		},
	}
	config.AllowAdditionalPropertiesByDefault = true
	return document{humago.New(http.NewServeMux(), config).OpenAPI()}
}

// schemaNamer puts a type's package before its name if another type has that
// already, where huma would panic.
func schemaNamer() func(reflect.Type, string) string {
	named := map[string]reflect.Type{}
	return func(t reflect.Type, hint string) string {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		name := huma.DefaultSchemaNamer(t, hint)
		if t == reflect.TypeFor[abi.Query]() || t == reflect.TypeFor[abi.Read]() {
			return "Manifest" + name
		}
		// Provenance has an Evidence too, which keeps the bare name whichever comes first.
		if first, taken := named[name]; taken && first != t || t == reflect.TypeFor[event.Evidence]() {
			return path.Base(t.PkgPath()) + "." + name
		}
		if t.Kind() == reflect.Struct {
			named[name] = t
		}
		return name
	}
}

type asOfSchema struct{}

func (asOfSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Description: "An offset or an RFC 3339 time: only what had been recorded by then.",
		OneOf:       []*huma.Schema{{Type: huma.TypeInteger, Minimum: new(0.0)}, {Type: huma.TypeString, Nullable: true}},
	}
}

type healthSchema struct{}

func (healthSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: []any{string(runtime.OK), string(runtime.Partial), string(runtime.Unavailable)}}
}

// newEvent describes what event.Parse reads, which may leave out more than a stored event does.
type newEvent struct {
	ID             string         `json:"id,omitempty" nullable:"true" doc:"Unique in the tenant. The same id and content again is a no-op."`
	Type           string         `json:"event_type"`
	EntityID       string         `json:"entity_id"`
	TenantID       string         `json:"tenant_id,omitempty" nullable:"true" doc:"The caller's tenant by default."`
	Timestamp      time.Time      `json:"timestamp,omitzero" nullable:"true" doc:"When it happened. Now by default."`
	Payload        map[string]any `json:"payload,omitempty" nullable:"true"`
	Metadata       map[string]any `json:"metadata,omitempty" nullable:"true"`
	ExpectedOffset uint64         `json:"expected_offset,omitempty" nullable:"true" doc:"Refuse the event if the entity has one after this offset. 0 demands a new entity."`

	ExpectedVersion uint64    `json:"expected_version,omitempty" nullable:"true" doc:"Refuse the event unless the entity has had exactly this many."`
	ValidFrom       time.Time `json:"valid_from,omitzero" nullable:"true" doc:"When what it states became true."`
	ValidTo         time.Time `json:"valid_to,omitzero" nullable:"true" doc:"When that stopped being true."`
}

// add describes a route, whose reply has the media type and the schema.
func (d document) add(route *wire.Route, layout wire.Layout, mediaType string, reply *huma.Schema) {
	method, path := route.Split()
	operation := &huma.Operation{
		OperationID: route.ID, Method: method, Path: path, Summary: route.Summary,
		Extensions: map[string]any{"x-memrt-needs": route.Needs.String(), "x-memrt-scoped": route.Scoped,
			// A write that is told apart by its ids is safe to send twice only if its sender gave them.
			"x-memrt-repeatable": route.Idempotent && layout.NewID == nil && layout.Events == nil},
		Responses: map[string]*huma.Response{
			"200": {Description: "OK", Content: map[string]*huma.MediaType{mediaType: {Schema: reply}}},
			"default": {
				Description: "A failure, as RFC 9457 problem details.",
				Content:     map[string]*huma.MediaType{wire.ProblemType: {Schema: d.schemaOf(new(wire.Problem))}},
			},
		},
	}
	if route.Needs != wire.NeedNothing {
		operation.Security = []map[string][]string{{securityScheme: {route.Needs.String()}}}
	}
	add := func(in string, params ...wire.Param) {
		for _, p := range params {
			operation.Parameters = append(operation.Parameters,
				&huma.Param{Name: p.Name, In: in, Description: p.Doc, Required: in == "path" || p.Name == wire.UserParam, Schema: d.schemaOf(p.Value)})
		}
	}
	add("path", layout.Path...)
	add("query", queryParams(layout)...)
	if layout.Tenant != nil {
		add("header", wire.Param{Name: wire.TenantHeader, Value: layout.Tenant, Doc: `The tenant, in UTF-8. By default it is that of the token, or else "default".`})
	}
	if layout.Tenant != nil && layout.User == nil && !route.AllUsers {
		add("header", wire.Param{Name: wire.UserHeader, Value: new(string), Doc: "Work in the space of this user of the tenant. The id is percent-encoded."})
	}
	if body := layout.Body; body != nil {
		operation.RequestBody = &huma.RequestBody{
			Required: !body.Optional,
			Content:  map[string]*huma.MediaType{body.ContentType(): {Schema: d.bodySchema(body.Value)}},
		}
	}
	d.AddOperation(operation)
}

func (d document) schemaOf(pointer any) *huma.Schema {
	switch pointer.(type) {
	case *time.Duration, *runtime.AsOf, *wire.Bound, *wire.Order:
		return &huma.Schema{Type: huma.TypeString}
	default:
		return d.Components.Schemas.Schema(reflect.TypeOf(pointer).Elem(), true, "")
	}
}

func (d document) bodySchema(pointer any) *huma.Schema {
	switch pointer.(type) {
	case *[]byte:
		return &huma.Schema{Type: huma.TypeString, Format: "binary"}
	case *json.RawMessage:
		return &huma.Schema{Type: huma.TypeObject}
	case *event.Event:
		return d.schemaOf(new(newEvent))
	default:
		reference := d.schemaOf(pointer)
		d.Components.Schemas.SchemaFromRef(reference.Ref).AdditionalProperties = false
		return reference
	}
}
