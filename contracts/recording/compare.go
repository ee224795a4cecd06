package recording

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/internal/drift"
)

// Change is one way in which a writer has moved away from a recording.
type Change struct {
	EventType string `json:"event_type"`
	// Field is a path such as "payload.properties.domain", or empty for the whole type.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

// profile is what the events of one type have at each path.
type profile map[string]*usage

type usage struct {
	types []string
	// values counts those at the path, objects the ones that are objects, and
	// references the strings that are the entity id of some event.
	values, objects, references int
}

func profiles(r *Recording) map[string]profile {
	entities := map[string]bool{}
	for _, entry := range r.Entries {
		entities[entry.Event.EntityID] = true
	}
	byType := map[string]profile{}
	for _, entry := range r.Entries {
		e := entry.Event
		if byType[e.Type] == nil {
			byType[e.Type] = profile{}
		}
		if len(e.Metadata) == 0 {
			e.Metadata = []byte("{}")
		}
		jsontree.WalkEvent(&e, func(t jsontree.Token) { byType[e.Type].add(t, entities) })
	}
	return byType
}

func (p profile) add(t jsontree.Token, entities map[string]bool) {
	if t.Type == jsontree.TypeName {
		return
	}
	if p[t.Path] == nil {
		p[t.Path] = new(usage)
	}
	u := p[t.Path]
	if i, known := slices.BinarySearch(u.types, t.Type); !known {
		u.types = slices.Insert(u.types, i, t.Type)
	}
	u.values++
	if t.Type == "object" {
		u.objects++
	} else if t.Type == "string" && entities[t.Text] {
		u.references++
	}
}

// parent returns the nearest path that p has around this one.
func (p profile) parent(path string) string {
	for i := len(path) - 1; i > 0; i-- {
		if (path[i] == '.' || path[i] == '[') && p[path[:i]] != nil {
			return path[:i]
		}
	}
	return ""
}

// always reports whether every object that could have the field has it.
func (p profile) always(path string) bool {
	parent := p[p.parent(path)]
	return parent != nil && !strings.HasSuffix(path, "[]") && !strings.HasSuffix(path, "*") && p[path].values == parent.objects
}

// Compare lists how the shapes in a fresh recording differ from those in an
// earlier one. Values do not count, so either may be masked.
func Compare(earlier, fresh *Recording) []Change {
	was, now := profiles(earlier), profiles(fresh)
	changes := []Change{}
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool { return was[name] != nil })
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if now[name] != nil {
			changes = append(changes, compareType(name, was[name], now[name])...)
			continue
		}
		message := name + " is no longer written."
		if near := drift.NearestName(name, added); near != "" {
			message += fmt.Sprintf(" Is it now %s?", near)
		}
		changes = append(changes, Change{EventType: name, Message: message})
	}
	for _, name := range added {
		changes = append(changes, Change{EventType: name, Message: name + " is new."})
	}
	return changes
}

func compareType(eventType string, was, now profile) (changes []Change) {
	report := func(path, format string, args ...any) {
		changes = append(changes, Change{eventType, path, fmt.Sprintf("%s: %q ", eventType, drift.Display(path)) + fmt.Sprintf(format, args...)})
	}
	// Only the outermost of the paths that have come or gone is reported.
	outermost := func(path string, has, lacks profile) bool {
		parent := has.parent(path)
		return lacks[path] == nil && lacks[parent] != nil && slices.Equal(has[parent].types, lacks[parent].types)
	}
	added, movedTo := new(drift.Survey), map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(now)) {
		if was[path] == nil {
			added.AddPath(path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(was)) {
		switch before, after := was[path], now[path]; {
		case outermost(path, was, now):
			if near := added.Nearest(path); near != "" && was[near] == nil {
				movedTo[near] = true
				report(path, "is gone. Is it now %q?", drift.Display(near))
			} else {
				report(path, "is gone.")
			}
		case after == nil:
		case !slices.Equal(before.types, after.types):
			report(path, "was %s, and is now %s.", strings.Join(before.types, " or "), strings.Join(after.types, " or "))
		case was.always(path) && !now.always(path):
			report(path, "was always there, and is now sometimes absent.")
		case before.references == before.values && after.references == 0:
			report(path, "held entity ids, and no longer does.")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(now)) {
		if outermost(path, now, was) && !movedTo[path] {
			report(path, "is new.")
		}
	}
	return changes
}
