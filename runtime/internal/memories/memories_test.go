package memories_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/datatest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// app is an application with a store.
type app struct {
	*runtime.Store
	t      *testing.T
	tenant string
	dir    string
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func open(t *testing.T, options runtime.Options) app {
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	options.Lazy, options.Wait, options.CacheDir = true, 5*time.Minute, plugintest.CacheDir()
	store := must(runtime.Open(t.Context(), options))(t)
	t.Cleanup(func() { must(0, store.Close())(t) })
	return app{store, t, "shop", options.Dir}
}

func inKafka(t *testing.T) runtime.Options {
	return runtime.Options{Kafka: &runtime.KafkaOptions{Address: brokertest.Start(t).Topic(t), Partitions: 2}}
}

func onBothLogs(t *testing.T, test func(app)) {
	for name, options := range map[string]func(*testing.T) runtime.Options{"local": func(*testing.T) runtime.Options { return runtime.Options{} }, "Kafka": inKafka} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			with := options(t)
			with.Embedder = featuretest.NewModel("topics", 8)
			test(open(t, with))
		})
	}
}

// conversation has a message for each word: the user's, or the assistant's if it is in capitals.
func conversation(words string) runtime.ChatMessages {
	messages := []map[string]string{}
	for word := range strings.FieldsSeq(words) {
		messages = append(messages, map[string]string{"role": map[bool]string{true: "assistant", false: "user"}[word == strings.ToUpper(word)], "content": word})
	}
	data, _ := json.Marshal(messages)
	return data
}

func (a app) add(user, session, words string) []string {
	a.t.Helper()
	return must(a.AddMemories(a.t.Context(), runtime.AddMemoriesRequest{Tenant: a.tenant, UserID: user, SessionID: session, Messages: conversation(words)}))(a.t).IDs
}

// stored reads a user's messages from the log, which needs no projection.
func (a app) stored(user string) (ids, texts []string) {
	a.t.Helper()
	for _, e := range must(a.Events(runtime.WithUser(a.t.Context(), user), runtime.EventsRequest{Tenant: a.tenant, Limit: 10_000}))(a.t).Events {
		var message event.MessageRecorded
		must(0, json.Unmarshal(e.Payload, &message))(a.t)
		ids, texts = append(ids, e.ID), append(texts, message.Text)
	}
	return ids, texts
}

func (a app) wantStored(user, want string) {
	a.t.Helper()
	if _, texts := a.stored(user); strings.Join(texts, " ") != want {
		a.t.Errorf("%s has %q, want %q", user, texts, want)
	}
}

func (a app) search(user, query string) (texts []string) {
	a.t.Helper()
	found := must(a.SearchMemories(a.t.Context(), runtime.SearchMemoriesRequest{Tenant: a.tenant, UserID: user, Query: query, Wait: 5 * time.Minute}))(a.t)
	for _, hit := range found.Hits {
		texts = append(texts, hit.Text)
	}
	return texts
}

func (a app) wantUsers(want ...string) {
	a.t.Helper()
	a.wantUsersWith("", want...)
}

func (a app) wantUsersWith(part string, want ...string) {
	a.t.Helper()
	var got []string
	for request := (runtime.UsersRequest{Tenant: a.tenant, Contains: part, Limit: 2}); ; {
		page := must(a.Users(a.t.Context(), request))(a.t)
		for _, user := range page.Users {
			got = append(got, user.UserID)
		}
		request.Cursor = page.Cursor
		if page.Cursor == "" {
			break
		}
	}
	slices.Sort(got)
	equal(a.t, got, want)
}

func (a app) filesWith(texts ...string) []string {
	a.t.Helper()
	return datatest.Paths(must(datatest.Find(vfs.OS(), a.dir, texts...))(a.t))
}

func (a app) deletion(user, id string) runtime.DeleteMemoryRequest {
	return runtime.DeleteMemoryRequest{Tenant: a.tenant, UserID: user, ID: id}
}

