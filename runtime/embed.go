package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/provider"
)

// EmbeddingStatus says how far a tenant's events have been embedded.
type EmbeddingStatus struct {
	Model  string `json:"model"`
	Status Health `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Pending counts the live events that the model has yet to embed.
	Pending uint64 `json:"pending"`
}

// enriched is the store as the embedding worker sees it.
type enriched struct{ *Store }

// Missing covers hidden events too, since a question about the past may need them.
func (s enriched) Missing(ctx context.Context, tenant string, model provider.Model, limit int) ([]uint64, uint64, error) {
	if err := s.beginTurn(ctx, tenant); err != nil {
		return nil, 0, err
	}
	at, err := s.point(ctx, tenant, AsOf{}, 0)
	if err != nil {
		return nil, 0, err
	}
	all, err := s.allow(ctx, at, narrowing{IncludeHidden: true})
	if err != nil {
		return nil, 0, err
	}
	missing, answer, err := s.missing(ctx, &all, model, limit)
	if answer = answer.limitedBy(all.Answer); err == nil && (answer.Status == Unavailable || answer.Lag > 0) {
		err = errors.New(answer.Reason)
	}
	return missing.Offsets, missing.Count, err
}

func (s enriched) Owns(tenant string) bool { return s.owns(tenant) }

func (s enriched) Source(ctx context.Context, tenant string, offset uint64) (embedding.Source, error) {
	e, text, err := s.read(ctx, tenant, offset)
	return embedding.Source{ID: e.ID, Offset: offset, Text: text}, err
}

type missingVectors struct {
	Offsets []uint64 `json:"offsets"`
	Count   uint64   `json:"count"`
}

// missing asks which of the allowed events a model has not embedded.
func (s *Store) missing(ctx context.Context, allow *allowance, model provider.Model, limit int) (m missingVectors, answer Answer, err error) {
	if allow.Status == Unavailable || allow.offsets.IsEmpty() {
		return m, allow.Answer, nil
	}
	now, err := s.present(ctx, allow.point)
	if err != nil {
		return m, answer, err
	}
	arguments := map[string]any{"model": model.Name, "limit": limit}
	if model.Dimensions > 0 {
		arguments["dimension"] = model.Dimensions
	}
	answer, err = s.consult(ctx, vectorPlugin, recurring(now), "missing", arguments, allow.bitmap, &m)
	return m, answer, err
}

// present moves a point to the head of the log. Embeddings are recorded after
// their sources, so even a question about the past asks the vectors of today,
// and its allow bitmap keeps them to the events of then.
func (s *Store) present(ctx context.Context, at projection.Point) (_ projection.Point, err error) {
	at.Exact = false
	at.Offset, err = s.log.Head(ctx, at.Tenant)
	return at, err
}

// resumeEmbedding has the worker look at every tenant, since the last process
// may have left a backlog, or used another model.
func (s *Store) resumeEmbedding() {
	if s.options.Cluster != nil {
		return // It does so for each partition that it gains.
	}
	tenants, _ := s.log.Tenants(s.closing) // It fails only once the store is closing.
	for _, tenant := range tenants {
		s.embedder.Notify(tenant)
	}
}

// awaitEmbedding waits until a tenant's backlog is done, or has failed so many
// times in a row, or enough says that what matters is there.
func (s *Store) awaitEmbedding(ctx context.Context, tenant string, deadline time.Time, failures int, enough func(embedding.Progress) (bool, error)) error {
	expired := time.After(time.Until(deadline))
	for {
		progress, changed := s.embedder.Watch(tenant)
		if done, err := enough(progress); done || err != nil || !progress.Busy || progress.Failures >= failures {
			return err
		}
		select {
		case <-changed:
		case <-expired:
			return nil
		case <-s.closing.Done():
			return ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// embeddingStatus returns nil if no embedder is configured.
func (s *Store) embeddingStatus(ctx context.Context, at projection.Point) (*EmbeddingStatus, error) {
	if s.embedder == nil {
		return nil, nil
	}
	model, err := s.embedder.Model(ctx)
	if err != nil {
		return &EmbeddingStatus{Status: Unavailable, Reason: modelFailure(ctx, "embedder", err)}, ctx.Err()
	}
	// Only what is live counts, so deleting a text that the model refuses mends the status.
	live, err := s.allow(ctx, at, narrowing{})
	if err != nil {
		return nil, err
	}
	missing, answer, err := s.missing(ctx, &live, model, 0)
	if answer.Status == Unavailable {
		return &EmbeddingStatus{Model: model.Name, Status: Unavailable, Reason: answer.Reason}, err
	}
	reason := s.backlogReason(ctx, at.Tenant, missing.Count)
	return &EmbeddingStatus{Model: model.Name, Status: health(true, reason), Reason: reason, Pending: missing.Count}, err
}

// backlogReason says why some events have no vectors, and what to do.
func (s *Store) backlogReason(ctx context.Context, tenant string, pending uint64) string {
	if pending == 0 {
		return ""
	}
	events := fmt.Sprintf("%d events are", pending)
	if pending == 1 {
		events = "1 event is"
	}
	switch progress, _ := s.embedder.Watch(tenant); {
	case progress.Failure != nil:
		return withCause(ctx, events+" not embedded", progress.Failure)
	case progress.Refusal != nil && !progress.Busy && !seesStore(ctx):
		return withCause(ctx, events+" not embedded, since the model refused some text", nil)
	case progress.Refusal != nil && !progress.Busy:
		return fmt.Sprintf("%s not embedded, such as %v; `memrt sync` tries again", events, progress.Refusal)
	default:
		return events + " not embedded yet; `memrt sync` waits for that"
	}
}

// checkVector refuses a brought vector that no search could use.
func checkVector(e *event.Event) error {
	var metadata struct {
		Embedding []float32 `json:"embedding"`
		Model     *string   `json:"model"`
	}
	err := json.Unmarshal(e.Metadata, &metadata)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field == "model" {
		return &event.Error{Kind: ErrInvalid, Field: "metadata.model", Reason: "must be a string"}
	}
	if err != nil || new(event.EmbeddingDerived).SetVector(metadata.Embedding) != nil {
		return &event.Error{Kind: ErrInvalid, Field: "metadata.embedding", Reason: fmt.Sprintf(
			"must be a list of 1 to %d numbers, not all zero", event.MaxDimension)}
	}
	return nil
}
