package runtime

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	// typeShaped is a prompt, a tool call or a closing message, as it is remembered.
	typeShaped = "agent.observation.shaped"
	// typeMarked is the start, a compaction or the end of a session. It has no recall text.
	typeMarked    = "agent.session.marked"
	captureFormat = 1
	// rawSuffix turns an observation's id into that of its raw tool output.
	rawSuffix = "#raw"

	sessionNode = "session"
	fileNode    = "file"
	conceptNode = "concept"
)

// session is one session of an agent in one project. An agent that moves to
// another project keeps its session's id, and gets a summary in each.
type session struct{ tenant, project, id string }

func sessionEntity(id string) string { return "session:" + id }

// key names the session in ids, whatever the length of its names.
func (n session) key() string { return digest(n.project, n.id) }

func (n session) node() string { return event.NodeEntity(sessionNode, n.key()) }

func (n session) holds(e *event.Event) bool {
	return scope.Stated(e, rules.Project) == n.project
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// captureMetadata is the metadata of every event that capture and delivery write.
type captureMetadata struct {
	Project     string         `json:"project"`
	SessionID   string         `json:"session_id"`
	Agent       string         `json:"agent,omitempty"`
	Origin      event.Standing `json:"origin,omitempty"`
	Redacted    bool           `json:"redacted,omitempty"`
	Trimmed     bool           `json:"trimmed,omitempty"`
	DerivedFrom []string       `json:"derived_from,omitempty"`
}

func (m captureMetadata) derivedFrom(ids ...string) captureMetadata {
	m.DerivedFrom = ids
	return m
}

func (m captureMetadata) event(id, eventType, entityID string, at time.Time, payload any) event.Event {
	return event.Event{ID: id, Type: eventType, EntityID: entityID, Timestamp: at, Payload: plainJSON(payload), Metadata: plainJSON(m)}
}

// plainJSON encodes a value of this package's own, in which any raw JSON has been sanitised.
func plainJSON(value any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Such a value always encodes.
	return bytes.TrimSpace(data.Bytes())
}

type shapedPayload struct {
	Format int    `json:"format"`
	Tool   string `json:"tool,omitempty"`
	// Author is set on what came as a prompt. See [misattributed] for one that lacks it.
	Author capture.Author `json:"author,omitempty"`
	shape.Shape
}

type markedPayload struct {
	Format int          `json:"format"`
	Kind   capture.Kind `json:"kind"`
	Cause  string       `json:"cause,omitempty"`
}

// observationEvents returns the events that a sanitised observation becomes, less
// those of the graph. The last has the observation's id.
func observationEvents(o *capture.Observation) []event.Event {
	m := captureMetadata{Project: o.Project, SessionID: o.Session, Agent: o.Agent, Origin: event.StandingAgent, Redacted: o.Redacted, Trimmed: o.Trimmed}
	entity := sessionEntity(o.Session)
	switch o.Kind {
	case capture.ToolCall:
		m.Origin = event.StandingTool
		raw := event.ToolObserved{Tool: o.Tool, Input: o.Input, Output: o.Output, Failed: o.Failed}
		if o.Text != "" && o.Output == nil {
			raw.Output = o.Text
		} else if o.Text != "" {
			raw.Output = map[string]any{"error": o.Text, "output": o.Output}
		}
		shaped := shapedPayload{Format: captureFormat, Tool: o.Tool, Shape: shape.Of(o)}
		raw.Failed = shaped.Failed
		// Each names the other, so that forgetting either forgets the call.
		return []event.Event{
			m.derivedFrom(o.ID).event(o.ID+rawSuffix, event.TypeToolObserved, "output:"+o.ID, o.Time, raw),
			m.derivedFrom(o.ID+rawSuffix).event(o.ID, typeShaped, entity, o.Time, shaped),
		}
	case capture.Prompt:
		return promptEvents(o, m)
	case capture.ClosingMessage:
		return []event.Event{m.event(o.ID, typeShaped, entity, o.Time, shapedPayload{Format: captureFormat, Shape: shape.Of(o)})}
	default:
		return []event.Event{m.event(o.ID, typeMarked, entity, o.Time, markedPayload{captureFormat, o.Kind, o.Text})}
	}
}

// stepOf reads a shaped event. It reports false for any other.
func stepOf(e *event.Event) (shape.Step, bool) {
	var payload shapedPayload
	ok := e.Type == typeShaped && json.Unmarshal(e.Payload, &payload) == nil && payload.Format == captureFormat
	if parts, mixed := misattributed(e); mixed && parts.Request != "" {
		payload.Shape = shape.Of(&capture.Observation{Kind: capture.Prompt, Text: parts.Request})
	} else if mixed {
		payload.Type = shape.TypeRelayed
	}
	return shape.Step{ID: e.ID, Shape: payload.Shape}, ok
}

// shapedID returns the id of what was shaped from raw tool output, or "" for any other event.
func shapedID(e *event.Event) string {
	if id, ok := strings.CutSuffix(e.ID, rawSuffix); ok && e.Type == event.TypeToolObserved && e.Stamp.Route == event.RouteHook {
		return id
	}
	return ""
}

// observe adds an observation, and the files that it read or edited.
func (b *captureBatch) observe(ctx context.Context, o *capture.Observation) error {
	if o.Kind == capture.Prompt && o.Author == "" {
		if scheduled, err := b.wasScheduled(ctx, o); err != nil {
			return err
		} else if scheduled {
			o.Author = capture.ByAgent
		}
	}
	events := observationEvents(o)
	b.add(events...)
	step, _ := stepOf(&events[len(events)-1])
	relation := map[string]string{shape.TypeRead: "read", shape.TypeEdit: "edited"}[step.Type]
	if relation == "" || step.Failed {
		return nil
	}
	m := captureMetadata{Project: o.Project, SessionID: o.Session, Agent: o.Agent, DerivedFrom: []string{o.ID}}
	for _, file := range step.Files {
		if err := b.link(ctx, m, o.Time, relation, fileNode, file, shape.Domain(file)); err != nil {
			return err
		}
	}
	return nil
}

// link ties a session to a file or a concept of its project, once. Every session
// writes the node for itself, so that forgetting one takes nothing from another.
func (b *captureBatch) link(ctx context.Context, m captureMetadata, at time.Time, relation, nodeType, name, domain string) error {
	from, id := session{b.tenant, m.Project, m.SessionID}, digest(m.Project)+"/"+name
	node, edge := event.NodeEntity(nodeType, id), digest(from.key(), relation, nodeType, name)
	for _, e := range []event.Event{
		m.event("node:"+digest(from.key(), node), event.TypeNodeCreated, node, at, map[string]any{
			"id": id, "node_type": nodeType, "properties": struct {
				Name   string `json:"name"`
				Domain string `json:"domain"`
			}{name, domain},
		}),
		m.event("edge:"+edge, event.TypeEdgeCreated, event.EdgeEntity(edge), at, event.EdgeCreated{ID: edge, Source: from.node(), Target: node, Relation: relation}),
	} {
		// What went with an observation that was forgotten is written anew for this one.
		err := b.find(ctx, e.ID)
		for first, n := e.ID, 2; errors.Is(err, log.ErrForgotten); n++ {
			e.ID = fmt.Sprintf("%s:%d", first, n)
			err = b.find(ctx, e.ID)
		}
		if errors.Is(err, ErrNotFound) {
			b.add(e)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// isLandmark reports whether an event is the node of a captured file or concept, which has only a name.
func isLandmark(e *event.Event) bool {
	return e.Type == event.TypeNodeCreated && e.Stamp.Route == event.RouteHook && !isSummary(e)
}
