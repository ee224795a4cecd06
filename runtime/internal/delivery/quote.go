package delivery

import (
	"cmp"
	"context"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/shape"
	"github.com/memrt/memrt/runtime/internal/tokens"
)

// maxMemoryTokens keeps one long memory from taking the whole of a start.
const maxMemoryTokens = 250

// isNews reports whether an event would tell the session anything.
func (d *delivery) isNews(e *event.Event) bool {
	if captured.IsLandmark(e) || e.ID == d.request.PromptID {
		return false
	}
	step, shaped := captured.StepOf(e)
	if of := captured.SessionOf(d.at.Tenant, e); of == d.session || captured.IsRule(e) && of.ID == d.session.ID {
		// Its summary repeats its prompt, so that is only for a fresh start.
		echo := shaped && step.Type == shape.TypePrompt || captured.IsSummary(e) && d.request.Prompt != ""
		if echo || d.had.compacted == 0 || e.Offset > d.had.compacted && !captured.IsSummary(e) {
			return false
		}
	}
	return d.isNew(e)
}

// isNew reports whether the session has not been given an event, and this delivery has not chosen it already.
func (d *delivery) isNew(e *event.Event) bool {
	if d.had.memories[cmp.Or(captured.ShapedID(e), e.ID)] || d.had.memories[e.ID+captured.RawSuffix] || d.had.memories[e.ID] {
		d.repeats = append(d.repeats, e.ID)
		return false
	}
	return !d.chosen[e.ID]
}

// head returns the start of a long text, and notes that the session has had only that.
func (d *delivery) head(e *event.Event, text string, maxTokens int) string {
	short := tokens.Cut(text, maxTokens)
	if short == text {
		return text
	}
	d.passages[e.ID] = captured.Digest(short)
	return short + "…"
}

// evidence names an event's source, beside the part of its text that is to be quoted.
func (d *delivery) evidence(ctx context.Context, e *event.Event, text string) prompt.Memory {
	d.chosen[e.ID] = true
	project, _ := d.view.Of(ctx, e, rules.Project) // If it cannot be read, it is not said to be this project's.
	return prompt.Memory{
		ID: e.ID, Timestamp: e.Timestamp.In(d.zone), Source: sourceOf(e), Text: curation.WithSubject(e, text),
		Global: project == "", Disputed: d.isDisputed(ctx, e),
	}
}

func isImported(e *event.Event) bool {
	return e.Standing() == event.StandingAgent && bind.StringMember(e.Metadata, "source") == "markdown"
}

func sourceOf(e *event.Event) string {
	switch {
	case captured.IsSummary(e) && captured.IsEnriched(e):
		return "a model's session summary"
	case captured.IsSummary(e):
		return "session summary"
	case isImported(e):
		return "an imported file says"
	}
	return map[event.Standing]string{
		event.StandingUser: "the user said", event.StandingTool: "a tool showed", event.StandingAgent: "an agent reported",
		event.StandingModel: "a model wrote", event.StandingApproved: "approved record",
	}[e.Standing()]
}

func (d *delivery) isDisputed(ctx context.Context, e *event.Event) bool {
	if curation.KindOf(e) != curation.KindFact {
		return false
	}
	history, err := d.history.Entity(ctx, e.EntityID)
	if err != nil {
		d.lacksBecause("a fact may be disputed, and its history cannot be read: " + err.Error())
		return false
	}
	return fate.State(history.Status(e.ID)) == fate.StateDisputed
}