func (a app) lookup(user, id string) runtime.MemoryLookup {
	return runtime.MemoryLookup{Tenant: a.tenant, UserID: user, ID: id}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func refused(t *testing.T, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(fmt.Sprint(err), says) {
		t.Errorf("got %v, want %v that says %q", err, kind, says)
	}
}

func TestAMemoryIsReadCorrectedTracedAndDeleted(t *testing.T) {
	onBothLogs(t, func(a app) {
		t, ctx := a.t, a.t.Context()
		const text = "user: my kitten is called Zorblat\n"
		id := must(a.AddMemories(ctx, runtime.AddMemoriesRequest{
			Tenant: a.tenant, UserID: "ana", SessionID: "s", Messages: must(json.Marshal(text))(t), Metadata: runtime.MemoryMetadata{"topic": []byte(`"pets"`)},
		}))(t).IDs[0]
		a.add("ana", "", "boat")
		equal(t, a.search("ana", "cat"), []string{text})
		fact := must(event.New("user", event.MemoryObserved{Key: "pet", Value: "Zorblat"}))(t)
		fact.ID, fact.Metadata = "fact", []byte(`{"derived_from": ["`+id+`"]}`)
		before := must(a.Append(runtime.WithUser(ctx, "ana"), a.tenant, fact))(t).LastOffset
		equal(t, must(a.MemoryHistory(ctx, a.lookup("ana", "fact")))(t).Sources[0].Text, text)

		for _, name := range []string{"Quuxy", "Wibble", "Wibble"} {
			m := must(a.CorrectMemory(ctx, runtime.CorrectMemoryRequest{Tenant: a.tenant, UserID: "ana", ID: id, Text: "my kitten is called " + name}))(t)
			equal(t, []any{m.Text, m.Role, m.SessionID, m.Standing, m.State}, []any{"my kitten is called " + name, "user", "s", "user", "current"})
		}
		request := runtime.SearchMemoriesRequest{Tenant: a.tenant, UserID: "ana", Query: "kitten", Filters: runtime.Filters{"topic": "pets"}}
		found := must(a.SearchMemories(ctx, request))(t)
		equal(t, []any{len(found.Hits), found.Hits[0].Text, found.Status}, []any{1, "my kitten is called Wibble", "ok"})
		request.AsOf = runtime.AsOfOffset(before)
		equal(t, must(a.SearchMemories(ctx, request))(t).Hits[0].Text, text)
		var states []any
		for _, m := range must(a.MemoryHistory(ctx, a.lookup("ana", found.Hits[0].ID)))(t).Versions {
			states = append(states, m.State)
		}
		equal(t, states, "[superseded superseded current]")

		page := must(a.UserMemories(ctx, runtime.UserMemoriesRequest{Tenant: a.tenant, UserID: "ana", Limit: 2}))(t)
		rest := must(a.UserMemories(ctx, runtime.UserMemoriesRequest{Tenant: a.tenant, UserID: "ana", Cursor: page.Cursor}))(t)
		equal(t, []any{page.Memories[0].Text, page.Memories[1].Text, len(rest.Memories), rest.Memories[0].ID, rest.Cursor}, []any{"boat", "pet: Zorblat", 1, found.Hits[0].ID, 0})

		equal(t, must(a.DeleteMemory(ctx, a.deletion("ana", found.Hits[0].ID)))(t).Events, 3)
		equal(t, must(a.DeleteMemory(ctx, a.deletion("ana", id)))(t).Events, 0)
		_, err := a.Memory(ctx, a.lookup("ana", id))
		refused(t, err, runtime.ErrNotFound, "no memory")
		equal(t, a.filesWith("Zorblat", "Quuxy", "Wibble"), "[]")
		a.wantStored("ana", "boat")
	})
}

func TestACorrectionKeepsTheMetadataOfAMemoryThatIsNoMessage(t *testing.T) {
	a := open(t, runtime.Options{})
	imported := event.Event{ID: "m", Type: "mem0.memory.imported", EntityID: "mem0:m", Payload: []byte(`{"text": "Likes tea"}`), Metadata: []byte(`{"topic": "drinks"}`)}
	must(a.Append(runtime.WithUser(t.Context(), "ana"), a.tenant, imported))(t)
	for _, text := range []string{"Likes mate", "Likes cocoa"} {
		m := must(a.CorrectMemory(t.Context(), runtime.CorrectMemoryRequest{Tenant: a.tenant, UserID: "ana", ID: "m", Text: text}))(t)
		equal(t, []any{m.Text, m.Role, string(m.Metadata["topic"])}, []any{text, "", `"drinks"`})
	}
}

func TestSecretsAreRemovedAndAToolIsNotTheUser(t *testing.T) {
	a, secret := open(t, runtime.Options{}), "ghp_"+strings.Repeat("a1B2c3", 6)
	added := must(a.AddMemories(t.Context(), runtime.AddMemoriesRequest{
		Tenant: a.tenant, UserID: "ana", Metadata: runtime.MemoryMetadata{"note": []byte(`"` + secret + `"`)}, Messages: []byte(`[
		{"role": "user", "content": "use ` + secret + ` <private>hush</private>"}, {"role": "user", "content": "<private>hush</private>"},
		{"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "fetch", "input": {"token": "` + secret + `"}}]},
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "I am vegan ` + secret + `"}]}]`),
	}))(t)
	var got []any
	for _, m := range must(a.UserMemories(t.Context(), runtime.UserMemoriesRequest{Tenant: a.tenant, UserID: "ana"}))(t).Memories {
		got = append(got, m.Role, m.Standing, m.Redacted, m.Text[:3])
	}
	equal(t, got, "[user user true use user user true [pr assistant agent true fet tool tool true I a]")
	for range 2 {
		must(a.CorrectMemory(t.Context(), runtime.CorrectMemoryRequest{Tenant: a.tenant, UserID: "ana", ID: added.IDs[0], Text: "now " + secret}))(t)
	}
	equal(t, len(must(a.MemoryHistory(t.Context(), a.lookup("ana", added.IDs[0])))(t).Versions), 2)
	equal(t, a.filesWith(secret, "hush"), "[]")

	_, err := a.AddMemories(t.Context(), runtime.AddMemoriesRequest{UserID: "ana", Messages: conversation("A"), Metadata: runtime.MemoryMetadata{"origin": []byte(`"user"`)}})
	refused(t, err, runtime.ErrInvalid, `"origin"`)
}

func TestARetryStoresNothingAndBringsNothingBack(t *testing.T) {
	onBothLogs(t, func(a app) {
		t, ctx := a.t, a.t.Context()
		for _, session := range []string{"", "s"} {
			request := runtime.AddMemoriesRequest{Tenant: a.tenant, UserID: "in " + session, SessionID: session, Messages: []byte(`"yes"`), IdempotencyKey: "k"}
			ids := make([][]string, 4)
			var tries sync.WaitGroup
			for i := range ids {
				tries.Go(func() { ids[i] = must(a.AddMemories(ctx, request))(t).IDs })
			}
			tries.Wait()
			equal(t, ids, slices.Repeat(ids[:1], len(ids)))
			again := request
			again.IdempotencyKey = "said again"
			must(a.AddMemories(ctx, again))(t)
			a.wantStored(request.UserID, "yes yes")

			again.Messages = []byte(`"no"`)
			_, err := a.AddMemories(ctx, again)
			refused(t, err, runtime.ErrConflict, "idempotency_key was used")

			must(a.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{Tenant: a.tenant, UserID: request.UserID}))(t)
			equal(t, must(a.AddMemories(ctx, request))(t), runtime.AddedMemories{Duplicates: 1})
			a.wantUsers()
		}
	})
}
