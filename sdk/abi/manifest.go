package abi

import (
	"encoding/json"
	"slices"
	"strings"
)

// Manifest is what a plugin declares about itself.
type Manifest struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
	// OnFault is FaultSkip, which is the default, or FaultHalt.
	OnFault string  `json:"on_fault,omitempty"`
	Roles   []Role  `json:"roles,omitempty"`
	Reads   []Read  `json:"reads"`
	Queries []Query `json:"queries"`
	// Tables, if there are any, hold all of the plugin's state. Calls name one by its index.
	Tables []Table `json:"tables,omitempty"`
	// PerEntity gives each row to the entity whose event wrote it.
	PerEntity bool `json:"per_entity,omitempty"`
	// Segments promises that the plugin can seal what it has folded, and load that again.
	Segments bool `json:"segments,omitempty"`
}

// What a projection does at a dead letter.
const (
	FaultSkip = "skip"
	FaultHalt = "halt"
)

// Read declares what a plugin reads from the events of one type.
type Read struct {
	// EventType is a pattern: see [Match].
	EventType string `json:"event_type"`
	// Schema describes an object whose properties are among PartPayload,
	// PartMetadata, PartStamp and PartText.
	Schema *Schema `json:"schema"`
	// Rare is the reason why contract tests may find no event of this type.
	Rare string `json:"rare,omitempty"`
	// Text gives events of this type their recall text: the strings in these
	// declared fields of the payload, named by dotted paths.
	Text []string `json:"text,omitempty"`
}

// The parts of an event that a [Read] can declare.
const (
	PartMetadata = "metadata"
	PartPayload  = "payload"
	PartStamp    = "stamp"
	PartText     = "text"
)

// Query declares one question that a plugin answers.
type Query struct {
	Name        string  `json:"name"`
	Description string  `json:"description,omitempty"`
	Arguments   *Schema `json:"arguments"`
	Result      *Schema `json:"result"`
	// Examples are arguments that contract tests ask with.
	Examples []json.RawMessage `json:"examples,omitempty"`
	// Allow promises that the query keeps to the allow bitmap.
	Allow bool `json:"allow,omitempty"`
	// Arm offers the query to recall. It takes {query, limit}, honours the
	// allow bitmap, and answers {hits: [{offset, score}]}.
	Arm bool `json:"arm,omitempty"`
	// Scoped promises that the query tells only of the projects in its argument
	// "projects", which the host sets for a caller that is bound to some.
	Scoped bool `json:"scoped,omitempty"`
	// WholeTenant admits that the query takes the allow bitmap and still tells of
	// what is outside it, so a caller that is bound to projects may not ask it.
	WholeTenant bool `json:"whole_tenant,omitempty"`
	// AsOf promises that the query answers about the past from the present state, given [TagAsOf].
	AsOf bool `json:"as_of,omitempty"`
}

// Query returns the query of that name, or nil.
func (m *Manifest) Query(name string) *Query {
	i := slices.IndexFunc(m.Queries, func(q Query) bool { return q.Name == name })
	if i < 0 {
		return nil
	}
	return &m.Queries[i]
}

// Schema is the part of JSON Schema that the host can bind. One with no Type
// accepts anything, as raw JSON.
type Schema struct {
	Type        Types  `json:"type,omitempty"`
	Description string `json:"description,omitempty"`

	// A string is a time if Format is "date-time", and bytes if
	// ContentEncoding is "base64".
	Format          string   `json:"format,omitempty"`
	ContentEncoding string   `json:"contentEncoding,omitempty"`
	Enum            []string `json:"enum,omitempty"`

	Minimum json.Number `json:"minimum,omitempty"`
	Maximum json.Number `json:"maximum,omitempty"`

	Items    *Schema `json:"items,omitempty"`
	MinItems *int    `json:"minItems,omitempty"`
	MaxItems *int    `json:"maxItems,omitempty"`

	// An object is a map if it has AdditionalProperties.
	Properties           map[string]*Schema `json:"properties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	AdditionalProperties *Schema            `json:"additionalProperties,omitempty"`

	// Fallback is a dotted path from the root of the payload or metadata, which
	// is read when this property is absent.
	Fallback string `json:"x-memrt-fallback,omitempty"`
	// Rare is the reason why contract tests may never see this property.
	Rare string `json:"x-memrt-rare,omitempty"`
}

// Types is the "type" keyword: one JSON type, and perhaps "null" beside it.
type Types []string

// Base returns the type other than "null", or "" if there is none.
func (t Types) Base() string {
	for _, name := range t {
		if name != "null" {
			return name
		}
	}
	return ""
}

// Nullable reports whether null is among the types.
func (t Types) Nullable() bool { return slices.Contains(t, "null") }

// MarshalJSON writes a single type as a string.
func (t Types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// UnmarshalJSON reads a string or a list of strings.
func (t *Types) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*t = Types{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// ReservedPrefix begins the type of every event that the runtime writes itself.
const ReservedPrefix = "memrt."

// Match reports whether an event type fits a pattern: an exact type, a prefix
// followed by "*", or "*" alone. A wildcard covers the runtime's own events
// only if it spells out [ReservedPrefix].
func Match(pattern, eventType string) bool {
	prefix, wildcard := strings.CutSuffix(pattern, "*")
	if !wildcard {
		return pattern == eventType
	}
	if strings.HasPrefix(eventType, ReservedPrefix) && !strings.HasPrefix(prefix, ReservedPrefix) {
		return false
	}
	return strings.HasPrefix(eventType, prefix)
}
