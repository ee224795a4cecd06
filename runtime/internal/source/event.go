package source

import (
	"cmp"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/event"
)

// placeMember is the member of an event's metadata that names its record.
const placeMember = "kafka"

// Mapped is the event that a record stands for.
type Mapped struct {
	event.Event
	// Timed means that the timestamp is the producer's, and not the record's.
	Timed bool
}

// Map returns a record's event, which has yet to be admitted. It returns neither
// an event nor a refusal for a tombstone that the mapping skips.
func (m *Mapping) Map(topic Topic, r *Record) (*Mapped, *Refusal) {
	in, mapped := &scope{Record: r, topic: topic}, &Mapped{}
	var refusal *Refusal
	// A CloudEvent with no data has no value either, and is an event all the same.
	if r.Value != nil || m.isBinaryCloudEvent(r) {
		if mapped.Event, refusal = m.decode(in); refusal == nil {
			refusal = m.apply(&mapped.Event, in)
		}
	} else if text, _ := m.templates["tombstone"].constant(); text == skipTombstones {
		return nil, nil
	} else {
		refusal = m.applyToTombstone(&mapped.Event, in)
	}
	if refusal == nil {
		refusal = m.complete(mapped, in)
	}
	if refusal != nil {
		return nil, refusal
	}
	return mapped, nil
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
	if t := m.templates["payload"]; t != nil {
		e.Payload = descend(in.document, t[0].path)
		if !isObject(e.Payload) {
			return refuse("the setting payload reads %s, which is absent or not an object", t[0].text)
		}
	}
	if !isUnset(e.Payload) && !isObject(e.Payload) {
		return refuse("the payload is not a JSON object")
	}
	if timestamp != "" {
		e.Timestamp, refusal = m.readTime(timestamp)
	}
	return refusal
}

// applyToTombstone leaves out the id and the timestamp, which are most often in
// the value that a tombstone lacks.
func (m *Mapping) applyToTombstone(e *event.Event, in *scope) *Refusal {
	if m.templates["tombstone"] == nil {
		return refuse("the record is a tombstone: set tombstone=TYPE to admit it as an event, or tombstone=skip")
	}
	entity := "tombstone_entity"
	if m.templates[entity] == nil {
		entity = "entity"
	}
	return cmp.Or(m.fill(&e.Type, "tombstone", in), m.fill(&e.EntityID, entity, in), m.fill(&e.TenantID, "tenant", in))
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
		e.EntityID, cause = (selector{root: "key"}).readKey(in.Record)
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
		e.ID = "kafka:" + in.topic.ID + ":" + strconv.Itoa(in.Partition) + ":" + strconv.FormatInt(in.Offset, 10)
	}
	e.Timed = !e.Timestamp.IsZero()
	if !e.Timed {
		e.Timestamp = in.Time
	}
	return m.addMetadata(&e.Event, in)
}

func (m *Mapping) addMetadata(e *event.Event, in *scope) *Refusal {
	if !isUnset(e.Metadata) && !isObject(e.Metadata) {
		return refuse("the metadata is not a JSON object")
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
	metadata[placeMember] = in.place()
	e.Metadata = metadata.encode()
	return nil
}

// place says which record an event came from. It runs for each, so it does without fmt.
func (in *scope) place() []byte {
	place := make([]byte, 0, 80+len(in.topic.Name)+len(in.topic.ID))
	place = quote(append(place, `{"topic":`...), in.topic.Name)
	place = quote(append(place, `,"topic_id":`...), in.topic.ID)
	place = strconv.AppendInt(append(place, `,"partition":`...), int64(in.Partition), 10)
	return append(strconv.AppendInt(append(place, `,"offset":`...), in.Offset, 10), '}')
}

// CameAs reports whether a stored event was made from this very record, under
// whatever mapping.
func (e *Mapped) CameAs(stored *event.Event) bool {
	return stored.Stamp.Route == event.RouteSource &&
		samejson.Equal(bind.Member(e.Metadata, placeMember), bind.Member(stored.Metadata, placeMember))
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
