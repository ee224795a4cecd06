package recall

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/vectors"
	"github.com/memrt/memrt/runtime/provider"
)

const (
	// modelWait bounds a recall's wait for a model, unless its caller has chosen.
	modelWait = 15 * time.Second
	// awaitedBacklog is the largest backlog that a recall waits for by default.
	// A longer one would make every recall slow and still leave it partial.
	awaitedBacklog = 2000
	// rerankedHits is how many of the best candidates a reranker reads.
	rerankedHits = 30
)

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func (q *Search) modelDeadline() time.Time {
	if q.Request.Wait == 0 && time.Until(q.Allowed.Point.Deadline) > modelWait {
		return time.Now().Add(modelWait)
	}
	return q.Allowed.Point.Deadline
}

// withModel calls a model under a deadline, and turns its failure into a reason.
// A deadline that projections have used up still leaves the model a moment.
func withModel[T any](ctx context.Context, deadline time.Time, role string, call func(context.Context) (T, error)) (result T, reason string) {
	ctx, cancel := context.WithTimeout(ctx, max(time.Until(deadline), time.Second))
	defer cancel()
	result, err := call(ctx)
	switch {
	case err == nil:
		return result, ""
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return result, fmt.Sprintf("the %s did not answer in time; `memrt provider check` waits for it, and for any download of its model", role)
	default:
		return result, vectors.ModelFailure(ctx, role, err)
	}
}

// rankByMeaning asks the arm that takes the question's vector.
func (q *Search) rankByMeaning(ctx context.Context, name string) error {
	arguments := map[string]any{"limit": q.Depth()}
	if q.Allowed.Point.Exact {
		arguments["known_by"] = q.Allowed.Point.Offset
	}
	backlog := reads.Answer{Status: health.OK}
	switch {
	case q.Request.Vector != nil:
		arguments["vector"] = q.Request.Vector
		if q.Request.VectorModel != "" {
			arguments["model"] = q.Request.VectorModel
		}
	case q.Vectors.Worker == nil:
		backlog = reads.Answer{Status: health.Unavailable, Reason: "no embedder is set: see MEMRT_EMBEDDER, or Options.Embedder in Go"}
	case q.Allowed.Offsets.IsEmpty():
		q.record(name, rank.Ranking{}, backlog)
		return nil
	default:
		var err error
		if backlog, err = q.embedQuestion(ctx, arguments); err != nil {
			return err
		}
	}
	if backlog.Status == health.Unavailable {
		q.record(name, rank.Ranking{}, backlog)
		return ctx.Err()
	}
	now, err := q.Reads.Present(ctx, q.Allowed.Point)
	if err != nil {
		return err
	}
	ranking, answer, err := q.askArm(ctx, name, arguments, now)
	q.record(name, ranking, answer.LimitedBy(backlog))
	return err
}

// embedQuestion adds the question's vector and model to arguments, and waits for
// the events in scope to be embedded. The answer says what is still lacking.
func (q *Search) embedQuestion(ctx context.Context, arguments map[string]any) (reads.Answer, error) {
	deadline := q.modelDeadline()
	model, reason := withModel(ctx, deadline, "embedder", func(ctx context.Context) (provider.Model, error) {
		model, err := q.Vectors.Worker.Model(ctx)
		if err != nil {
			return model, err
		}
		vectors, err := q.Vectors.Worker.Embed(ctx, model, provider.Question, []string{embedding.Split(q.topic, model.MaxTokens)[0].Text})
		if err == nil {
			arguments["vector"], arguments["model"] = vectors[0], model.Name
			model.Dimensions = len(vectors[0])
			err = new(event.EmbeddingDerived).SetVector(vectors[0])
		}
		return model, err
	})
	if reason != "" {
		return reads.Answer{Status: health.Unavailable, Reason: reason}, nil
	}
	q.Model = model
	pending, err := q.catchUpEmbedding(ctx, model, deadline)
	reason = q.Vectors.BacklogReason(ctx, q.Allowed.Point.Tenant, pending)
	return reads.Answer{Status: health.Of(true, reason), Reason: reason, Offset: q.Allowed.Point.Offset}, err
}

// catchUpEmbedding returns how many events in scope have no vector after a wait.
func (q *Search) catchUpEmbedding(ctx context.Context, model provider.Model, deadline time.Time) (pending uint64, err error) {
	count := func() error {
		missing, _, err := q.Vectors.Missing(ctx, &q.Allowed, model, 0)
		pending = missing.Count
		return err
	}
	if err := count(); err != nil || pending == 0 {
		return 0, err
	}
	tenant := q.Allowed.Point.Tenant
	q.Vectors.Worker.Hurry(tenant)
	err = q.Vectors.Await(ctx, tenant, deadline, 1, func(p embedding.Progress) (bool, error) {
		// With no daemon, only those who ask ever work the backlog off.
		if q.Request.Wait == 0 && max(p.Left, pending) > awaitedBacklog && (!q.Background.Lazy || p.Done >= awaitedBacklog/10) {
			return true, nil
		}
		err := count()
		return pending == 0, err
	})
	if err == nil && pending > 0 {
		err = count()
	}
	return pending, err
}

// rerank orders the best candidates again. If it cannot, they stay as they are
// and the answer says why.
func (q *Search) rerank(ctx context.Context) error {
	if q.Reranker == nil {
		q.Arms[rank.RerankSignal] = Arm{Status: health.Unavailable, Reason: "no reranker is set: see MEMRT_RERANKER, or Options.Reranker in Go"}
		return nil
	}
	hits, err := q.Leading(ctx, rerankedHits)
	if err != nil {
		return err
	}
	texts := make([]string, len(hits))
	for i, hit := range hits {
		texts[i] = hit.Text
	}
	scores, reason := withModel(ctx, q.modelDeadline(), "reranker", func(ctx context.Context) ([]float32, error) {
		if len(texts) < 2 || q.Request.Query == "" {
			return nil, nil
		}
		scores, err := q.Reranker.Rerank(ctx, q.Request.Query, texts)
		if err == nil && len(scores) != len(texts) {
			return nil, fmt.Errorf("the reranker gave %d scores for %d texts", len(scores), len(texts))
		}
		return scores, err
	})
	q.Arms[rank.RerankSignal] = (Arm{Status: health.Of(reason == "", ""), Reason: reason, Hits: len(scores)})
	if reason == "" {
		rank.Rerank(q.Ranked, scores)
	}
	return ctx.Err()
}
