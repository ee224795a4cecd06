package runtime_test

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/datatest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// trail returns the plugin of testdata/abi1 as version 1.0.N.
func trail(t *testing.T, n int) []byte { return trailIn(t, "images", n) }

// keepings are the ways to keep state. "entities" is tables whose rows belong to entities.
var keepings = []string{"images", "tables", "entities", "segments"}

// trailIn is trail for any of keepings.
func trailIn(t *testing.T, keeping string, n int) []byte {
	path := map[string]string{"images": "abi1/trail", "tables": "trails/tables", "entities": "trails/tables", "segments": "trails/segments"}[keeping]
	module := must(os.ReadFile("testdata/" + path + ".wasm"))(t)
	if keeping == "entities" {
		module = bytes.Replace(module, []byte(`"per_entity":false`), []byte(`"per_entity":true `), 1)
	}
	return bytes.Replace(module, []byte("1.0.0"), fmt.Appendf(nil, "1.0.%d", n), 1)
}

func trailEvent(id, entity, text string) event.Event {
	return event.Event{ID: id, Type: "trail.noted", EntityID: entity, Payload: fmt.Appendf(nil, `{"text":%q}`, text)}
}

// trailOf returns what that plugin makes of some of its events.
func trailOf(events []event.Event) (answer string, deadLetters uint64) {
	var count, hash uint32
	for _, e := range events {
		text := e.Payload[len(`{"text":"`) : len(e.Payload)-len(`"}`)]
		if text[0] == '!' {
			deadLetters++
			continue
		}
		count, hash = count+1, hash*31+uint32(e.Offset)
		for _, b := range text {
			hash = hash*31 + uint32(b)
		}
	}
	return fmt.Sprintf(`"%08x%08x"`, count, hash), deadLetters
}

// A simNote is an event that was sent. Its id and its text both hold its secret.
type simNote struct {
	event.Event
	secret int
	// doubtful means that its append may or may not have been stored.
	doubtful bool
	erased   bool
}

var secretPattern = regexp.MustCompile(`secret(\d+)\.`)

// tenantModel is what one tenant may hold.
type tenantModel struct {
	name    string
	batches [][]*simNote
	// begun holds the erasures that failed. Each happens wholly or not at all.
	begun [][]*simNote
}

func (m *tenantModel) notes(keep func(*simNote) bool) []*simNote {
	return slices.DeleteFunc(slices.Concat(m.batches...), func(n *simNote) bool { return !keep(n) })
}

// match holds the events that a store shows to the model. What a store shows as
// it opens is final, and ends every doubt.
func (m *tenantModel) match(t *testing.T, got []event.Event, final bool) {
	t.Helper()
	shown := map[string]bool{}
	for _, e := range got {
		shown[e.ID] = true
	}
	isShown := func(n *simNote) bool { return shown[n.ID] }
	gone := map[*simNote]bool{}
	for _, erasure := range m.begun {
		if !slices.ContainsFunc(erasure, isShown) {
			for _, n := range erasure {
				gone[n], n.erased = true, n.erased || final
			}
		}
	}
	isLost := func(batch []*simNote) bool { return batch[0].doubtful && !isShown(batch[0]) }
	var want []*simNote
	for _, batch := range m.batches {
		if !isLost(batch) {
			want = append(want, batch...)
		}
	}
	want = slices.DeleteFunc(want, func(n *simNote) bool { return n.erased || gone[n] })
	if len(got) != len(want) {
		t.Fatalf("%s shows %d events, and the model has %d", m.name, len(got), len(want))
	}
	for i, n := range want {
		if e := got[i]; e.ID != n.ID || e.EntityID != n.EntityID || !bytes.Equal(e.Payload, n.Payload) || !n.doubtful && e.Offset != n.Offset {
			t.Fatalf("%s shows %s at %d with %s, and the model has %s at %d", m.name, e.ID, e.Offset, e.Payload, n.ID, n.Offset)
		}
	}
	if final {
		m.batches, m.begun = slices.DeleteFunc(m.batches, isLost), nil
		for i, n := range want {
			n.doubtful, n.Offset = false, got[i].Offset
		}
	}
}

// wantGone fails if any file holds an erased event of the tenant.
func (m *tenantModel) wantGone(t *testing.T, disk *vfs.Mem) {
	t.Helper()
	erased := map[string]bool{}
	for _, n := range m.notes(func(n *simNote) bool { return n.erased }) {
		erased[strconv.Itoa(n.secret)] = true
	}
	if len(erased) == 0 {
		return
	}
	for _, file := range must(datatest.Read(disk, "/memory"))(t) {
		for _, found := range secretPattern.FindAllSubmatch(file.Plain, -1) {
			if erased[string(found[1])] {
				t.Fatalf("%s holds %s, which %s has forgotten", file.Path, strings.TrimSuffix(string(found[0]), "."), m.name)
			}
		}
	}
}

func memFiles(disk *vfs.Mem, dir string) (files []string) {
	names, err := disk.List(dir)
	if err != nil {
		return []string{dir}
	}
	for _, name := range names {
		files = append(files, memFiles(disk, path.Join(dir, name))...)
	}
	return files
}
