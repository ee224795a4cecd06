package owner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/server"
)

func options(dir string) runtime.Options {
	return runtime.Options{Dir: dir, Lazy: true, PluginMemoryBytes: 64 << 20}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, config Config) Memory {
	t.Helper()
	m, err := Connect(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, m.Close()) })
	return m
}

func message(id, text string) event.Event {
	payload := must(json.Marshal(map[string]string{"speaker": "Ana", "text": text}))
	return event.Event{ID: id, Type: "agent.message.recorded", EntityID: "chat:1", Payload: payload}
}

// ways returns the owner of a store, whose calls go straight to it, and every way to it from outside.
func ways(t *testing.T) (Memory, map[string]Memory) {
	dir := t.TempDir()
	s := must(newShared(Config{Store: options(dir)}, 0))
	t.Cleanup(func() { check(t, s.Close()) })
	must(s.memory.Activity(t.Context()))
	front := must(server.Start(s.current.store, server.Config{Listen: "127.0.0.1:0"}))
	t.Cleanup(func() { check(t, front.Shutdown(context.Background())) })
	return s.memory, map[string]Memory{
		"url":    connect(t, Config{Server: front.Address()}),
		"socket": must(client.ForDir(dir)),
		"shared": connect(t, Config{Store: options(dir)}),
	}
}

func TestAnyNameSurvivesTheJourney(t *testing.T) {
	store, others := ways(t)
	others["store"] = store
	ctx := t.Context()
	for way, m := range others {
		for _, name := range []string{".", "..", "/", "a/../b", "query", "batch", "=", "=x", "%2F", " lead ", "two\nlines", "記憶?#&+;", "{id}", "\x00"} {
			tenant := name + way + name
			sent := event.Event{ID: name, Type: name, EntityID: name, Payload: json.RawMessage(`{"n":18446744073709551616123,"s":"<&>"}`)}
			ack := must(m.Append(ctx, tenant, sent)).Events[0]
			got := must(m.Event(ctx, tenant, name))
			if !sent.Repeats(&got) || got.Offset != ack.Offset || string(got.Payload) != string(sent.Payload) || must(store.Event(ctx, tenant, name)).Offset != ack.Offset {
				t.Errorf("%s: %q came back as %+v", way, name, got)
			}
			if page := must(m.Events(ctx, runtime.EventsRequest{Tenant: tenant, EntityID: name, Types: []string{name}})); page.Count != 1 {
				t.Errorf("%s: %q selects %d events", way, name, page.Count)
			}
		}
	}
}

