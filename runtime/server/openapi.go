package server

import (
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
	"github.com/memrt/memrt/sdk/abi"
)

// newAPI leaves out huma's defaults: a docs page from a CDN, and $schema members.
func newAPI(mux *http.ServeMux) huma.API {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaNamer())
	schemas.RegisterTypeAlias(reflect.TypeFor[runtime.AsOf](), reflect.TypeFor[asOfSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[runtime.Health](), reflect.TypeFor[healthSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[wire.EventList](), reflect.TypeFor[[]newEvent]())
	schemas.RegisterTypeAlias(reflect.TypeFor[abi.Schema](), reflect.TypeFor[map[string]any]())
	config := huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "memrt", Version: wire.Version,
				Description: "Memory for AI agents: an ordered event log, and sandboxed projections of it."},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
				securityScheme: {Type: "http", Scheme: "bearer", Description: "A secret from `memrt token create`. " +
					"Only the user who owns the store needs none, until it has had a token. Each operation names the right that it needs."},
			}},
		},
		Formats: map[string]huma.Format{"application/json": huma.DefaultJSONFormat, "json": huma.DefaultJSONFormat},
	}
	config.AllowAdditionalPropertiesByDefault = true
	return humago.New(mux, config)
}

// schemaNamer puts a type's package before its name if another type has that
// already. huma would panic, and so leave the server with no routes.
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
		if first, taken := named[name]; taken && first != t {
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

// describe adds to a registered operation the parts that huma does not read itself.
func (r *router) describe(method, path string, layout wire.Layout, t terms) {
	item := r.api.OpenAPI().Paths[path]
	operation := map[string]*huma.Operation{
		http.MethodGet: item.Get, http.MethodPost: item.Post, http.MethodPut: item.Put, http.MethodDelete: item.Delete,
	}[method]
	t.describe(operation)
	operation.Responses["default"] = &huma.Response{
		Description: "A failure, as RFC 9457 problem details.",
		Content:     map[string]*huma.MediaType{wire.ProblemType: {Schema: r.schemaOf(new(wire.Problem))}},
	}
	add := func(in string, params ...wire.Param) {
		for _, p := range params {
			operation.Parameters = append(operation.Parameters,
				&huma.Param{Name: p.Name, In: in, Description: p.Doc, Required: in == "path", Schema: r.schemaOf(p.Value)})
		}
	}
	add("path", layout.Path...)
	add("query", queryParams(layout)...)
	if layout.Tenant != nil {
		add("header", wire.Param{Name: wire.TenantHeader, Value: layout.Tenant, Doc: `The tenant, in UTF-8. By default it is that of the token, or else "default".`})
	}
	if body := layout.Body; body != nil {
		operation.RequestBody = &huma.RequestBody{
			Required: !body.Optional,
			Content:  map[string]*huma.MediaType{body.ContentType(): {Schema: r.bodySchema(body.Value)}},
		}
	}
}

func (r *router) schemaOf(pointer any) *huma.Schema {
	switch pointer.(type) {
	case *time.Duration, *runtime.AsOf:
		return &huma.Schema{Type: huma.TypeString}
	default:
		return r.api.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(pointer).Elem(), true, "")
	}
}

func (r *router) bodySchema(pointer any) *huma.Schema {
	switch pointer.(type) {
	case *[]byte:
		return &huma.Schema{Type: huma.TypeString, Format: "binary"}
	case *json.RawMessage:
		return &huma.Schema{Type: huma.TypeObject}
	case *event.Event:
		return r.schemaOf(new(newEvent))
	default:
		reference := r.schemaOf(pointer)
		r.api.OpenAPI().Components.Schemas.SchemaFromRef(reference.Ref).AdditionalProperties = false
		return reference
	}
}

// addPlain adds a route whose reply is not one of the store's types, for an
// admin of the whole store.
func (r *router) addPlain(id, path, summary, mediaType, schemaType string, handler http.Handler) {
	r.addPlainFor(terms{id: id}, path, summary, mediaType, schemaType, handler)
}

func (r *router) addPlainFor(t terms, path, summary, mediaType, schemaType string, handler http.Handler) {
	r.mux.Handle("GET "+path, r.protect(t, handler))
	r.api.OpenAPI().AddOperation(&huma.Operation{
		OperationID: t.id, Method: http.MethodGet, Path: path, Summary: summary,
		Responses: map[string]*huma.Response{
			"200": {Description: "OK", Content: map[string]*huma.MediaType{mediaType: {Schema: &huma.Schema{Type: schemaType}}}},
		},
	})
	r.describe(http.MethodGet, path, wire.Layout{}, t)
}

// addDocument comes after every other route.
func (r *router) addDocument() {
	// huma registers its own error type with each route, though none answers with it.
	maps.DeleteFunc(r.api.OpenAPI().Components.Schemas.Map(), func(name string, _ *huma.Schema) bool {
		return strings.HasPrefix(name, "Error")
	})
	document := sync.OnceValues(r.api.OpenAPI().MarshalJSON)
	r.addPlainFor(terms{id: "openapi", needs: wire.NeedNothing}, "/openapi.json", "Read this document", "application/json", huma.TypeObject,
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			data, err := document()
			if err != nil {
				refuse(w, err)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(data) // The caller has gone, and there is nobody to tell.
		}))
}
