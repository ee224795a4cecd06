package source

import (
	"cmp"
	"errors"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/runtime/event"
)

// Mapped is the event that a record stands for.
type Mapped struct {
	event.Event
	// Decoded and Message are the record's ValueDecoded and Message.
	Decoded bool
	Message string
	Place   Place
	// Timed means that the timestamp is the producer's, and not the record's.
	Timed bool
	// IfLive marks one of Debezium's tombstones, which is no event until [Mapped.Ends] says so.
	IfLive bool
	// Deletes marks one of Debezium's deletes, to which a tombstone after it adds nothing.
	Deletes bool
}

// Map returns a record's event, which has yet to be admitted. It returns neither
// an event nor a refusal for a record that the mapping skips.
func (m *Mapping) Map(topic Topic, r *Record) (*Mapped, *Refusal) {
	in := &scope{Record: r, topic: topic}
	if m.format == formatDebezium {
		var refusal *Refusal
		if in.key, refusal = changeKey(r); refusal != nil {
			return nil, refusal
		}
	}
	if passes, refusal := m.passes(in, false); !passes {
		return nil, refusal
	}
	mapped := &Mapped{Place: Place{TopicID: topic.ID, Partition: r.Partition, Offset: r.Offset}}
	mapped.Decoded, mapped.Message = r.ValueDecoded, r.Message
	read := m.readValue
	if m.IsTombstone(r) {
		read = m.readTombstone
	}
	wanted, refusal := read(mapped, in)
	if wanted && refusal == nil {
		refusal = m.complete(mapped, in)
	}
	if refusal != nil {
		refusal.Type = mapped.Type
	}
	if !wanted || refusal != nil {
		return nil, refusal
	}
	return mapped, nil
}

// IsTombstone reports whether a record only says that its key is gone.
func (m *Mapping) IsTombstone(r *Record) bool {
	if r.Value == nil {
		// A CloudEvent with no data has no value either, and is an event all the same.
		return !m.isBinaryCloudEvent(r)
	}
	return m.format == formatDebezium && isWrappedNull(r.Value)
}

func (m *Mapping) readValue(mapped *Mapped, in *scope) (wanted bool, refusal *Refusal) {
	e := &mapped.Event
	if *e, refusal = m.decode(in); refusal != nil {
		return false, refusal
	}
	unwrap := m.templates["payload"]
	if unwrap != nil {
		e.Payload = descend(in.document, unwrap[0].path)
	}
	in.payload, mapped.Deletes = e.Payload, in.deletes && m.templates["tombstone"] == nil
	switch passes, refusal := m.passes(in, true); {
	case !passes:
		return false, refusal
	case unwrap != nil && !isObject(e.Payload):
		return false, refuse("the setting payload reads %s, which is absent or not an object", unwrap[0].text)
	case !isUnset(e.Payload) && !isObject(e.Payload):
		return false, refuse("the payload is not a JSON object")
	case !isUnset(e.Metadata) && !isObject(e.Metadata):
		return false, refuse("the metadata is not a JSON object")
	}
	return true, cmp.Or(m.apply(e, in), m.addText(e, in))
}

// fill replaces a field by its setting's template, if the mapping has one.
func (m *Mapping) fill(field *string, setting string, in *scope) *Refusal {
	if m.templates[setting] == nil {
		return nil
	}
	text, failed, cause := m.templates[setting].expand(in)
	if cause != "" {
		return refuse("the setting %s reads %s, which %s", setting, failed, cause)
	}
	*field = text
	return nil
}

func (m *Mapping) apply(e *event.Event, in *scope) *Refusal {
	var timestamp string
	refusal := cmp.Or(m.fill(&e.Type, "type", in), m.fill(&e.EntityID, "entity", in), m.fill(&e.TenantID, "tenant", in),
		m.fill(&e.ID, "id", in), m.fill(&timestamp, "timestamp", in))
	if refusal != nil {
		return refusal
	}
	if timestamp != "" {
		e.Timestamp, refusal = m.readTime(timestamp)
	}
	return refusal
}

var number = regexp.MustCompile(`^-?[0-9]{1,19}(\.[0-9]{1,18})?([eE][-+]?[0-9]{1,2})?$`)

