package reads

import (
	"context"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
)

// ReadText returns a stored event and its recall text.
func (s *Service) ReadText(ctx context.Context, tenant string, offset uint64) (event.Event, string, error) {
	e, err := s.Log.ByOffset(ctx, tenant, offset)
	if err != nil {
		return e, "", err
	}
	text, err := s.Text(ctx, tenant, &e)
	return captured.Attributed(e), text, err
}

// Text returns an event's recall text, as a reader should be given it.
func (s *Service) Text(ctx context.Context, tenant string, e *event.Event) (string, error) {
	return s.TextUnder(ctx, tenant, s.Setup.For(tenant).Texts, e)
}

// TextUnder is Text for a caller that must know which rules made it.
func (s *Service) TextUnder(ctx context.Context, tenant string, given bind.Texts, e *event.Event) (string, error) {
	text, err := s.Engine.Text(ctx, tenant, given, e)
	if err != nil {
		return "", err
	}
	return captured.Mend(ctx, s.Log, tenant, e, text)
}
