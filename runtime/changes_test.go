package runtime_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

// stock is a store with the plugin of that name, and a model of its table.
type stock struct {
	*store
	variant string
	puts    []put
	made    int
}

// put is an event of the entity "of:KEY". One with no text deletes the row.
type put struct {
	id, key, text string
	pad           int
}

// openStock removes the built-in plugins, which would only take time.
func openStock(t *testing.T, change ...func(*runtime.Options)) *stock {
	s := &stock{store: open(t, change...)}
	for _, name := range runtime.Builtins() {
		must(s.Remove(t.Context(), name))(t)
	}
	s.installStock("entities")
	return s
}

func (s *stock) installStock(variant string) {
	s.t.Helper()
	must(s.Install(s.t.Context(), runtime.InstallRequest{Module: plugintest.Build(s.t, "testdata/stock", variant), Force: true}))(s.t)
	s.variant = variant
}

func (s *stock) put(puts ...put) {
	s.t.Helper()
	var events []event.Event
	for _, p := range puts {
		s.made++
		p.id = fmt.Sprint("put-", s.made)
		s.puts = append(s.puts, p)
		events = append(events, event.Event{ID: p.id, Type: "test.put", EntityID: "of:" + p.key, Payload: fmt.Appendf(nil, `{"key":%q,"text":%q,"pad":%d}`, p.key, p.text, p.pad)})
	}
	for batch := range slices.Chunk(events, 1000) {
		s.Add(batch...)
	}
}

func (s *stock) forgetKey(key string) {
	s.t.Helper()
	must(s.Forget(s.t.Context(), runtime.ForgetRequest{EntityID: "of:" + key}))(s.t)
	s.puts = slices.DeleteFunc(s.puts, func(p put) bool { return p.key == key })
}

// rows returns the JSON of what the table should hold.
func (s *stock) rows() map[string]string {
	rows, puts := map[string]string{}, map[string]int{}
	for _, p := range s.puts {
		switch {
		case s.variant == "fussy" && strings.HasSuffix(p.key, "0"):
		case p.text == "":
			delete(rows, p.key)
			delete(puts, p.key)
		default:
			puts[p.key]++
			rows[p.key] = fmt.Sprintf(`{"by":%q,"puts":%d,"text":%q}`, s.variant, puts[p.key], p.text+strings.Repeat(".", p.pad))
		}
	}
	return rows
}

func (s *stock) changes(cursor string) (runtime.ChangesPage, error) {
	return s.Changes(s.t.Context(), runtime.ChangesRequest{Plugin: "stock", Table: "rows", Cursor: cursor})
}

// follower keeps a copy of the table, as the reference tells one to.
type follower struct {
	cursor string
	rows   map[string]string
}

// catchUp reports how many changes it took, and whether it had to begin again.
func (f *follower) catchUp(s *stock) (changes int, expired bool) {
	s.t.Helper()
	for more := true; more; {
		if f.cursor == "" {
			f.rows = map[string]string{}
		}
		page, err := s.changes(f.cursor)
		if errors.Is(err, runtime.ErrExpired) {
			f.cursor, expired = "", true
			continue
		}
		featuretest.Check(s.t, err)
		for _, change := range page.Changes {
			f.rows[change.Key] = string(change.Value)
			if change.Deleted {
				delete(f.rows, change.Key)
			}
		}
		f.cursor, more, changes = page.Cursor, page.More, changes+len(page.Changes)
	}
	if want := s.rows(); !maps.Equal(f.rows, want) {
		s.t.Fatalf("the follower has %.2000v, want %.2000v", f.rows, want)
	}
	return changes, expired
}

func (s *stock) wantChanges(cursor string, want ...string) (next string) {
	s.t.Helper()
	page := must(s.changes(cursor))(s.t)
	var got []string
	for _, change := range page.Changes {
		got = append(got, fmt.Sprintf("%d %s %s", change.Offset, change.Key, change.Value))
	}
	if !slices.Equal(got, want) || page.Status != runtime.OK {
		s.t.Fatalf("got %q, %s (%s); want %q", got, page.Status, page.Reason, want)
	}
	return page.Cursor
}

