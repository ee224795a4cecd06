package agent

import (
	"context"
	"iter"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/author"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/directive"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/shape"
)

// relayedSuffix turns a prompt's id into that of what the host sent along with it.
const relayedSuffix = "#relayed"

// turn is what a prompt's session and sender say of it.
type turn struct {
	// scheduled means that the agent asked to be woken with it. Such a prompt has no
	// mark, and a host may not say who sent it.
	scheduled bool
	// follows is the id of the session's last request that had a subject.
	follows string
	// mayBeGlobal means that its sender may write outside the project.
	mayBeGlobal bool
	// hasRuleOn is as in [directive.Find].
	hasRuleOn func(sentence string) bool
}

func (b *captureBatch) turnOf(ctx context.Context, o *capture.Observation) (t turn, _ error) {
	if o.Kind != capture.Prompt {
		return t, nil
	}
	t.mayBeGlobal = !access.IsBound(ctx)
	t.hasRuleOn = func(sentence string) bool { return b.hasRuleOn(ctx, o.Project, sentence) }
	session, schedule := captured.Session{Project: o.Project, ID: o.Session}, shape.Schedule(o.Text)
	for e, err := range b.latest(ctx, captured.Entity(o.Session), captured.TypeShaped) {
		if err != nil {
			return t, err
		}
		if t.follows == "" && captured.IsPrompt(&e) && session.Holds(&e) {
			if step, _ := captured.StepOf(&e); step.HasSubject() {
				t.follows = e.ID
			}
		}
		t.scheduled = o.Author == "" && captured.Schedules(&e, schedule)
		if t.scheduled || o.Author != "" && t.follows != "" {
			break
		}
	}
	return t, nil
}

// hasRuleOn reports whether one of a project's latest rules shares a subject with a sentence.
func (b *captureBatch) hasRuleOn(ctx context.Context, project, sentence string) bool {
	topic := shape.TopicOf(sentence)
	for e := range b.latest(ctx, captured.RulesEntity(project), captured.TypeRule) { // A log that cannot be read fails the batch later.
		if topic.SharesSubject(bind.StringMember(e.Payload, "text")) {
			return true
		}
	}
	return false
}

// latest yields an entity's latest events of a type, the newest first, with those that are not stored yet.
func (b *captureBatch) latest(ctx context.Context, entityID, eventType string) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for _, e := range slices.Backward(b.events) {
			if e.EntityID == entityID && e.Type == eventType && !yield(e, nil) {
				return
			}
		}
		left := summarySteps
		for e, err := range b.service.Log.Read(ctx, b.tenant, log.Filter{EntityID: entityID, Types: []string{eventType}, Reverse: true}) {
			left--
			if left < 0 || !yield(e, err) {
				return
			}
		}
	}
}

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
		switch {
		case slices.Contains(ids, id):
			continue
		case d.Everywhere && t.mayBeGlobal:
			events = append(events, rule.GlobalEvent(m.From(o.ID), id, o.Time))
		case d.LeansBack:
			rule.About = t.follows
			fallthrough
		default:
			events = append(events, rule.Event(m.From(o.ID), id, o.Time))
		}
		ids = append(ids, id)
	}
	payload := promptPayload(o, text, capture.ByUser)
	if len(ids) > 0 {
		payload.SetApart(ids, directive.Without(text, directives))
	}
	return append(events, m.Event(o.ID, captured.TypeShaped, captured.Entity(o.Session), o.Time, payload))
}
