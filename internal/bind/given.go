package bind

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

// ownPrefixes begin the event types whose recall text no plugin may give.
var ownPrefixes = []string{abi.ReservedPrefix, "agent.", "prime."}

// Texts holds the recall text that plugins give, by event type. It may be nil.
type Texts map[string]TextRule

// TextRule makes the recall text of one event type from its payload.
type TextRule struct {
	Plugin string
	// Fields holds, for each field in turn, its path and then its fallbacks.
	Fields [][]path
}

type path []string

// Of returns the recall text of an event that needs no history, or "".
func (t Texts) Of(eventType string, payload []byte) string {
	rule, given := t[eventType]
	if !given {
		return Text(eventType, payload)
	}
	var text []byte
	for _, paths := range rule.Fields {
		for _, p := range paths {
			if value := p.in(payload); value != nil {
				text = appendStrings(text, value)
				break
			}
		}
	}
	return string(text)
}

func (p path) in(value []byte) []byte {
	for _, name := range p {
		value = Member(value, name)
	}
	return value
}

// With returns the texts as they are once a plugin stands in the place of any other of its name.
func (t Texts) With(b *Binder) Texts {
	with := Texts{}
	maps.Copy(with, t)
	maps.DeleteFunc(with, func(_ string, rule TextRule) bool { return rule.Plugin == b.Manifest.Name })
	maps.Copy(with, b.Texts)
	return with
}

// addText compiles the recall text that a read gives. Its paths are declared fields, so
// whatever holds a declaration against the writers does that for them too.
func (b *Binder) addText(r *Read) error {
	if r.Wildcard {
		return errors.New("recall text is given for an exact type")
	}
	if IsOwnType(r.EventType) {
		return fmt.Errorf("only memrt gives recall text for the types that begin with %s", strings.Join(ownPrefixes, " or "))
	}
	rule := TextRule{Plugin: b.Manifest.Name}
	for _, field := range r.Text {
		paths, err := r.pathsOf(field)
		if err != nil {
			return fmt.Errorf("its recall text has %.200q, which %w", field, err)
		}
		rule.Fields = append(rule.Fields, paths)
	}
	b.Texts[r.EventType] = rule
	return nil
}

// pathsOf returns the places in a payload where a declared field may be.
func (r *Read) pathsOf(field string) ([]path, error) {
	at, paths := r.shape, []path{nil}
	for depth, name := range strings.Split(join(abi.PartPayload, field), ".") {
		i := slices.IndexFunc(at.properties, func(p property) bool { return p.name == name })
		if i < 0 {
			return nil, errors.New("is not a field that it reads from the payload: declare it, outside any list or map")
		}
		for j := 0; j < len(paths) && depth > 0; j++ {
			paths[j] = append(paths[j], name)
		}
		if fallback := at.properties[i].fallback; fallback != nil {
			paths = append(paths, slices.Clone(fallback))
		}
		at = at.properties[i].shape
	}
	if at.jsonType == "number" || at.jsonType == "boolean" {
		return nil, fmt.Errorf("is %s, and so has no words", at.expected())
	}
	return paths, nil
}
