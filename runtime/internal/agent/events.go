package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/shape"
)

// ObservationEvents returns the events that a sanitised observation becomes, less
// those of the graph. The last has the observation's id.
func ObservationEvents(o *capture.Observation) []event.Event { return eventsOf(o, turn{}) }

func eventsOf(o *capture.Observation, t turn) []event.Event {
	m := captured.Metadata{Project: o.Project, SessionID: o.Session, Agent: o.Agent, Origin: event.StandingAgent, Redacted: o.Redacted, Trimmed: o.Trimmed}
	entity := captured.Entity(o.Session)
	if choices := choicesOf(o); len(choices) > 0 {
		return choiceEvents(o, m, choices)
	}
	switch o.Kind {
	case capture.ToolCall:
		m.Origin = event.StandingTool
		raw := event.ToolObserved{Tool: o.Tool, Input: o.Input, Output: o.Output, Failed: o.Failed}
		if o.Text != "" && o.Output == nil {
			raw.Output = o.Text
		} else if o.Text != "" {
			raw.Output = map[string]any{"error": o.Text, "output": o.Output}
		}
		shaped := captured.ShapedPayload{Format: captured.Format, Tool: o.Tool, Shape: shape.Of(o)}
		raw.Failed = shaped.Failed
		// Each names the other, so that forgetting either forgets the call.
		return []event.Event{
			m.From(o.ID).Event(o.ID+captured.RawSuffix, event.TypeToolObserved, "output:"+o.ID, o.Time, raw),
			m.From(o.ID+captured.RawSuffix).Event(o.ID, captured.TypeShaped, entity, o.Time, shaped),
		}
	case capture.Prompt:
		return promptEvents(o, m, t)
	case capture.ClosingMessage:
		shaped := captured.ShapedPayload{Format: captured.Format, Shape: shape.Of(o)}
		if t.acknowledges != "" {
			// It has the rule's words, so it must go when they do.
			shaped.Acknowledges, m = true, m.From(t.acknowledges)
		}
		return []event.Event{m.Event(o.ID, captured.TypeShaped, entity, o.Time, shaped)}
	default:
		return []event.Event{m.Event(o.ID, captured.TypeMarked, entity, o.Time, captured.MarkedPayload{Format: captured.Format, Kind: o.Kind, Cause: o.Text})}
	}
}

// observe adds an observation, and the files that it read or edited.
func (b *captureBatch) observe(ctx context.Context, o *capture.Observation) error {
	t, err := b.turnOf(ctx, o)
	if err != nil {
		return err
	}
	events := eventsOf(o, t)
	b.add(events...)
	step, _ := captured.StepOf(&events[len(events)-1])
	relation := map[string]string{shape.TypeRead: "read", shape.TypeEdit: "edited"}[step.Type]
	if relation == "" || step.Failed {
		return nil
	}
	m := captured.Metadata{Project: o.Project, SessionID: o.Session, Agent: o.Agent, DerivedFrom: []string{o.ID}}
	for _, file := range step.Files {
		if err := b.link(ctx, m, o.Time, relation, captured.FileNode, file, shape.Domain(file)); err != nil {
			return err
		}
	}
	return nil
}

// link ties a session to a file or a concept of its project, once. Every session
// writes the node for itself, so that forgetting one takes nothing from another.
func (b *captureBatch) link(ctx context.Context, m captured.Metadata, at time.Time, relation, nodeType, name, domain string) error {
	from, id := captured.Session{Tenant: b.tenant, Project: m.Project, ID: m.SessionID}, captured.Digest(m.Project)+"/"+name
	node, edge := event.NodeEntity(nodeType, id), captured.Digest(from.Key(), relation, nodeType, name)
	for _, e := range []event.Event{
		m.Event("node:"+captured.Digest(from.Key(), node), event.TypeNodeCreated, node, at, map[string]any{
			"id": id, "node_type": nodeType, "properties": struct {
				Name   string `json:"name"`
				Domain string `json:"domain"`
			}{name, domain},
		}),
		m.Event("edge:"+edge, event.TypeEdgeCreated, event.EdgeEntity(edge), at, event.EdgeCreated{ID: edge, Source: from.Node(), Target: node, Relation: relation}),
	} {
		// What went with an observation that was forgotten is written anew for this one.
		err := b.find(ctx, e.ID)
		for first, n := e.ID, 2; errors.Is(err, log.ErrForgotten); n++ {
			e.ID = fmt.Sprintf("%s:%d", first, n)
			err = b.find(ctx, e.ID)
		}
		if errors.Is(err, fault.ErrNotFound) {
			b.add(e)
		} else if err != nil {
			return err
		}
	}
	return nil
}
