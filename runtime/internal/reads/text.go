package reads

import (
	"context"

	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/textless"
)

// ReadText returns a stored event and its [Service.TextOrPayload].
func (s *Service) ReadText(ctx context.Context, tenant string, offset uint64) (event.Event, string, error) {
	e, err := s.Log.ByOffset(ctx, tenant, offset)
	if err != nil {
		return e, "", err
	}
	text, err := s.TextOrPayload(ctx, tenant, &e)
	return captured.Attributed(e), text, err
}

// TextOrPayload returns an event's recall text. One that has none, which only a
// plugin's own arm can have found, is shown as its payload.
func (s *Service) TextOrPayload(ctx context.Context, tenant string, e *event.Event) (string, error) {
	text, err := s.Text(ctx, tenant, e)
	if err == nil && text == "" && textless.Covers(e.Type) {
		cleaned, _, _ := redact.JSON(e.Payload, nil) // The log holds only JSON.
		text = string(cleaned)
	}
	return text, err
}

// Text returns an event's recall text, as a reader should be given it.
func (s *Service) Text(ctx context.Context, tenant string, e *event.Event) (string, error) {
	text, err := s.TextUnder(ctx, tenant, s.Setup.For(tenant).Texts, e)
	isOwn := strings.HasPrefix(e.EntityID, "node:note:") || captured.IsSummary(e) || captured.IsLandmark(e)
	if err != nil || !isOwn || !strings.Contains(text, "\n") {
		return text, err
	}
	domain, err := s.domainOf(ctx, tenant, e)
	return withoutLine(text, redact.Text(domain)), err
}

// domainOf returns a node's domain as of one of its events. A note is found by that word, but it is no part of what was said.
func (s *Service) domainOf(ctx context.Context, tenant string, e *event.Event) (string, error) {
	of := func(e *event.Event) []byte { return bind.Member(bind.Member(e.Payload, "properties"), "domain") }
	if e.Type == event.TypeNodeCreated {
		return rules.Text(of(e)), nil
	} else if e.Type != event.TypeNodeUpdated {
		return "", nil
	}
	filter := log.Filter{EntityID: e.EntityID, Types: []string{event.TypeNodeCreated, event.TypeNodeUpdated}, Through: e.Offset, Reverse: true}
	for version, err := range s.Log.Read(ctx, tenant, filter) {
		if domain := of(&version); err != nil || len(domain) > 0 || version.Type == event.TypeNodeCreated {
			return rules.Text(domain), err
		}
	}
	return "", nil
}

// withoutLine takes out the last line that is this one.
func withoutLine(text, line string) string {
	at := strings.LastIndex("\n"+text+"\n", "\n"+line+"\n")
	switch {
	case line == "" || at < 0:
		return text
	case at == 0:
		return strings.TrimPrefix(text, line+"\n")
	default:
		return text[:at-1] + text[at+len(line):]
	}
}

// TextUnder returns the text that is indexed, for a caller that must know which rules made it.
func (s *Service) TextUnder(ctx context.Context, tenant string, given bind.Texts, e *event.Event) (string, error) {
	text, err := s.Engine.Text(ctx, tenant, given, e)
	if err != nil {
		return "", err
	}
	return captured.Mend(ctx, s.Log, tenant, e, text)
}
