package delivery

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// PreviewRequest asks what a project's next session would be told. Its fields are those of [DeliverRequest].
type PreviewRequest struct {
	Tenant    string
	Project   string
	MaxTokens int
	TimeZone  string
	// AsOf asks about a session that would have begun then.
	AsOf timeline.AsOf
}

// PreviewStart returns what [Store.Deliver] would give a new session at its start. It records nothing.
func (s *Service) PreviewStart(ctx context.Context, r PreviewRequest) (Delivery, error) {
	request := DeliverRequest{Tenant: r.Tenant, Project: r.Project, Session: event.NewID(), MaxTokens: r.MaxTokens, TimeZone: r.TimeZone}
	ctx, d, err := s.begin(ctx, request, r.AsOf)
	if err != nil {
		return Delivery{}, err
	}
	page, err := d.write(ctx)
	return d.result(page), err
}
