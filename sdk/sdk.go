// Package sdk is for writing memrt plugins in Go.
//
// A plugin folds events into its own variables, or into a [Table] on disk, and
// answers queries about them. Its structs are its declaration: the host hands it
// exactly the fields that they name, and an event that does not fit becomes a visible
// dead letter, never a zero value. There is no serialisation code to write, and none
// for questions about the past. docs/plugins.md is the guide.
//
// # Fields
//
// Fields are named by their json tags. A field is required unless it is a
// pointer, an [Optional], or tagged omitempty or omitzero. Only the first two
// accept null. These tags add to a declaration:
//
//	memrt:"text"        the event's recall text, not a payload field
//	memrt:"metadata"    a struct or map read from the event's metadata
//	memrt:"stamp"       a [Stamp], or a struct with some of its fields
//	fallback:"old.path" where to look when the field is absent
//	rare:"reason"       contract tests need not see this field
//	enum:"a,b"          the values that a string may have
//	doc:"sentence"      a description for people and agents
//
// Integers are exact to 64 bits, a time.Time is read from RFC 3339, a []byte
// from base64, and json.RawMessage and any take whatever is there.
//
// The package imports only the standard library and sdk/abi.
package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/memrt/memrt/sdk/abi"
)

// Event is the envelope of the event being folded.
type Event struct {
	ID       string
	Type     string
	EntityID string
	// Offset rises from one event to the next, with gaps.
	Offset uint64
	// Timestamp is when it happened, and RecordedAt when the log took it.
	Timestamp  time.Time
	RecordedAt time.Time
}

// Stamp is what the runtime vouches for in an event, where metadata is only its
// writer's word. A handler reads it with a field tagged memrt:"stamp".
type Stamp struct {
	// Standing is "user", "tool", "agent", "model" or "approved".
	Standing string `json:"standing"`
	// Source is metadata.source, if the writer may claim that source.
	Source string `json:"source,omitempty"`
	// Writer names the token, and is empty for the store's owner.
	Writer string `json:"writer,omitempty"`
	// Route is the way in, such as "mcp", and is empty for a plain append.
	Route string `json:"route,omitempty"`
}

// Plugin collects a plugin's handlers and queries.
type Plugin struct {
	manifest abi.Manifest
	handlers []handler
	queries  map[string]answerer
	seal     func() []byte
	load     func(segment []byte) error
	// err holds the mistakes in the declaration, which describe reports.
	err       error
	tableHost tableHost

	// A plugin with tables gets one record in a call, so apply allocates none of these.
	event   Event
	record  abi.Reader
	applied [12]byte
}

type (
	handler  func(Event, *abi.Reader) error
	answerer func(arguments *abi.Reader, allow Allow, asOf AsOf) (any, error)
)

// New starts a plugin. Its name is how users address it.
func New(name, version string, options ...Option) *Plugin {
	s := apply(options)
	p := &Plugin{
		manifest: abi.Manifest{Name: name, Version: version, Description: s.doc, Roles: s.roles, Reads: []abi.Read{}, Queries: []abi.Query{}},
		queries:  map[string]answerer{},
	}
	if s.halt {
		p.manifest.OnFault = abi.FaultHalt
	}
	p.manifest.PerEntity = s.perEntity
	p.refuse("New", s.only("Doc", "HaltOnFault", "PerEntity", "Role"))
	return p
}

// On folds the events of a type: an exact one, a prefix followed by "*", or
// "*". The most specific declaration gets an event. An event that does not
// fit T is a dead letter, but a wildcard passes over types that never have.
//
// An error rejects the event, and the handler must then have changed nothing
// but tables, whose writes the host drops.
func On[T any](p *Plugin, eventType string, handle func(Event, T) error, options ...Option) {
	s := apply(options)
	c, err := envelopeCodec(reflect.TypeFor[T]())
	if p.refuse(fmt.Sprintf("On(%q)", eventType), errors.Join(err, s.only("Rare", "Text"))) {
		return
	}
	p.manifest.Reads = append(p.manifest.Reads, abi.Read{EventType: eventType, Schema: c.schema, Rare: s.rare, Text: s.text})

	var fields T
	target := reflect.ValueOf(&fields).Elem()
	p.handlers = append(p.handlers, func(e Event, r *abi.Reader) error {
		fields = *new(T)
		if err := c.read(r, target); err != nil {
			return err
		}
		return handle(e, fields)
	})
}