// readTime never guesses the unit of a number.
func (m *Mapping) readTime(text string) (time.Time, *Refusal) {
	if !number.MatchString(text) {
		t, err := instant.Parse(text)
		if err != nil {
			return t, refuse("the timestamp is neither an RFC 3339 time with a zone nor a number").because(text)
		}
		return t, nil
	}
	if m.unit == 0 {
		return time.Time{}, refuse("the timestamp is a number: set timestamp_unit to s, ms, us or ns").because(text)
	}
	exact, _ := new(big.Rat).SetString(text)
	exact.Mul(exact, big.NewRat(int64(m.unit), 1))
	nanos := new(big.Int).Quo(exact.Num(), exact.Denom())
	if !nanos.IsInt64() {
		return time.Time{}, refuse("the timestamp is outside the years 1678 to 2262: check timestamp_unit").because(text)
	}
	return time.Unix(0, nanos.Int64()).UTC(), nil
}

// complete gives an event its defaults and its metadata.
func (m *Mapping) complete(e *Mapped, in *scope) *Refusal {
	if e.Type == "" {
		return refuse("the record names no event type: add a setting such as type=order.placed or type={header.type}")
	}
	if e.EntityID == "" {
		var cause string
		e.EntityID, cause = (selector{root: "key"}).readKey(in)
		if e.EntityID == "" {
			return refuse("the record names no entity, and its key %s: add a setting such as entity={value.id}", cmp.Or(cause, absent))
		}
	}
	if e.TenantID == "" && len(m.Tenants) == 1 && m.Tenants[0] != anyName {
		e.TenantID = m.Tenants[0]
	}
	e.TenantID = cmp.Or(e.TenantID, event.DefaultTenant)
	if !m.Feeds(e.TenantID) {
		return refuse("the record's tenant is not one that the topic may write to: add it to the setting tenants").because(e.TenantID)
	}
	if e.ID == "" {
		e.ID = e.Place.ID()
	}
	e.Timed = !e.Timestamp.IsZero()
	if !e.Timed {
		e.Timestamp = in.Time
	}
	return m.addMetadata(e, in)
}

func (m *Mapping) addMetadata(e *Mapped, in *scope) *Refusal {
	if len(m.metadata) == 0 {
		e.Metadata = withPlace(e.Metadata, in.topic.Name, e.Place)
		return nil
	}
	metadata := members(e.Metadata)
	for _, setting := range m.metadata {
		name := strings.TrimPrefix(setting, metadataPrefix)
		switch text, failed, cause := m.templates[setting].expand(in); cause {
		case "":
			metadata.put(name, text)
		case absent:
			delete(metadata, name)
		default:
			return refuse("the setting %s reads %s, which %s", setting, failed, cause)
		}
	}
	e.Metadata = withPlace(metadata.encode(), in.topic.Name, e.Place)
	return nil
}

// Resends reports whether an admitted event has the content of an earlier one,
// but for which record it came in.
func Resends(admitted, earlier event.Event, timed bool) bool {
	for _, e := range []*event.Event{&admitted, &earlier} {
		metadata := members(e.Metadata)
		delete(metadata, placeMember)
		e.Metadata = metadata.encode()
	}
	if !timed {
		admitted.Timestamp = time.Time{}
	}
	return admitted.Repeats(&earlier)
}

// Explain turns the store's refusal of an event into a record's. The store's
// words may quote a value, or a member's name, so they are only the detail.
func Explain(err error) *Refusal {
	subject := "the event"
	if refusal, ok := errors.AsType[*event.Error](err); ok {
		if field, _, _ := strings.Cut(refusal.Field, "."); envelopeFields[field] {
			subject = "the event's " + field
		}
	}
	switch {
	case errors.Is(err, event.ErrTooLarge):
		return refuse("%s is past a limit", subject).because(err)
	case errors.Is(err, event.ErrConflict):
		return refuse("%s conflicts with what is stored", subject).because(err)
	case !errors.Is(err, event.ErrInvalid):
		return refuse("%s is not allowed", subject).because(err)
	case subject == "the event's payload":
		return refuse("%s does not fit its type or its schema", subject).because(err)
	default:
		return refuse("%s is not valid", subject).because(err)
	}
}
