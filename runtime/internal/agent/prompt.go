package agent

import (
	"context"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/author"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/shape"
)

// relayedSuffix turns a prompt's id into that of what the host sent along with it.
const relayedSuffix = "#relayed"

// promptEvents returns an event for each author of a prompt. The last has its id.
func promptEvents(o *capture.Observation, m captured.Metadata) []event.Event {
	part := func(m captured.Metadata, id, text string, by capture.Author) event.Event {
		said := capture.Observation{Kind: capture.Prompt, Root: o.Root, Text: text, Author: by}
		if by == capture.ByUser || by == capture.ByTool {
			m.Origin = event.Standing(by)
		}
		return m.Event(id, captured.TypeShaped, captured.Entity(o.Session), o.Time, captured.ShapedPayload{Format: captured.Format, Author: by, Shape: shape.Of(&said)})
	}
	switch p := author.Split(o.Text, o.Author); {
	case p.Relayed == "":
		return []event.Event{part(m, o.ID, p.Request, p.RequestBy)}
	case p.Request == "":
		return []event.Event{part(m, o.ID, p.Relayed, p.RelayedBy)}
	default:
		return []event.Event{part(m.From(o.ID), o.ID+relayedSuffix, p.Relayed, p.RelayedBy), part(m, o.ID, p.Request, p.RequestBy)}
	}
}

// wasScheduled reports whether a prompt is one that the session's agent asked to be
// woken with. Such a prompt has no mark, and a host may not say who sent it.
func (b *captureBatch) wasScheduled(ctx context.Context, o *capture.Observation) (bool, error) {
	schedule, left := shape.Schedule(o.Text), summarySteps
	sets := func(e *event.Event) bool {
		return e.EntityID == captured.Entity(o.Session) && bind.StringMember(e.Payload, "schedules") == schedule
	}
	for i := range b.events {
		if sets(&b.events[i]) {
			return true, nil
		}
	}
	for e, err := range b.store.Log.Read(ctx, b.tenant, log.Filter{EntityID: captured.Entity(o.Session), Types: []string{captured.TypeShaped}, Reverse: true}) {
		left--
		if err != nil || left < 0 {
			return false, err
		} else if sets(&e) {
			return true, nil
		}
	}
	return false, nil
}