// Query answers a question. A is a struct of arguments, declared like an
// event's fields, and R is returned as JSON. If A has a field of type [Allow],
// the query promises to keep to it, and likewise for an [AsOf].
//
// A query runs on a throw-away view of the plugin's memory: whatever it
// changes is lost.
//
// The result is encoded by encoding/json, which is slow in the sandbox. A large one
// may write itself, by a method AppendJSON([]byte) []byte.
func Query[A, R any](p *Plugin, name string, answer func(A) (R, error), options ...Option) {
	s := apply(options)
	c, filled, err := argumentsCodec(reflect.TypeFor[A]())
	allowField, asOfField := filled[allowType], filled[asOfType]
	examples, exampleErr := marshalExamples[A](s.examples, filled)
	if p.refuse(fmt.Sprintf("Query(%q)", name), errors.Join(err, exampleErr, s.only("Doc", "Example", "Arm", "Scoped", "WholeTenant"))) {
		return
	}
	p.manifest.Queries = append(p.manifest.Queries, abi.Query{
		Name:        name,
		Description: s.doc,
		Arguments:   c.schema,
		Result:      resultSchema(reflect.TypeFor[R](), nil),
		Examples:    examples,
		Allow:       allowField != nil,
		AsOf:        asOfField != nil,
		Arm:         s.arm,
		Scoped:      s.scoped,
		WholeTenant: s.wholeTenant,
	})

	// encoding/json builds its encoders on first use. Built during a query,
	// they would be thrown away with the view and built again for the next.
	_, _ = json.Marshal([]R{})

	p.queries[name] = func(r *abi.Reader, allow Allow, asOf AsOf) (any, error) {
		var arguments A
		target := reflect.ValueOf(&arguments).Elem()
		if err := c.read(r, target); err != nil {
			return nil, err
		}
		if allowField != nil {
			target.FieldByIndex(allowField.index).Set(reflect.ValueOf(allow))
		}
		if asOfField != nil {
			target.FieldByIndex(asOfField.index).Set(reflect.ValueOf(asOf))
		} else if asOf.past {
			return nil, fmt.Errorf("%s takes no sdk.AsOf, so it cannot answer about the past", name)
		}
		return answer(arguments)
	}
}

func marshalExamples[A any](examples []any, filled map[reflect.Type]*field) ([]json.RawMessage, error) {
	var encoded []json.RawMessage
	for _, example := range examples {
		if _, ok := example.(A); !ok {
			return nil, fmt.Errorf("an example is a %T, but the query takes a %s", example, reflect.TypeFor[A]())
		}
		data, err := json.Marshal(example)
		for _, f := range filled {
			if err == nil {
				data, err = withoutMember(data, f.name)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("example: %w", err)
		}
		encoded = append(encoded, data)
	}
	return encoded, nil
}

func withoutMember(object []byte, name string) ([]byte, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, err
	}
	delete(members, name)
	return json.Marshal(members)
}

// refuse records a mistake in a declaration, and reports whether there was one.
func (p *Plugin) refuse(call string, err error) bool {
	if err != nil {
		p.err = errors.Join(p.err, fmt.Errorf("sdk.%s: %w", call, err))
	}
	return err != nil
}

var exported *Plugin

// Export makes p the plugin of this module. Call it from init, because the
// host never runs main.
func Export(p *Plugin) {
	exported = p
	prepareCollector()
}

// Exported returns the plugin given to [Export], for tests.
func Exported() *Plugin { return exported }