func TestEveryWayAnswersAsTheStoreDoes(t *testing.T) {
	store, others := ways(t)
	ctx := t.Context()
	const tenant = "équipe"
	first := must(store.Append(ctx, tenant, message("m1", "we deploy on Tuesdays"))).LastOffset
	must(store.Append(ctx, tenant, message("m2", "never deploy on Fridays"), message("m3", "lunch is at noon")))
	note := runtime.RememberRequest{Tenant: tenant, ID: "n1", Text: "the pager rotates", Domain: "ops", Project: "p"}
	must(store.Remember(ctx, note))
	schema := runtime.SchemaRequest{EventType: "a/b", Schema: json.RawMessage(`{"type":"object"}`)}
	must(store.SetSchema(ctx, schema))
	graph := runtime.ProjectionRequest{Tenant: tenant, Plugin: "graph"}
	must(store.Sync(ctx, runtime.StatusRequest{Tenant: tenant}))

	appends := func(events ...event.Event) func(Memory) (any, error) {
		return func(m Memory) (any, error) { return m.Append(ctx, tenant, events...) }
	}
	raw := func(payload string) event.Event {
		return event.Event{ID: "r", Type: "t", EntityID: "e", Payload: json.RawMessage(payload)}
	}
	for i, c := range []struct {
		kind error
		call func(Memory) (any, error)
	}{
		{nil, appends(message("m3", "lunch is at noon"))},
		{nil, with(ctx, Memory.Remember, note)},
		{nil, with(ctx, Memory.Events, runtime.EventsRequest{Tenant: tenant, Types: []string{"agent.*", "x"}, Limit: 2, Reverse: true, Since: time.Unix(1, 5)})},
		{nil, with(ctx, Memory.Events, runtime.EventsRequest{Tenant: tenant, AsOf: runtime.AsOfOffset(0)})},
		{nil, with(ctx, Memory.Events, runtime.EventsRequest{Tenant: tenant, Cursor: first, Until: time.Now().Add(time.Hour)})},
		{nil, with(ctx, Memory.Recall, runtime.RecallRequest{Tenant: tenant, Query: "deploy", AsOf: runtime.AsOfOffset(first), Wait: time.Minute})},
		{nil, with(ctx, Memory.Recall, runtime.RecallRequest{Tenant: tenant, Query: "deploy pager", Project: "p", MaxTokens: 50})},
		{nil, with(ctx, Memory.Query, runtime.QueryRequest{Tenant: tenant, Plugin: "bm25", Query: "search", Arguments: json.RawMessage(`{"query":"deploy"}`)})},
		{nil, with(ctx, Memory.Query, runtime.QueryRequest{Tenant: tenant, Plugin: "graph", Query: "stats", AsOf: runtime.AsOfTime(time.Unix(1, 0))})},
		{nil, with(ctx, Memory.Status, runtime.StatusRequest{Tenant: tenant})},
		{nil, with(ctx, Memory.Sync, runtime.StatusRequest{Tenant: tenant})},
		{nil, with(ctx, Memory.Inspect, graph)},
		{nil, with(ctx, Memory.PluginLog, graph)},
		{nil, with(ctx, Memory.DeadLetters, graph)},
		{nil, with(ctx, Memory.SetSchema, schema)},
		{nil, with(ctx, Memory.Impact, runtime.ImpactRequest{Events: []event.Event{message("i", "x")}})},
		{nil, func(m Memory) (any, error) { return m.Plugins(ctx) }},
		{nil, func(m Memory) (any, error) { return m.Schemas(ctx) }},
		{nil, func(m Memory) (any, error) { return m.Activity(ctx) }},
		{nil, func(m Memory) (any, error) { return m.Verify(ctx) }},

		{runtime.ErrConflict, appends(message("new", "x"), message("m1", "other words"))},
		{runtime.ErrConflict, appends(event.Event{ID: "x", Type: "t", EntityID: "chat:1", ExpectedOffset: new(uint64)})},
		{runtime.ErrInvalid, appends(message("new", "x"), event.Event{Type: "agent.message.recorded", EntityID: "e"})},
		{runtime.ErrInvalid, appends(message("new", "x"), raw(`{"cut":`))},
		{runtime.ErrInvalid, appends(event.Event{Type: "t", EntityID: "\xff"})},
		{runtime.ErrTooLarge, appends(raw(`{"blob":"` + strings.Repeat("x", event.MaxBytes) + `"}`))},
		{runtime.ErrTooLarge, appends(slices.Repeat([]event.Event{raw(`{}`)}, event.MaxBatchEvents+5)...)},
		{runtime.ErrInvalid, with(ctx, Memory.Remember, runtime.RememberRequest{})},
		{runtime.ErrInvalid, with(ctx, Memory.Remember, runtime.RememberRequest{Text: "caf\xe9"})},
		{runtime.ErrInvalid, with(ctx, Memory.Decide, runtime.DecideRequest{Action: "wait", Recall: &runtime.RecallRequest{Query: "caf\xe9"}})},
		{runtime.ErrInvalid, with(ctx, Memory.CheckAppend, runtime.CheckAppendRequest{Events: []event.Event{raw(`{"cut":`)}})},
		{runtime.ErrInvalid, with(ctx, Memory.Status, runtime.StatusRequest{Tenant: "caf\xe9"})},
		{runtime.ErrInvalid, with(ctx, Memory.Events, runtime.EventsRequest{Types: []string{""}})},
		{runtime.ErrInvalid, with(ctx, Memory.Recall, runtime.RecallRequest{Query: "x", Limit: -1})},
		{runtime.ErrInvalid, with(ctx, Memory.Query, runtime.QueryRequest{Plugin: "bm25", Query: "search", Arguments: json.RawMessage(`{"query":`)})},
		{runtime.ErrInvalid, with(ctx, Memory.Install, runtime.InstallRequest{Module: []byte("not a module")})},
		{runtime.ErrInvalid, with(ctx, Memory.Diff, runtime.DiffRequest{New: []byte("not a module")})},
		{runtime.ErrNotFound, func(m Memory) (any, error) { return m.Event(ctx, tenant, "") }},
		{runtime.ErrNotFound, with(ctx, Memory.Query, runtime.QueryRequest{Plugin: "bm25", Query: "query"})},
		{runtime.ErrNotFound, with(ctx, Memory.Install, runtime.InstallRequest{Builtin: "none"})},
		{runtime.ErrNotFound, with(ctx, Memory.Rollback, "none")},
		{runtime.ErrNotFound, with(ctx, Memory.Rebuild, "..")},
		{runtime.ErrNotFound, with(ctx, Memory.Remove, "")},
		{runtime.ErrNotFound, with(ctx, Memory.RemoveSchema, "none")},
		{runtime.ErrNotFound, with(ctx, Memory.Skip, runtime.DeadLetterRequest{Plugin: "none", Offset: 9})},
		{runtime.ErrNotFound, with(ctx, Memory.Retry, runtime.DeadLetterRequest{Plugin: "none"})},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			want, wantErr := c.call(store)
			if !errors.Is(wantErr, c.kind) {
				t.Fatalf("the store gave %v, want %v", wantErr, c.kind)
			}
			for way, m := range others {
				got, err := c.call(m)
				if !errors.Is(err, c.kind) || fmt.Sprint(err) != fmt.Sprint(wantErr) || !reflect.DeepEqual(refusal(err), refusal(wantErr)) {
					t.Errorf("%s: got %v (%#v), want %v (%#v)", way, err, refusal(err), wantErr, refusal(wantErr))
				}
				if a, b := must(json.Marshal(got)), must(json.Marshal(want)); err == nil && string(a) != string(b) {
					t.Errorf("%s:\n got %s\nwant %s", way, a, b)
				}
			}
		})
	}
}

func with[R, T any](ctx context.Context, method func(Memory, context.Context, R) (T, error), request R) func(Memory) (any, error) {
	return func(m Memory) (any, error) { return method(m, ctx, request) }
}

func refusal(err error) *event.Error {
	refusal, _ := errors.AsType[*event.Error](err)
	return refusal
}
