package memories

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/chat"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/users"
)

// UserMemory is one thing that is remembered of a user: a message, a fact or a note.
type UserMemory struct {
	ID string `json:"id"`
	// Text is the content as it was given, less any secrets.
	Text string `json:"text"`
	// Role is user, assistant or tool. It is absent for a fact or a note.
	Role      string `json:"role,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	// Metadata is what was added with it.
	Metadata   MemoryMetadata `json:"metadata,omitempty"`
	EventType  string         `json:"event_type"`
	Timestamp  time.Time      `json:"timestamp"`
	RecordedAt time.Time      `json:"recorded_at"`
	Standing   event.Standing `json:"standing"`
	// State is current, unless it has been replaced or withdrawn, or is a fact in dispute.
	State fate.State `json:"state" enum:"current,disputed,overruled,superseded,retracted,deleted"`
	// DerivedFrom has the ids of the memories that it was made from.
	DerivedFrom []string `json:"derived_from,omitempty"`
	// Redacted means that a secret was taken out of it.
	Redacted bool `json:"redacted,omitempty"`
}

// MemoryMetadata is an application's own notes on a memory, which a search can filter by.
type MemoryMetadata map[string]json.RawMessage

const markFormat = 1

// mark is what this package notes on an event, under [users.MarkKey].
type mark struct {
	Format int `json:"format"`
	// Role is that of the message that a correction replaces.
	Role string `json:"role,omitempty"`
	// Salt is the same for all of a session, and Turn is a message's place in it.
	Salt string `json:"salt,omitempty"`
	Turn int    `json:"turn,omitempty"`
}

// markOf returns the zero mark for an event that came by another route.
func markOf(e *event.Event) (m mark) {
	if json.Unmarshal(bind.Member(e.Metadata, users.MarkKey), &m) != nil || m.Format != markFormat {
		return mark{}
	}
	return m
}

// said returns the role and the content of a turn of a conversation, or no role for any other event.
func said(e *event.Event) (role, content string) {
	switch e.Type {
	case event.TypeMessageRecorded:
		return bind.StringMember(e.Payload, "speaker"), bind.StringMember(e.Payload, "text")
	case event.TypeToolObserved:
		input, output := string(bind.Member(e.Payload, "input")), string(bind.Member(e.Payload, "output"))
		if output == "null" {
			return chat.Assistant, bind.StringMember(e.Payload, "tool") + "(" + input + ")"
		}
		return chat.Tool, cmp.Or(bind.StringMember(e.Payload, "output"), output)
	case event.TypeMemoryCorrected:
		return markOf(e).Role, bind.StringMember(e.Payload, "value")
	}
	return "", ""
}

// describe takes a memory to be current.
func (s *Service) describe(ctx context.Context, space string, e *event.Event) (m UserMemory, err error) {
	m = UserMemory{
		ID: e.ID, SessionID: scope.Stated(e, rules.Session), Metadata: users.Metadata(e), EventType: e.Type, Timestamp: e.Timestamp, RecordedAt: e.RecordedAt,
		Standing: e.Standing(), State: fate.StateCurrent, Redacted: string(bind.Member(e.Metadata, "redacted")) == "true",
	}
	_ = json.Unmarshal(bind.Member(e.Metadata, event.DerivedFrom), &m.DerivedFrom) // Most have none.
	m.Role, m.Text = said(e)
	// What came by another route may not have been sanitised, and its recall text is.
	if m.Role == "" || markOf(e).Format == 0 {
		m.Text, err = s.Reads.Text(ctx, space, e)
		m.Text = strings.TrimPrefix(m.Text, m.Role+": ")
	}
	return m, err
}
