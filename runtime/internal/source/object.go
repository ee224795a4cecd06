package source

import (
	"encoding/json"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/bind"
)

// object is the members of a JSON object, each as valid JSON.
type object map[string]json.RawMessage

// members splits valid JSON. Anything but an object has none.
func members(document []byte) object {
	o := object{}
	if isObject(document) {
		_ = json.Unmarshal(document, &o) // It is valid.
	}
	return o
}

// inOrder yields the members of compact JSON as they were written.
func inOrder(document []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for rest := document; isObject(document) && len(rest) > len("{}"); {
			nameEnd := 1 + bind.ValueBytes(rest[1:])
			end := nameEnd + 1 + bind.ValueBytes(rest[nameEnd+1:])
			if name, _ := scalar(rest[1:nameEnd]); !yield(name, rest[nameEnd+1:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// elements yields the items of a compact array. Anything else has none.
func elements(document []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := document; len(rest) > len("[]") && document[0] == '['; {
			end := 1 + bind.ValueBytes(rest[1:])
			if !yield(rest[1:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// text returns a member that is a string, or "".
func (o object) text(name string) (text string) {
	if value := o[name]; len(value) > 0 && value[0] == '"' {
		text, _ = scalar(value)
	}
	return text
}

func (o object) put(name, text string) { o[name] = quote(nil, text) }

// encode writes the members by name, so that a record always gives the same bytes.
func (o object) encode() []byte {
	names, sizeBytes := make([]string, 0, 8), len("{}")
	for name, value := range o {
		names, sizeBytes = append(names, name), sizeBytes+len(name)+len(`"":,`)+len(value)
	}
	slices.Sort(names)
	out := append(make([]byte, 0, sizeBytes), '{')
	for i, name := range names {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(quote(out, name), ':'), o[name]...)
	}
	return append(out, '}')
}

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // It replaces what is not UTF-8.
	return out
}

// withMember returns a compact object, which may be unset, with one member set. The others keep their order.
func withMember(document []byte, name string, value []byte) []byte {
	return append(append(openMember(document, name, len(value)), value...), '}')
}

// openMember is withMember up to the value, for which it leaves room.
func openMember(document []byte, name string, valueBytes int) []byte {
	out := append(make([]byte, 0, len(document)+len(name)+valueBytes+len(`{"":,}`)), '{')
	for other, kept := range inOrder(document) {
		if other != name {
			out = append(append(append(quote(out, other), ':'), kept...), ',')
		}
	}
	return append(quote(out, name), ':')
}
