package agent

import (
	"slices"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/author"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/directive"
	"github.com/memrt/memrt/runtime/internal/shape"
)

// relayedSuffix turns a prompt's id into that of what the host sent along with it.
const relayedSuffix = "#relayed"

// promptEvents returns an event for each author of a prompt, and for each rule that
// the user states in it. The last has its id.
func promptEvents(o *capture.Observation, m captured.Metadata, t turn) (events []event.Event) {
	sender := o.Author
	if t.scheduled {
		sender = capture.ByAgent
	}
	p := author.Split(o.Text, sender)
	switch {
	case p.Request == "" && p.Relayed != "":
		return []event.Event{said(o, m, o.ID, p.Relayed, p.RelayedBy)}
	case p.Relayed != "":
		events = append(events, said(o, m.From(o.ID), o.ID+relayedSuffix, p.Relayed, p.RelayedBy))
	}
	if p.RequestBy != capture.ByUser {
		return append(events, said(o, m, o.ID, p.Request, p.RequestBy))
	}
	return append(events, userEvents(o, m, t, p.Request, directive.Find(p.Request, t.hasRuleOn))...)
}

func said(o *capture.Observation, m captured.Metadata, id, text string, by capture.Author) event.Event {
	if by == capture.ByTool {
		m.Origin = event.StandingTool
	}
	return m.Event(id, captured.TypeShaped, captured.Entity(o.Session), o.Time, promptPayload(o, text, by))
}

func promptPayload(o *capture.Observation, text string, by capture.Author) captured.ShapedPayload {
	prompt := capture.Observation{Kind: capture.Prompt, Root: o.Root, Text: text, Author: by}
	return captured.ShapedPayload{Format: captured.Format, Author: by, Shape: shape.Of(&prompt)}
}

// userEvents returns the rules in what the user said, and then the whole of it.
func userEvents(o *capture.Observation, m captured.Metadata, t turn, text string, directives []directive.Directive) (events []event.Event) {
	m.Origin = event.StandingUser
	var ids []string
	for _, d := range directives {
		id, rule := captured.RuleID(o.ID, d.Text), captured.Rule{Format: captured.Format, Kind: d.Kind, Text: d.Text, MayReverse: d.MayReverse}
		own := m.From(o.ID)
		if d.Everywhere && t.mayBeGlobal {
			own.Project = ""
		} else if d.LeansBack {
			rule.About = t.follows
		}
		if !slices.Contains(ids, id) {
			events, ids = append(events, rule.Event(own, id, o.Time)), append(ids, id)
		}
	}
	payload := promptPayload(o, text, capture.ByUser)
	if len(ids) > 0 {
		payload.SetApart(ids, directive.Without(text, directives))
	}
	return append(events, m.Event(o.ID, captured.TypeShaped, captured.Entity(o.Session), o.Time, payload))
}
