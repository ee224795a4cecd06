package graph

import (
	"cmp"
	"context"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
)

// RememberRequest writes a note as a node of the graph.
type RememberRequest struct {
	Tenant string `json:"-"`
	Text   string `json:"text"`
	Domain string `json:"domain,omitempty"`
	// Project and Agent are the note's scope for recall.
	Project string `json:"project,omitempty"`
	Agent   string `json:"agent,omitempty"`
	// Origin is "user" for a note that a person typed. Any other is an agent's report.
	Origin event.Standing `json:"origin,omitempty" enum:"user,agent"`
	// ID names the event and the node. With it, a retry stores nothing twice.
	ID string `json:"id,omitempty"`
}

// Remembered names a stored note.
type Remembered struct {
	ID       string `json:"id"`
	EntityID string `json:"entity_id"`
	Offset   uint64 `json:"offset"`
}

// NoteType is the node type of a note.
const NoteType = "note"

// note is the payload of a node that Remember writes. Its text comes first, so
// that it leads the node's recall text.
type note struct {
	ID         string `json:"id"`
	NodeType   string `json:"node_type"`
	Properties struct {
		Text   string `json:"text"`
		Domain string `json:"domain,omitempty"`
	} `json:"properties"`
}

type noteScope struct {
	Project string         `json:"project,omitempty"`
	Agent   string         `json:"agent,omitempty"`
	Origin  event.Standing `json:"origin,omitempty"`
}

func (note) EventType() string { return event.TypeNodeCreated }

// Remember stores a note as a node, where recall, the graph and the domain
// index all find it.
func (s *Service) Remember(ctx context.Context, request RememberRequest) (Remembered, error) {
	if strings.TrimSpace(request.Text) == "" {
		return Remembered{}, fault.Invalid("there is nothing to remember: the text is empty")
	}
	if fault.CheckText(request.Text, request.Domain, request.Project, request.Agent) != nil {
		return Remembered{}, fault.Invalid("the note is not valid UTF-8")
	}
	if request.Origin != "" && request.Origin != event.StandingUser && request.Origin != event.StandingAgent {
		return Remembered{}, fault.Invalid("origin is %.80q: it is user or agent", request.Origin)
	}
	n := note{ID: cmp.Or(request.ID, event.NewID()), NodeType: NoteType}
	n.Properties.Text, n.Properties.Domain = request.Text, request.Domain
	e, err := ingest.NewEvent(n.ID, event.NodeEntity(NoteType, n.ID), n, noteScope{access.ProjectOf(ctx, request.Project), request.Agent, request.Origin})
	if err != nil {
		return Remembered{}, err
	}
	if err := ingest.Redact(&e); err != nil {
		return Remembered{}, err
	}
	appended, err := s.Ingest.Append(ctx, request.Tenant, e)
	if err != nil {
		return Remembered{}, err
	}
	return Remembered{ID: e.ID, EntityID: e.EntityID, Offset: appended.LastOffset}, nil
}
