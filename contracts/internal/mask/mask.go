// Package mask replaces the values in events with stand-ins.
//
// A stand-in follows from the order in which values first appear, and from
// their length and kinds of character. It is no hash of the value, so a guess
// cannot be tested against it, and there is no key to keep.
//
// It imports runtime/event.
package mask

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/runtime/event"
)

// Masker masks one sample. It learns the enums from the whole log.
type Masker struct {
	keep, hide []string
	fields     map[field]*tally
	words      *standIns
}

// New returns a Masker that leaves alone the values at or under the paths in
// keep, and takes none of those in hide for an enum.
func New(keep, hide []string) *Masker {
	return &Masker{keep: keep, hide: hide, fields: map[field]*tally{}, words: newStandIns()}
}

// under reports whether path is one of the paths, or inside one. They may leave
// out "payload.".
func under(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(outer string) bool {
		for _, prefix := range []string{outer, "payload." + outer} {
			if rest, ok := strings.CutPrefix(path, prefix); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				return true
			}
		}
		return false
	})
}

// KeepEnums leaves alone the values that a JSON Schema lists.
func (m *Masker) KeepEnums(schema []byte) {
	jsontree.Walk("", schema, func(t jsontree.Token) {
		if strings.HasSuffix(t.Path, ".enum[]") || strings.HasSuffix(t.Path, ".const") {
			path := "payload" + strings.NewReplacer(".properties.", ".", ".items", "[]", ".enum[]", "", ".const", "").Replace(t.Path)
			if (t.Type == "string" || t.Type == "number") && !under(m.hide, path) {
				m.words.keep(t.Text)
			}
		}
	})
}

// Apply masks the events in place, and lists the paths that it took for enums.
func (m *Masker) Apply(events []event.Event) (enums []string, _ error) {
	found := map[string]bool{}
	for i := range events {
		m.study(&events[i], found)
	}
	m.words.times.rank()
	for i := range events {
		events[i].Timestamp = m.words.times.instant(events[i].Timestamp)
		events[i].ValidFrom, events[i].ValidTo = time.Time{}, time.Time{} // No plugin reads them.
		if err := jsontree.RewriteEvent(&events[i], m.replace); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// study finds the words that stay and the times that must keep their order. A
// word that stays in one place stays everywhere, or equal values would part.
func (m *Masker) study(e *event.Event, enums map[string]bool) {
	m.words.times.note(e.Timestamp)
	// An entity's kind, as in "order:7" for order.placed, is no more secret than the type.
	if kind, _, ok := strings.Cut(e.EntityID, ":"); ok && slices.Contains(word.FindAllString(e.Type+" node edge run session user agent", -1), kind) {
		m.words.keep(kind)
	}
	visit := func(t jsontree.Token) {
		m.words.times.noteIn(t.Text)
		switch {
		case t.Type != "string" && t.Type != "number" && (t.Type != jsontree.TypeName || !jsontree.IsData(t.Text)), under(m.hide, t.Path):
		case under(m.keep, t.Path):
			m.words.keep(t.Text)
		case t.Type == "string" && m.isEnum(e.Type, t):
			m.words.keep(t.Text)
			enums[t.Path] = true
		}
	}
	visit(jsontree.Token{Path: "id", Type: "string", Text: e.ID})
	visit(jsontree.Token{Path: "entity_id", Type: "string", Text: e.EntityID})
	jsontree.WalkEvent(e, visit)
}

func (m *Masker) replace(t jsontree.Token) string {
	switch {
	case t.Type == jsontree.TypeName && !jsontree.IsData(t.Text):
		return t.Text
	case t.Type == "number":
		return m.words.number(t.Text)
	default:
		return m.words.text(t.Text)
	}
}
