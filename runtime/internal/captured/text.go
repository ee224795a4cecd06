package captured

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/author"
	"github.com/memrt/memrt/runtime/internal/echo"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reasoning"
	"github.com/memrt/memrt/runtime/internal/shape"
)

// misattributed returns the parts of a prompt that was stored whole as a request,
// if some of it was relayed.
func misattributed(e *event.Event) (parts author.Parts, ok bool) {
	if !IsPrompt(e) || bind.StringMember(e.Payload, "author") != "" {
		return parts, false
	}
	parts = author.Split(bind.StringMember(e.Payload, "text"), "")
	return parts, parts.Relayed != ""
}

// Attributed returns an event with the standing that a reader should give it.
func Attributed(e event.Event) event.Event {
	if _, ok := misattributed(&e); ok {
		e.Stamp.Standing = ""
	}
	return e
}

// Mend returns an event's recall text as a reader should be given it.
func Mend(ctx context.Context, l log.Log, tenant string, e *event.Event, text string) (_ string, err error) {
	var stored SummaryPayload
	if IsSummary(e) && json.Unmarshal(e.Payload, &stored) == nil {
		var mended string
		mended, err = summaryText(ctx, l, tenant, e, &stored)
		text = strings.Replace(text, stored.Properties.Text, cmp.Or(mended, WithdrawnSummary), 1)
	}
	if e.Stamp.Route == event.RouteHook {
		text = echo.Strip(text)
	}
	return text, err
}

// summaryText returns a summary with no reasoning in it, and no relayed prompt for
// its goal. If the stored text will not do, it writes the plain one from the sources.
func summaryText(ctx context.Context, l log.Log, tenant string, summary *event.Event, stored *SummaryPayload) (string, error) {
	text := stored.Properties.Text
	if IsEnriched(summary) {
		text = reasoning.Answer(text)
	}
	inDoubt := func(request string) bool {
		return strings.Contains(request, "<") || author.Split(request, "").Relayed != ""
	}
	if text != "" && !inDoubt(stored.Goal) && !inDoubt(stored.LastRequest) {
		return text, nil
	}
	sources, err := plainSources(ctx, l, tenant, summary)
	if err != nil {
		return "", err
	}
	var steps []shape.Step
	for i := range sources {
		if _, ok := misattributed(&sources[i]); ok {
			text = ""
		}
		if step, ok := StepOf(&sources[i]); ok {
			steps = append(steps, step)
		}
	}
	return cmp.Or(text, shape.Summarise(steps).Text), nil
}

// plainSources returns the steps that the plain form of a summary was taken from, in order.
func plainSources(ctx context.Context, l log.Log, tenant string, summary *event.Event) (sources []event.Event, err error) {
	plain, err := l.ByID(ctx, tenant, strings.TrimSuffix(summary.ID, EnrichedSuffix))
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	var m Metadata
	if err = cmp.Or(err, json.Unmarshal(plain.Metadata, &m)); err != nil {
		return nil, err
	}
	for _, id := range m.DerivedFrom {
		if e, err := l.ByID(ctx, tenant, id); err == nil {
			sources = append(sources, e)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
	}
	slices.SortFunc(sources, func(a, b event.Event) int { return cmp.Compare(a.Offset, b.Offset) })
	return sources, nil
}
