package vectors

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/sdk/abi"
)

// EmbeddingStatus says how far a tenant's events have been embedded.
type EmbeddingStatus struct {
	Model  string        `json:"model"`
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
	// Pending counts the live events that the model, or its companion for other languages, has yet to embed.
	Pending uint64 `json:"pending"`
}

// Missing counts the events that have no vector, and lists the first of them.
type Missing struct {
	Offsets []uint64 `json:"offsets"`
	Count   uint64   `json:"count"`
}

// Missing asks which of the part's events its model has not embedded.
func (p *Part) Missing(ctx context.Context, model provider.Model, limit int) (m Missing, answer reads.Answer, err error) {
	now, err := p.service.Reads.Present(ctx, p.Allowed.Point)
	if err != nil {
		return m, answer, err
	}
	arguments := map[string]any{"model": model.Name, "limit": limit}
	if model.Dimensions > 0 {
		arguments["dimension"] = model.Dimensions
	}
	answer, err = p.service.Reads.Consult(ctx, abi.RoleMeaning, reads.Recurring(now), "missing", arguments, p.Allowed.Bitmap, &m)
	return m, answer, err
}

// Backlog counts the events of a scope that have no vector in their space, and says
// why. If the index cannot tell, the answer is unavailable.
func (s *Service) Backlog(ctx context.Context, allow *reads.Allowed) (pending uint64, _ reads.Answer, _ error) {
	if allow.Status == health.Unavailable {
		return 0, allow.Answer, nil
	}
	parts, err := s.Parts(ctx, allow)
	if err != nil {
		return 0, reads.Answer{}, err
	}
	counts := map[*Space]uint64{}
	for _, part := range parts {
		model, err := part.Model(ctx)
		if err != nil {
			return 0, reads.Answer{Status: health.Unavailable, Reason: ModelFailure(ctx, "embedder", err)}, ctx.Err()
		}
		missing, answer, err := part.Missing(ctx, model, 0)
		if err != nil || answer.Status == health.Unavailable {
			return 0, answer, err
		}
		counts[part.Space], pending = missing.Count, pending+missing.Count
	}
	reason := s.BacklogReason(ctx, allow.Point.Tenant, counts)
	return pending, reads.Answer{Status: health.Of(true, reason), Reason: reason}, nil
}

// Resume has the workers look at every tenant, since the last process
// may have left a backlog, or used another model.
func (s *Service) Resume() {
	tenants, _ := s.Background.Tenants(s.Background.Closing) // A daemon that has yet to join its group resumes each partition that it gains.
	for _, tenant := range tenants {
		s.ResumeTenant(tenant)
	}
}

// Await waits until a tenant's backlog in each space is done, or has failed so many times in a row.
func (s *Service) Await(ctx context.Context, tenant string, deadline time.Time, failures int) error {
	for _, sp := range s.spaces {
		if err := sp.Await(ctx, tenant, deadline, failures, func(embedding.Progress) (bool, error) { return false, nil }); err != nil {
			return err
		}
	}
	return nil
}

// Await is [Service.Await] for one space. It also ends when enough says that what matters is there.
func (sp *Space) Await(ctx context.Context, tenant string, deadline time.Time, failures int, enough func(embedding.Progress) (bool, error)) error {
	expired := time.After(time.Until(deadline))
	for {
		progress, changed := sp.Watch(tenant)
		if done, err := enough(progress); done || err != nil || !progress.Busy || progress.Failures >= failures {
			return err
		}
		select {
		case <-changed:
		case <-expired:
			return nil
		case <-sp.service.Background.Closing.Done():
			return fault.ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Status returns nil if no embedder is configured.
func (s *Service) Status(ctx context.Context, at projection.Point) (*EmbeddingStatus, error) {
	if s.Worker == nil {
		return nil, nil
	}
	model, err := s.Worker.Model(ctx)
	if err != nil {
		return &EmbeddingStatus{Status: health.Unavailable, Reason: ModelFailure(ctx, "embedder", err)}, ctx.Err()
	}
	// Only what is live counts, so deleting a text that the model refuses mends the status.
	live, err := s.Reads.Allow(ctx, at, reads.Filter{})
	if err != nil {
		return nil, err
	}
	pending, answer, err := s.Backlog(ctx, &live)
	return &EmbeddingStatus{Model: model.Name, Status: answer.Status, Reason: answer.Reason, Pending: pending}, err
}

// BacklogReason says why so many events in each space have no vectors, and what to do.
func (s *Service) BacklogReason(ctx context.Context, tenant string, counts map[*Space]uint64) string {
	var pending uint64
	var progress embedding.Progress
	for _, sp := range s.spaces {
		pending += counts[sp]
		if counts[sp] > 0 && progress.Failure == nil && progress.Refusal == nil {
			progress, _ = sp.Watch(tenant)
		}
	}
	if pending == 0 {
		return ""
	}
	events := fmt.Sprintf("%d events are", pending)
	if pending == 1 {
		events = "1 event is"
	}
	switch {
	case progress.Failure != nil:
		return access.WithCause(ctx, events+" not embedded", progress.Failure)
	case progress.Refusal != nil && !progress.Busy && !access.SeesStore(ctx):
		return access.WithCause(ctx, events+" not embedded, since the model refused some text", nil)
	case progress.Refusal != nil && !progress.Busy:
		return fmt.Sprintf("%s not embedded, such as %v; `memrt sync` tries again", events, progress.Refusal)
	default:
		return events + " not embedded yet; `memrt sync` waits for that"
	}
}

// ModelFailure says that a model has failed, and why if the caller may know.
func ModelFailure(ctx context.Context, role string, err error) string {
	if access.SeesStore(ctx) {
		return err.Error()
	}
	return access.WithCause(ctx, "the "+role+" failed", nil)
}

// IsTroubled reports whether a model has failed on a tenant's events, or refused one.
func (s *Service) IsTroubled(tenant string) bool {
	return slices.ContainsFunc(s.spaces, func(sp *Space) bool {
		progress, _ := sp.Watch(tenant)
		return progress.Failure != nil || progress.Refusal != nil
	})
}
