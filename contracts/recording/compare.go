package recording

import (
	"cmp"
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
	// numbers and texts are in the order of their events.
	numbers, texts []string
	// sampled means that they have every form that the writer sent, and isEnum, every value.
	sampled, isEnum, masked bool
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
		jsontree.WalkEvent(&e, func(t jsontree.Token) { byType[e.Type].add(t, &entry, entities) })
	}
	for _, entry := range r.Entries {
		for _, path := range cmp.Or(entry.sampled, new(sampled)).Enums {
			if u := byType[entry.Event.Type][path]; u != nil {
				u.isEnum = true
			}
		}
	}
	return byType
}

func (p profile) add(t jsontree.Token, entry *Entry, entities map[string]bool) {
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
	u.sampled, u.masked = u.sampled || entry.sampled != nil, u.masked || entry.Provenance.Masked
	switch {
	case t.Type == "object":
		u.objects++
	case t.Type == "number":
		u.numbers = append(u.numbers, t.Text)
	case t.Type == "string" && t.Text != "":
		u.texts = append(u.texts, t.Text)
		if entities[t.Text] {
			u.references++
		}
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

// Compare lists the ways in which a fresh recording could break a reader of an earlier one: in its
// shapes, in the forms and units of its values, and in its enums. Either may be masked.
func Compare(earlier, fresh *Recording) []Change {
	breaks, _ := compare(earlier, fresh)
	return breaks
}

// Additions lists the types and fields that only a fresh recording has. They break no reader.
func Additions(earlier, fresh *Recording) []Change {
	_, additions := compare(earlier, fresh)
	return additions
}

func compare(earlier, fresh *Recording) (changes, additions []Change) {
	was, now := profiles(earlier), profiles(fresh)
	changes, additions = []Change{}, []Change{}
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool { return was[name] != nil })
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if now[name] != nil {
			breaks, fields := compareType(name, was[name], now[name])
			changes, additions = append(changes, breaks...), append(additions, fields...)
			continue
		}
		message := name + " is no longer written."
		if near := drift.NearestName(name, added); near != "" {
			message += fmt.Sprintf(" Is it now %s?", near)
		}
		changes = append(changes, Change{EventType: name, Message: message})
	}
	for _, name := range added {
		// A log keeps the events of before a rename, so the old name need not be gone.
		olds := slices.Sorted(maps.Keys(was))
		if i := slices.IndexFunc(olds, func(old string) bool { return drift.ParseType(old).Becomes(drift.ParseType(name)) == drift.Respelt }); i >= 0 && now[olds[i]] != nil {
			changes = append(changes, Change{EventType: name, Message: fmt.Sprintf("%s is new. Is it another name for %s?", name, olds[i])})
		} else {
			additions = append(additions, Change{EventType: name, Message: name + " is new."})
		}
	}
	return changes, additions
}

func compareType(eventType string, was, now profile) (changes, additions []Change) {
	change := func(path, message string) Change {
		return Change{eventType, path, fmt.Sprintf("%s: %q %s", eventType, drift.Display(path), message)}
	}
	report := func(path, format string, args ...any) {
		changes = append(changes, change(path, fmt.Sprintf(format, args...)))
	}
	// Only the outermost of the paths that have come or gone is reported.
	outermost := func(path string, has, lacks profile) bool {
		parent := has.parent(path)
		return lacks[path] == nil && lacks[parent] != nil && !was[parent].hasChangedType(now[parent])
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
		case before.hasChangedType(after):
			report(path, "was %s, and is now %s.", strings.Join(before.types, " or "), strings.Join(after.types, " or "))
		case was.always(path) && !now.always(path):
			report(path, "was always there, and is now sometimes absent.")
		case before.references == before.values && after.references == 0:
			report(path, "held entity ids, and no longer does.")
		default:
			if message := changeOfValues(field{eventType, path}, before, after); message != "" {
				report(path, "%s", message)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(now)) {
		if outermost(path, now, was) && !movedTo[path] {
			additions = append(additions, change(path, "is new."))
		}
	}
	return changes, additions
}

// hasChangedType reports whether a field has gained a type, or has only nulls left.
// One that was always null told a reader nothing, so it may become anything.
func (u *usage) hasChangedType(after *usage) bool {
	onlyNull := []string{"null"}
	gained := slices.ContainsFunc(after.types, func(name string) bool { return !slices.Contains(u.types, name) })
	return !slices.Equal(u.types, onlyNull) && (gained || slices.Equal(after.types, onlyNull))
}

// changeOfValues says how a field that has kept its type has changed in what it means, or is empty.
func changeOfValues(f field, before, after *usage) string {
	numbers, texts := after.numbers, after.texts
	if !before.sampled {
		// Such a file has its writer's first few values, and may lack a form that came later.
		numbers, texts = numbers[:min(len(numbers), len(before.numbers), leastValues)], texts[:min(len(texts), len(before.texts), leastValues)]
	}
	return cmp.Or(
		changeOfUnit(before.numbers, numbers), changeOfUnit(before.texts, texts), changeOfPrecision(before.numbers, numbers),
		changeOfScale(f.path, before.numbers, numbers), changeOfFormat(before.texts, texts), changeOfWords(f, before, after),
	)
}
