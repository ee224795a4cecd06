package runtime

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
	"github.com/memrt/memrt/runtime/internal/reasoning"
	"github.com/memrt/memrt/runtime/internal/shape"
)

// The log is never rewritten, and it may hold prompts that were stored as the user's
// with no author judged, and a model's reasoning in a summary. This file has the
// rules by which those are read.

// misattributed returns the parts of a prompt that was stored whole as a request,
// if some of it was relayed.
func misattributed(e *event.Event) (parts author.Parts, ok bool) {
	if e.Type != typeShaped || bind.StringMember(e.Payload, "type") != shape.TypePrompt || bind.StringMember(e.Payload, "author") != "" {
		return parts, false
	}
	parts = author.Split(bind.StringMember(e.Payload, "text"), "")
	return parts, parts.Relayed != ""
}

// attributed returns an event with the standing that a reader should give it.
func attributed(e event.Event) event.Event {
	if _, ok := misattributed(&e); ok {
		e.Stamp.Standing = ""
	}
	return e
}

// text returns an event's recall text, as a reader should be given it.
func (s *Store) text(ctx context.Context, tenant string, e *event.Event) (string, error) {
	text, err := s.engine.Text(ctx, tenant, e)
	var stored summaryPayload
	if err == nil && isSummary(e) && json.Unmarshal(e.Payload, &stored) == nil {
		var mended string
		mended, err = s.summaryText(ctx, tenant, e, &stored)
		text = strings.Replace(text, stored.Properties.Text, cmp.Or(mended, withdrawnSummary), 1)
	}
	if e.Stamp.Route == event.RouteHook {
		text = echo.Strip(text)
	}
	return text, err
}

// summaryText returns a summary with no reasoning in it, and no relayed prompt for
// its goal. If the stored text will not do, it writes the plain one from the sources.
func (s *Store) summaryText(ctx context.Context, tenant string, summary *event.Event, stored *summaryPayload) (string, error) {
	text := stored.Properties.Text
	if isEnriched(summary) {
		text = reasoning.Answer(text)
	}
	inDoubt := func(request string) bool {
		return strings.Contains(request, "<") || author.Split(request, "").Relayed != ""
	}
	if text != "" && !inDoubt(stored.Goal) && !inDoubt(stored.LastRequest) {
		return text, nil
	}
	sources, err := s.plainSources(ctx, tenant, summary)
	if err != nil {
		return "", err
	}
	var steps []shape.Step
	for i := range sources {
		if _, ok := misattributed(&sources[i]); ok {
			text = ""
		}
		if step, ok := stepOf(&sources[i]); ok {
			steps = append(steps, step)
		}
	}
	return cmp.Or(text, shape.Summarise(steps).Text), nil
}

// plainSources returns the steps that the plain form of a summary was taken from, in order.
func (s *Store) plainSources(ctx context.Context, tenant string, summary *event.Event) (sources []event.Event, err error) {
	plain, err := s.log.ByID(ctx, tenant, strings.TrimSuffix(summary.ID, enrichedSuffix))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	var m captureMetadata
	if err = cmp.Or(err, json.Unmarshal(plain.Metadata, &m)); err != nil {
		return nil, err
	}
	for _, id := range m.DerivedFrom {
		if e, err := s.log.ByID(ctx, tenant, id); err == nil {
			sources = append(sources, e)
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	slices.SortFunc(sources, func(a, b event.Event) int { return cmp.Compare(a.Offset, b.Offset) })
	return sources, nil
}

// withoutSummaries drops an index's lines on sessions. They quote the start of each
// summary as it was stored, and a delivery has the summaries themselves.
func withoutSummaries(index string) string {
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(index), "\n"), func(line string) bool {
		return strings.HasPrefix(line, `- "`+sessionsDomain+`" `)
	})
	return strings.TrimSuffix(strings.Join(lines, "\n"), "\nCross-domain links:")
}
