package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// bundle is a document that holds schemas as resources of their own, and says which places in them a payload fits.
type bundle struct {
	Resources map[string]any `json:"$defs"`
	Type      string         `json:"type,omitempty"`
	Cases     []allOfRefs    `json:"anyOf"`
}

type allOfRefs struct {
	All []ref `json:"allOf"`
}

type ref struct {
	Target string `json:"$ref"`
}

// Bundle makes one schema of a document and those that it refers to, by the names that its $refs use.
func Bundle(document []byte, references map[string]string) (*Schema, error) {
	b := bundle{Resources: map[string]any{}, Cases: []allOfRefs{{[]ref{{"#/$defs/record"}}}}}
	base, err := b.add("record", "memrt:///record", document)
	if err != nil {
		return nil, err
	}
	for i, name := range slices.Sorted(maps.Keys(references)) {
		address, err := base.Parse(name)
		if err != nil {
			return nil, fmt.Errorf("the name of the reference %q is not a URL: %w", name, err)
		}
		key := fmt.Sprint("reference", i)
		own, err := b.add(key, address.String(), []byte(references[name]))
		if err != nil {
			return nil, fmt.Errorf("the reference %q: %w", name, err)
		}
		if own.String() != address.String() {
			b.Resources[key+"-name"] = map[string]string{"$id": address.String(), "$ref": own.String()}
		}
	}
	return b.schema()
}

// add returns a resource's address, which is its own $id if it has one.
func (b *bundle) add(key, address string, document []byte) (*url.URL, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(document, &members); err != nil || members == nil {
		return nil, errors.New("the schema is not a JSON object")
	}
	var id string
	_ = json.Unmarshal(members["$id"], &id) // It may have none.
	given, err := url.Parse(address)
	if err == nil {
		given, err = given.Parse(strings.TrimSuffix(id, "#"))
	}
	if err != nil {
		return nil, fmt.Errorf("the schema's $id is not a URL: %w", err)
	}
	members["$id"], _ = json.Marshal(given.String())
	// In the older drafts a $ref hides what is beside it, the $id too.
	if target := members["$ref"]; target != nil && members["allOf"] == nil {
		members["allOf"] = fmt.Appendf(nil, `[{"$ref":%s}]`, target)
		delete(members, "$ref")
	}
	if members["$schema"] == nil {
		members["$schema"] = json.RawMessage(`"http://json-schema.org/draft-07/schema#"`) // As a registry assumes.
	}
	b.Resources[key] = members
	return given, nil
}

func (b *bundle) schema() (*Schema, error) {
	source, err := json.Marshal(b)
	if err != nil {
		return nil, err
	}
	s := New(source)
	return s, s.Err()
}

// Within returns the schema of the object at a path, in what a [Bundle] describes.
func (s *Schema) Within(path ...string) (*Schema, error) {
	place, err := s.Root()
	if err != nil {
		return nil, err
	}
	for _, name := range path {
		place = place.Member(name).Place
	}
	var whole struct {
		Resources map[string]json.RawMessage `json:"$defs"`
	}
	if err := json.Unmarshal(s.Source, &whole); err != nil {
		return nil, err
	}
	b := bundle{Resources: map[string]any{}, Type: "object"}
	for key, resource := range whole.Resources {
		b.Resources[key] = resource
	}
	for _, c := range place.cases {
		var refs []ref
		for _, part := range c {
			// A part that only leads to others is left out, or its cases would multiply again.
			if part.Types != nil || len(part.Properties)+len(part.Required) > 0 || part.AdditionalProperties != nil {
				_, pointer, _ := strings.Cut(part.Location, "#")
				refs = append(refs, ref{"#" + pointer})
			}
		}
		if len(refs) > 0 && slices.Contains(caseTypes(c), "object") {
			b.Cases = append(b.Cases, allOfRefs{refs})
		}
	}
	if len(b.Cases) == 0 {
		return nil, fmt.Errorf("%s is not an object, so it cannot be a payload", strings.Join(append([]string{"value"}, path...), "."))
	}
	return b.schema()
}
