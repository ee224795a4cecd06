package vectors

import (
	"context"
	"fmt"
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
	// Pending counts the live events that the model has yet to embed.
	Pending uint64 `json:"pending"`
}

// Missing counts the events that have no vector, and lists the first of them.
type Missing struct {
	Offsets []uint64 `json:"offsets"`
	Count   uint64   `json:"count"`
}

// Missing asks which of the allowed events a model has not embedded.
func (s *Service) Missing(ctx context.Context, allow *reads.Allowed, model provider.Model, limit int) (m Missing, answer reads.Answer, err error) {
	if allow.Status == health.Unavailable || allow.Offsets.IsEmpty() {
		return m, allow.Answer, nil
	}
	now, err := s.Reads.Present(ctx, allow.Point)
	if err != nil {
		return m, answer, err
	}
	arguments := map[string]any{"model": model.Name, "limit": limit}
	if model.Dimensions > 0 {
		arguments["dimension"] = model.Dimensions
	}
	answer, err = s.Reads.Consult(ctx, abi.RoleMeaning, reads.Recurring(now), "missing", arguments, allow.Bitmap, &m)
	return m, answer, err
}

// Resume has the worker look at every tenant, since the last process
// may have left a backlog, or used another model.
func (s *Service) Resume() {
	tenants, _ := s.Background.Tenants(s.Background.Closing) // A daemon that has yet to join its group resumes each partition that it gains.
	for _, tenant := range tenants {
		s.Notify(tenant)
	}
}

// Await waits until a tenant's backlog is done, or has failed so many
// times in a row, or enough says that what matters is there.
func (s *Service) Await(ctx context.Context, tenant string, deadline time.Time, failures int, enough func(embedding.Progress) (bool, error)) error {
	expired := time.After(time.Until(deadline))
	for {
		progress, changed := s.Worker.Watch(tenant)
		if done, err := enough(progress); done || err != nil || !progress.Busy || progress.Failures >= failures {
			return err
		}
		select {
		case <-changed:
		case <-expired:
			return nil
		case <-s.Background.Closing.Done():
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
	missing, answer, err := s.Missing(ctx, &live, model, 0)
	if answer.Status == health.Unavailable {
		return &EmbeddingStatus{Model: model.Name, Status: health.Unavailable, Reason: answer.Reason}, err
	}
	reason := s.BacklogReason(ctx, at.Tenant, missing.Count)
	return &EmbeddingStatus{Model: model.Name, Status: health.Of(true, reason), Reason: reason, Pending: missing.Count}, err
}

// BacklogReason says why some events have no vectors, and what to do.
func (s *Service) BacklogReason(ctx context.Context, tenant string, pending uint64) string {
	if pending == 0 {
		return ""
	}
	events := fmt.Sprintf("%d events are", pending)
	if pending == 1 {
		events = "1 event is"
	}
	switch progress, _ := s.Worker.Watch(tenant); {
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