func TestChangesBeginWithTheRowsAndThenGiveEveryVersion(t *testing.T) {
	t.Parallel()
	s := openStock(t)
	empty := s.wantChanges("")
	s.put(put{key: "b", text: "x"}, put{key: "b", text: "y"}, put{key: "a", text: "x"})
	const b1, b2, a1 = `1 b {"by":"entities","puts":1,"text":"x"}`, `2 b {"by":"entities","puts":2,"text":"y"}`, `3 a {"by":"entities","puts":1,"text":"x"}`
	s.wantChanges(empty, b1, b2, a1)
	cursor := s.wantChanges("", b2, a1)

	s.put(put{key: "b"})
	s.close()
	featuretest.Check(t, os.RemoveAll(filepath.Join(s.options.Dir, "projections", "tables")))
	s.restart()
	cursor = s.wantChanges(cursor, "4 b null")

	waited := make(chan runtime.ChangesPage)
	go func() {
		page, _ := s.Changes(t.Context(), runtime.ChangesRequest{Plugin: "stock", Table: "rows", Cursor: cursor, Wait: time.Minute})
		waited <- page
	}()
	s.Add(event.Event{Type: "test.other", EntityID: "e", Payload: []byte("{}")})
	s.put(put{key: "c", text: "x"})
	if page := <-waited; len(page.Changes) != 1 || page.Changes[0].Key != "c" {
		t.Errorf("a wait gave %+v", page)
	}

	raw := must(s.Changes(t.Context(), runtime.ChangesRequest{Plugin: "stock", Table: "raw"}))(t).Changes[0]
	if raw.Key != "\uFFFDa" || string(raw.KeyBytes) != "\xffa" {
		t.Errorf("a key that is not UTF-8 came as %+v", raw)
	}
}

func TestChangesComeInPagesWhileTheTableMoves(t *testing.T) {
	t.Parallel()
	s := openStock(t)
	many := func(text string) (puts []put) {
		for i := range 2500 {
			puts = append(puts, put{key: fmt.Sprint("k", i), text: text})
		}
		return puts
	}
	s.put(many("old")...)
	first := must(s.changes(""))(t)
	f := follower{first.Cursor, map[string]string{}}
	for _, change := range first.Changes {
		f.rows[change.Key] = string(change.Value)
	}
	s.put(append(many("new"), put{key: "k0"}, put{key: "k999"})...)
	if changes, expired := f.catchUp(s); !first.More || expired || len(first.Changes)+changes != 5002 {
		t.Errorf("the first page has %d changes, and the others %d", len(first.Changes), changes)
	}
}

func TestACursorThatNoLongerHoldsSaysWhy(t *testing.T) {
	t.Parallel()
	s := openStock(t)
	s.put(put{key: "a", text: "x"}, put{key: "b", text: "x"})
	for _, c := range []struct {
		why string
		do  func()
	}{
		{"forgotten", func() { s.forgetKey("a") }},
		{"rebuilt", func() { must(s.Rebuild(t.Context(), "stock"))(t) }},
		{"upgraded", func() { s.installStock("fussy") }},
		{"rolled back", func() { must(s.Rollback(t.Context(), "stock"))(t) }},
	} {
		cursor := must(s.changes(""))(t).Cursor
		c.do()
		featuretest.FailsWith(t, featuretest.ErrOf(s.changes(cursor)), runtime.ErrExpired, c.why, "begin again")
	}
	cursor := must(s.changes(""))(t).Cursor
	for _, c := range []struct {
		request runtime.ChangesRequest
		kind    error
		says    string
	}{
		{runtime.ChangesRequest{Tenant: "other", Plugin: "stock", Table: "rows", Cursor: cursor}, runtime.ErrExpired, "another tenant"},
		{runtime.ChangesRequest{Plugin: "stock", Table: "raw", Cursor: cursor}, runtime.ErrInvalid, `of the table "rows"`},
		{runtime.ChangesRequest{Plugin: "stock", Table: "rows", Cursor: "17"}, runtime.ErrInvalid, "does not come from a page"},
		{runtime.ChangesRequest{Plugin: "stock", Table: "row"}, runtime.ErrNotFound, "it has raw, rows"},
		{runtime.ChangesRequest{Plugin: "stick", Table: "rows"}, runtime.ErrNotFound, "no plugin"},
	} {
		featuretest.FailsWith(t, featuretest.ErrOf(s.Changes(t.Context(), c.request)), c.kind, c.says)
	}

	s.installStock("fussy")
	s.put(put{key: "c", text: "poison"})
	if page := must(s.changes(""))(t); page.Status != runtime.Partial || !strings.Contains(page.Reason, "halted") || len(page.Changes) != 1 {
		t.Errorf("a halted table gave %+v", page)
	}
}
