// Package bind is the host's side of a plugin's declaration. It checks JSON
// against what a manifest declares and writes it in the wire format, so that a
// mismatch is named here and never reaches the plugin.
//
// The runtime and the SDK's native test harness both bind with it. It travels
// with the SDK into a plugin's module, so it imports only the standard library
// and sdk/abi.
package bind

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/memrt/memrt/sdk/abi"
)

// Binder holds a checked manifest. It is safe for concurrent use.
type Binder struct {
	Manifest *abi.Manifest
	// Reads are in the manifest's order.
	Reads []*Read
	// Texts are those that the plugin gives.
	Texts Texts

	declared  map[string]*Read // by pattern
	wildcards []*Read          // the longest first
	arguments map[string]*shape
	rows      []*shape // by table
}

// Read is one compiled declaration.
type Read struct {
	abi.Read
	// Index is the declaration's place in the manifest.
	Index int
	// Wildcard declarations pass over the types that do not fit them.
	Wildcard bool
	// NeedsText says whether Event.Text must be set for Bind.
	NeedsText bool
	// Fields lists every declared property, parents first.
	Fields []Field

	shape   *shape
	watches bool
}

// Event is a stored event. Its JSON is valid and compact.
type Event struct {
	ID, Type, EntityID    string
	Offset                uint64
	Timestamp, RecordedAt time.Time
	Payload, Metadata     []byte
	Stamp                 Stamp
	// Text is the recall text, or empty if the event has none.
	Text string
}

// Record is one bound event. Binding into it again reuses its memory.
type Record struct {
	encoder
}

// Bytes returns the record behind its length, as an events section holds it.
func (r *Record) Bytes() []byte { return r.out }

// Present returns the indexes in Read.Fields of the fields that the event has,
// other than as null. One inside a list or a map may repeat.
func (r *Record) Present() []int { return r.present }

// Patterns returns the event types that the plugin declares.
func (b *Binder) Patterns() []string {
	patterns := make([]string, len(b.Reads))
	for i, r := range b.Reads {
		patterns[i] = r.EventType
	}
	return patterns
}

// Match returns the most specific declaration of an event type, or nil.
func (b *Binder) Match(eventType string) *Read {
	if r, ok := b.declared[eventType]; ok && !r.Wildcard {
		return r
	}
	for _, r := range b.wildcards {
		if abi.Match(r.EventType, eventType) {
			return r
		}
	}
	return nil
}

// Bind writes the event's declared fields into record.
func (r *Read) Bind(record *Record, e *Event) *Mismatch {
	enc := &record.encoder
	enc.present = enc.present[:0]
	out := binary.LittleEndian.AppendUint32(enc.out[:0], 0)
	out = binary.LittleEndian.AppendUint32(out, uint32(r.Index))
	out = binary.LittleEndian.AppendUint64(out, e.Offset)
	out = abi.AppendTime(abi.AppendTime(out, e.Timestamp), e.RecordedAt)
	enc.out = abi.AppendBytes(abi.AppendBytes(abi.AppendBytes(out, e.ID), e.Type), e.EntityID)

	enc.counted(abi.Object, len(r.shape.properties))
	for i := range r.shape.properties {
		if m := enc.part(&r.shape.properties[i], e); m != nil {
			return m
		}
	}
	binary.LittleEndian.PutUint32(enc.out, uint32(len(enc.out)-4))
	return nil
}

func (e *encoder) part(p *property, event *Event) *Mismatch {
	switch p.name {
	case abi.PartText:
		e.root = nil
		if event.Text == "" {
			return e.property(p, nil)
		}
		e.present = append(e.present, p.field)
		e.out = abi.AppendBytes(append(e.out, byte(abi.String)), event.Text)
		return nil
	case abi.PartMetadata:
		e.root = event.Metadata
	case abi.PartStamp:
		e.root = event.Stamp.object()
	default:
		e.root = event.Payload
	}
	if len(e.root) == 0 {
		e.root = emptyObject
	}
	return e.property(p, e.root)
}

// QueryRequest checks a query's JSON arguments, and returns the request that
// asks it. Empty arguments are an empty object, and allow may be nil.
func (b *Binder) QueryRequest(query string, arguments, allow []byte) ([]byte, error) {
	s, ok := b.arguments[query]
	if !ok {
		return nil, fmt.Errorf("%s has no query %q: its queries are %s", b.Manifest.Name, query, b.queryNames())
	}
	if !utf8.Valid(arguments) {
		return nil, fmt.Errorf("the arguments of %s %s are not UTF-8", b.Manifest.Name, query)
	}
	var compact bytes.Buffer
	if trimmed := bytes.TrimSpace(arguments); len(trimmed) == 0 || string(trimmed) == "null" {
		compact.Write(emptyObject)
	} else if err := json.Compact(&compact, arguments); err != nil {
		return nil, fmt.Errorf("the arguments of %s %s are not JSON: %w", b.Manifest.Name, query, err)
	}
	e := encoder{root: compact.Bytes()}
	if m := e.value(s, e.root); m != nil {
		return nil, fmt.Errorf("%s %s: the argument %w", b.Manifest.Name, query, m)
	}
	request := abi.AppendSection(make([]byte, 0, len(query)+len(e.out)+len(allow)+24), abi.TagQuery, []byte(query))
	request = abi.AppendSection(request, abi.TagArguments, e.out)
	if allow != nil {
		request = abi.AppendSection(request, abi.TagAllow, allow)
	}
	return request, nil
}

func (b *Binder) queryNames() string {
	var names []string
	for _, q := range b.Manifest.Queries {
		names = append(names, q.Name)
	}
	slices.Sort(names)
	return cmp.Or(strings.Join(names, ", "), "none")
}

// Checker holds JSON to a schema.
type Checker struct {
	shape *shape
}

// NewChecker compiles a schema.
func NewChecker(schema *abi.Schema) (*Checker, error) {
	s, err := new(compiler).compile(schema, "", -1, 0)
	return &Checker{s}, err
}

// Check returns where valid, compact JSON breaks the schema, or nil.
func (c *Checker) Check(value []byte) *Mismatch {
	e := checkEncoders.Get().(*encoder)
	defer checkEncoders.Put(e)
	e.root, e.out, e.present = value, e.out[:0], e.present[:0]
	return e.value(c.shape, value)
}

// checkEncoders spare each check its allocations.
var checkEncoders = sync.Pool{New: func() any { return new(encoder) }}
