package agent

import (
	"context"
	"iter"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/shape"
)

// turn is what an observation's session and sender say of it.
type turn struct {
	// scheduled means that the agent asked to be woken with it. Such a prompt has no
	// mark, and a host may not say who sent it.
	scheduled bool
	// follows is the id of the session's last request that had a subject.
	follows string
	// acknowledges is the id of the prompt whose rules a closing message only says back.
	acknowledges string
	// mayBeGlobal means that its sender may write outside the project.
	mayBeGlobal bool
	// hasRuleOn is as in [directive.Find].
	hasRuleOn func(sentence string) bool
}

func (b *captureBatch) turnOf(ctx context.Context, o *capture.Observation) (t turn, _ error) {
	if o.Kind == capture.ClosingMessage {
		return b.closingTurn(ctx, o)
	} else if o.Kind != capture.Prompt {
		return t, nil
	}
	t.mayBeGlobal = !access.IsBound(ctx)
	t.hasRuleOn = func(sentence string) bool {
		return b.hasRuleOn(ctx, o.Project, sentence) || t.mayBeGlobal && b.hasRuleOn(ctx, "", sentence)
	}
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

func (b *captureBatch) closingTurn(ctx context.Context, o *capture.Observation) (t turn, _ error) {
	for e, err := range b.latest(ctx, captured.Entity(o.Session), captured.TypeShaped) {
		if step, _ := captured.StepOf(&e); step.IsAcknowledgedBy(o.Text) && (captured.Session{Project: o.Project}).Holds(&e) {
			t.acknowledges = e.ID
		}
		return t, err
	}
	return t, nil
}

// hasRuleOn reports whether one of a project's latest rules shares a subject with a sentence.
func (b *captureBatch) hasRuleOn(ctx context.Context, project, sentence string) bool {
	topic := shape.TopicOf(sentence)
	for e := range b.latest(ctx, captured.RulesEntity(project), captured.TypeRule) { // A log that cannot be read fails the batch later.
		if topic.IsAbout(bind.StringMember(e.Payload, "text")) {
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
