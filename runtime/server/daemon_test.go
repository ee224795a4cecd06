package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/server"
)

// daemon is a served store. Each of its replies is checked against its own OpenAPI document.
type daemon struct {
	*server.Server
	store   *runtime.Store
	t       *testing.T
	schemas *jsonschema.Compiler
	// routes matches a request to its operation in the document.
	routes *http.ServeMux
	// unanswered holds the operations that have yet to succeed.
	unanswered map[string]bool
}

func TestMain(m *testing.M) { plugintest.Main(m) }

func openStore(t *testing.T) *runtime.Store {
	t.Helper()
	store, err := runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true, PluginMemoryBytes: 64 << 20})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	return store
}

func start(t *testing.T, config server.Config) *server.Server {
	t.Helper()
	return serve(t, openStore(t), config)
}

func serve(t *testing.T, store *runtime.Store, config server.Config) *server.Server {
	t.Helper()
	s, err := server.Start(store, config)
	check(t, err)
	t.Cleanup(func() { check(t, s.Shutdown(context.Background())) })
	return s
}

func newDaemon(t *testing.T, mounts ...server.Mount) *daemon {
	t.Helper()
	store := openStore(t)
	d := &daemon{
		Server: serve(t, store, server.Config{Listen: "127.0.0.1:0", HandOver: func() {}, Mounts: mounts}), store: store, t: t,
		schemas: jsonschema.NewCompiler(), routes: http.NewServeMux(), unanswered: map[string]bool{},
	}
	document := d.roundTrip(d.request("GET /openapi.json", "")).json
	d.schemas.AssertFormat()
	check(t, d.schemas.AddResource("urn:openapi", document))
	for path, item := range pick(document, "paths").(map[string]any) {
		for method := range item.(map[string]any) {
			pattern := strings.ToUpper(method) + " " + path
			d.routes.Handle(pattern, http.NotFoundHandler())
			d.unanswered[pattern] = true
		}
	}
	return d
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	text   string
	json   any
}

// request is what curl -d sends. Headers come as name, value, name, value.
func (d *daemon) request(line, body string, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(d.t.Context(), method, "http://"+d.Address()+target, strings.NewReader(body))
	check(d.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return request
}

func (d *daemon) roundTrip(request *http.Request) reply {
	d.t.Helper()
	response, err := http.DefaultTransport.RoundTrip(request)
	check(d.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	check(d.t, err)
	r := reply{t: d.t, status: response.StatusCode, header: response.Header, text: string(data), json: string(data)}
	if strings.Contains(r.header.Get("Content-Type"), "json") {
		r.json, err = jsonschema.UnmarshalJSON(bytes.NewReader(data))
		check(d.t, err)
	}
	return r
}

func (d *daemon) send(line, body string, headers ...string) reply {
	d.t.Helper()
	request := d.request(line, body, headers...)
	r := d.roundTrip(request)
	_, pattern := d.routes.Handler(request)
	if pattern == "" {
		return r
	}
	status := "default"
	if r.status == http.StatusOK {
		status = "200"
		delete(d.unanswered, pattern)
		if strings.HasPrefix(body, "{") {
			sent, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
			check(d.t, err)
			d.conforms(sent, pattern, "requestBody", "content", "application/json")
		}
	}
	mediaType, _, _ := strings.Cut(r.header.Get("Content-Type"), ";")
	d.conforms(r.json, pattern, "responses", status, "content", mediaType)
	return r
}

func (d *daemon) conforms(value any, pattern string, steps ...string) {
	d.t.Helper()
	method, path, _ := strings.Cut(pattern, " ")
	pointer := "urn:openapi#/paths"
	for _, step := range append([]string{path, strings.ToLower(method)}, steps...) {
		pointer += "/" + url.PathEscape(strings.ReplaceAll(step, "/", "~1"))
	}
	schema, err := d.schemas.Compile(pointer + "/schema")
	check(d.t, err)
	if err := schema.Validate(value); err != nil {
		d.t.Errorf("%s does not fit the OpenAPI document: %v", pattern, err)
	}
}

// has checks the status, and that the reply holds at least what want does.
func (r reply) has(status int, want string) reply {
	r.t.Helper()
	wanted, err := jsonschema.UnmarshalJSON(strings.NewReader(want))
	check(r.t, err)
	if r.status != status || !covers(r.json, wanted) {
		r.t.Errorf("got %d %.600s\nwant %d %s", r.status, r.text, status, want)
	}
	return r
}

func (r reply) says(words ...string) reply {
	r.t.Helper()
	for _, word := range words {
		if !strings.Contains(r.text, word) {
			r.t.Errorf("%q is not in %.600s", word, r.text)
		}
	}
	return r
}

func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, value := range want {
			member, present := object[name]
			ok = ok && present && covers(member, value)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		ok = ok && len(list) == len(want)
		for i := range want {
			ok = ok && covers(list[i], want[i])
		}
		return ok
	default:
		return got == want
	}
}

func pick(value any, names ...string) any {
	for _, name := range names {
		value = value.(map[string]any)[name]
	}
	return value
}

func (r reply) number(name string) string { return pick(r.json, name).(json.Number).String() }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
