// Package captured says how an agent's session is stored as events, and reads those
// events back. Package agent writes them, and recall, delivery and erasure read them.
//
// It may import the log, package scope, and the pure packages that shape text.
package captured

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/scope"
)

const (
	// TypeShaped is a prompt, a tool call or a closing message, as it is remembered.
	TypeShaped = "agent.observation.shaped"
	// TypeMarked is the start, a compaction or the end of a session. It has no recall text.
	TypeMarked = "agent.session.marked"
	// Format is the version of every payload that capture writes.
	Format = 1
	// RawSuffix turns an observation's id into that of its raw tool output.
	RawSuffix = "#raw"
)

// The types of the nodes that capture writes.
const (
	SessionNode = "session"
	FileNode    = "file"
	ConceptNode = "concept"
)

// Session is one session of an agent in one project. An agent that moves to
// another project keeps its session's id, and gets a summary in each.
type Session struct{ Tenant, Project, ID string }

// Entity returns the entity of a session's steps.
func Entity(id string) string { return "session:" + id }

// Key names the session in ids, whatever the length of its names.
func (n Session) Key() string { return Digest(n.Project, n.ID) }

// Node returns the entity of the session's summary.
func (n Session) Node() string { return event.NodeEntity(SessionNode, n.Key()) }

// Holds reports whether an event of the session's entity is in its project.
func (n Session) Holds(e *event.Event) bool {
	return scope.Stated(e, rules.Project) == n.Project
}

// Digest returns a short name for some others.
func Digest(parts ...string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// Metadata is the metadata of every event that capture and delivery write.
type Metadata struct {
	Project     string         `json:"project"`
	SessionID   string         `json:"session_id"`
	Agent       string         `json:"agent,omitempty"`
	Origin      event.Standing `json:"origin,omitempty"`
	Redacted    bool           `json:"redacted,omitempty"`
	Trimmed     bool           `json:"trimmed,omitempty"`
	DerivedFrom []string       `json:"derived_from,omitempty"`
}

// From returns the metadata of an event that is derived from others.
func (m Metadata) From(ids ...string) Metadata {
	m.DerivedFrom = ids
	return m
}

// Event returns an event with this metadata.
func (m Metadata) Event(id, eventType, entityID string, at time.Time, payload any) event.Event {
	return event.Event{ID: id, Type: eventType, EntityID: entityID, Timestamp: at, Payload: plainjson.Of(payload), Metadata: plainjson.Of(m)}
}

// SessionOf returns the session that an event's metadata names.
func SessionOf(tenant string, e *event.Event) Session {
	return Session{tenant, scope.Stated(e, rules.Project), scope.Stated(e, rules.Session)}
}
