// Package jsontree reads, walks and rewrites JSON of any shape, with every
// digit of its numbers and the order of its members kept.
//
// It imports only runtime/event from memrt.
package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/event"
)

// Decode returns valid JSON as maps, slices and scalars, with numbers as
// json.Number. Anything else is nil.
func Decode(data []byte) any {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

// Encode is the reverse of Decode. It sorts members, so equal values give equal bytes.
func Encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return nil
	}
	return bytes.TrimSpace(out.Bytes())
}

// Token is a value, the start of one, or a member's name.
type Token struct {
	// Path is the dotted path of the value, or of the object that has the name.
	Path string
	// Type is a JSON type such as "string", or TypeName.
	Type string
	// Text is that of a string, a number or a name.
	Text string
}

// TypeName is the Type of a member's name.
const TypeName = "name"

// Walk visits the tokens of valid JSON in order. Paths begin with root, and
// have "[]" for the items of a list and "*" for names that are data.
func Walk(root string, data []byte, visit func(Token)) {
	_ = traverse(root, data, func(t Token, _ jsontext.Token) error { // Stored JSON has been checked.
		if t.Type != "" {
			visit(t)
		}
		return nil
	})
}

// Rewrite returns JSON with the text of each string, number and name replaced.
func Rewrite(root string, data []byte, replace func(Token) string) ([]byte, error) {
	var out bytes.Buffer
	encoder := jsontext.NewEncoder(&out)
	err := traverse(root, data, func(t Token, raw jsontext.Token) error {
		switch t.Type {
		case "string", TypeName:
			return encoder.WriteToken(jsontext.String(replace(t)))
		case "number":
			return encoder.WriteValue(jsontext.Value(replace(t)))
		default:
			return encoder.WriteToken(raw)
		}
	})
	return bytes.TrimSpace(out.Bytes()), err
}

var typeNames = map[jsontext.Kind]string{
	'n': "null", 't': "boolean", 'f': "boolean", '"': "string", '0': "number", '{': "object", '[': "array",
}

// traverse also visits the ends of objects and lists, which have no Type.
func traverse(root string, data []byte, visit func(Token, jsontext.Token) error) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	var open []string // The paths of the objects and lists that have not ended.
	for path := root; ; {
		within, read := decoder.StackIndex(decoder.StackDepth())
		raw, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if within == '[' {
			path = open[len(open)-1] + "[]"
		}
		t := Token{Path: path, Type: typeNames[raw.Kind()], Text: raw.String()}
		switch {
		case t.Type == "":
			open = open[:len(open)-1]
		case within == '{' && read%2 == 0:
			t.Path, t.Type = open[len(open)-1], TypeName
			path = t.Path + "." + step(t.Text)
		case t.Type == "object" || t.Type == "array":
			open = append(open, path)
		}
		if err := visit(t, raw); err != nil {
			return err
		}
	}
}

var (
	fieldName = regexp.MustCompile(`^[\pL_$@][\pL\pM\d_.:$-]{0,63}$`)
	// serial fits ids, and spares names such as sha256 and line_2.
	serial = regexp.MustCompile(`\d{4}|[.:-]\d+$|_\d\d+$|\d\D+\d+\D+\d|^[a-z\d]{24,}$|^[a-f\d]{8,}$`)
)

// IsData reports whether a member's name looks like the key of a map, such as
// an id, an address or a date, rather than the name of a field.
func IsData(name string) bool { return !fieldName.MatchString(name) || serial.MatchString(name) }

func step(name string) string {
	if IsData(name) {
		return "*"
	}
	return name
}

// WalkEvent visits the tokens of an event's payload and metadata.
func WalkEvent(e *event.Event, visit func(Token)) {
	Walk("payload", e.Payload, visit)
	Walk("metadata", e.Metadata, visit)
}

// RewriteEvent replaces the text in an event's id, entity id, payload and metadata.
func RewriteEvent(e *event.Event, replace func(Token) string) (err error) {
	e.ID = replace(Token{"id", "string", e.ID})
	e.EntityID = replace(Token{"entity_id", "string", e.EntityID})
	if e.Payload, err = Rewrite("payload", e.Payload, replace); err == nil {
		e.Metadata, err = Rewrite("metadata", e.Metadata, replace)
	}
	if err != nil {
		return fmt.Errorf("rewrite an event of type %s: %w", e.Type, err)
	}
	return nil
}
