package source

import (
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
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
