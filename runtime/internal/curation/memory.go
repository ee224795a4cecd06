package curation

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// ListedMemory is a memory that still counts.
type ListedMemory struct {
	ID        string         `json:"id"`
	Kind      MemoryKind     `json:"kind" enum:"rule,preference,decision,record,note,fact,session,message,lesson"`
	Text      string         `json:"text"`
	Pinned    bool           `json:"pinned"`
	Timestamp time.Time      `json:"timestamp"`
	Standing  event.Standing `json:"standing"`
	// Project is empty for a memory of none.
	Project string `json:"project,omitempty"`
	// OriginalID is the id that a note from a Markdown export had there.
	OriginalID string `json:"original_id,omitempty"`
	EntityID   string `json:"entity_id"`

	// Key is that of a fact, Name and Revision are those of a record, and Speaker is that of a message.
	Key      string `json:"key,omitempty"`
	Name     string `json:"name,omitempty"`
	Revision int    `json:"revision,omitempty"`
	Speaker  string `json:"speaker,omitempty"`
	// Value is what a correction replaces: a fact's JSON, or the text with no name or speaker before it.
	Value json.RawMessage `json:"value,omitempty"`

	// Stamp is what the runtime vouches for. Source, File and Agent are what its metadata says.
	Stamp  event.Stamp `json:"stamp,omitzero"`
	Source string      `json:"source,omitempty"`
	File   string      `json:"file,omitempty"`
	Agent  string      `json:"agent,omitempty"`

	// Disputed means that the fact has another value too. Like Replaces, it comes only with the details.
	Disputed bool `json:"disputed,omitempty"`
	// Replaces has its latest earlier versions, the newest first.
	Replaces []EarlierVersion `json:"replaces,omitempty"`
}

func (m *ListedMemory) sizeBytes() int {
	size := len(m.Text) + len(m.Value)
	for _, version := range m.Replaces {
		size += len(version.Value)
	}
	return size
}

// memoryOf describes an event with its recall text, as far as the event alone can.
func memoryOf(e *event.Event, kind MemoryKind, text string) ListedMemory {
	attributed := captured.Attributed(*e)
	m := ListedMemory{
		ID: e.ID, Kind: kind, Text: text, Timestamp: e.Timestamp, Standing: attributed.Standing(), EntityID: e.EntityID,
		OriginalID: bind.StringMember(e.Metadata, "original_id"), Value: valueOf(e, kind, text),
		Stamp: attributed.Stamp, Source: bind.StringMember(e.Metadata, "source"), File: bind.StringMember(e.Metadata, "file"),
		Agent: scope.Stated(e, rules.Agent),
	}
	switch key, _ := log.ClaimedKey(e); kind {
	case KindFact:
		m.Key = redact.Text(key)
	case KindRecord:
		m.Name = key
		_ = json.Unmarshal(bind.Member(e.Payload, "revision"), &m.Revision) // Every approval has one.
	default:
		m.Speaker = speakerOf(e)
	}
	return m
}

func speakerOf(e *event.Event) string {
	if e.Type != event.TypeMessageRecorded {
		return ""
	}
	return redact.Text(bind.StringMember(e.Payload, "speaker"))
}

// valueOf takes secrets out of a fact's value, as they are out of its text.
func valueOf(e *event.Event, kind MemoryKind, text string) json.RawMessage {
	key, isClaim := log.ClaimedKey(e)
	if isClaim && (kind == KindFact || kind == KindRecord) {
		// A value is judged by its key too, as under "password".
		member, _, _ := redact.JSON(plainjson.Of(map[string]json.RawMessage{key: bind.Member(e.Payload, "value")}), nil) // The log holds only JSON.
		var cleaned map[string]json.RawMessage
		_ = json.Unmarshal(member, &cleaned)
		for _, value := range cleaned {
			return value
		}
	}
	if speaker := speakerOf(e); speaker != "" {
		text = strings.TrimPrefix(text, speaker+": ")
	}
	return plainjson.Of(text)
}

func (l *listing) describe(ctx context.Context, e *event.Event, kind MemoryKind) (m ListedMemory, _ error) {
	text, err := l.Reads.TextOrPayload(ctx, l.allowed.Point.Tenant, e)
	if err != nil {
		return m, err
	}
	m = memoryOf(e, kind, text)
	m.Text, m.Pinned = WithSubject(e, text), l.pinned.Contains(e.Offset)
	if m.Project, err = l.view.Of(ctx, e, rules.Project); err != nil || !l.request.Details {
		return m, err
	}
	if m.Replaces, err = l.replaced(ctx, e, kind); err != nil || kind != KindFact {
		return m, err
	}
	m.Disputed, err = l.isDisputed(ctx, &m)
	return m, err
}
