package runtime

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/recall"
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

func (q *search) modelDeadline() time.Time {
	if q.request.Wait == 0 && time.Until(q.allow.point.Deadline) > modelWait {
		return time.Now().Add(modelWait)
	}
	return q.allow.point.Deadline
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
		return result, modelFailure(ctx, role, err)
	}
}

func modelFailure(ctx context.Context, role string, err error) string {
	if seesStore(ctx) {
		return err.Error()
	}
	return withCause(ctx, "the "+role+" failed", nil)
}

// rankByMeaning is the vector arm.
func (q *search) rankByMeaning(ctx context.Context) error {
	arguments := map[string]any{"limit": q.depth()}
	if q.allow.point.Exact {
		arguments["known_by"] = q.allow.point.Offset
	}
	backlog := Answer{Status: OK}
	switch {
	case q.request.Vector != nil:
		if arguments["vector"] = q.request.Vector; q.request.VectorModel != "" {
			arguments["model"] = q.request.VectorModel
		}
	case q.embedder == nil:
		backlog = Answer{Status: Unavailable, Reason: "no embedder is set: see MEMRT_EMBEDDER, or Options.Embedder in Go"}
	case q.allow.offsets.IsEmpty():
		q.record(vectorPlugin, recall.Ranking{}, backlog)
		return nil
	default:
		var err error
		if backlog, err = q.embedQuestion(ctx, arguments); err != nil {
			return err
		}
	}
	if backlog.Status == Unavailable {
		q.record(vectorPlugin, recall.Ranking{}, backlog)
		return ctx.Err()
	}
	now, err := q.present(ctx, q.allow.point)
	if err != nil {
		return err
	}
	ranking, answer, err := q.askArm(ctx, vectorPlugin, "search", arguments, now)
	q.record(vectorPlugin, ranking, answer.limitedBy(backlog))
	return err
}

// embedQuestion adds the question's vector and model to arguments, and waits for
// the events in scope to be embedded. The answer says what is still lacking.
func (q *search) embedQuestion(ctx context.Context, arguments map[string]any) (Answer, error) {
	deadline := q.modelDeadline()
	model, reason := withModel(ctx, deadline, "embedder", func(ctx context.Context) (provider.Model, error) {
		model, err := q.embedder.Model(ctx)
		if err != nil {
			return model, err
		}
		vectors, err := q.embedder.Embed(ctx, model, provider.Question, []string{embedding.Split(q.topic, model.MaxTokens)[0].Text})
		if err == nil {
			arguments["vector"], arguments["model"] = vectors[0], model.Name
			model.Dimensions = len(vectors[0])
			err = new(event.EmbeddingDerived).SetVector(vectors[0])
		}
		return model, err
	})
	if reason != "" {
		return Answer{Status: Unavailable, Reason: reason}, nil
	}
	q.model = model
	pending, err := q.catchUpEmbedding(ctx, model, deadline)
	reason = q.backlogReason(ctx, q.allow.point.Tenant, pending)
	return Answer{Status: health(true, reason), Reason: reason, Offset: q.allow.point.Offset}, err
}

// catchUpEmbedding returns how many events in scope have no vector after a wait.
func (q *search) catchUpEmbedding(ctx context.Context, model provider.Model, deadline time.Time) (pending uint64, err error) {
	count := func() error {
		missing, _, err := q.missing(ctx, &q.allow, model, 0)
		pending = missing.Count
		return err
	}
	if err := count(); err != nil || pending == 0 {
		return 0, err
	}
	tenant := q.allow.point.Tenant
	q.embedder.Hurry(tenant)
	err = q.awaitEmbedding(ctx, tenant, deadline, 1, func(p embedding.Progress) (bool, error) {
		// With no daemon, only those who ask ever work the backlog off.
		if q.request.Wait == 0 && max(p.Left, pending) > awaitedBacklog && (!q.options.Lazy || p.Done >= awaitedBacklog/10) {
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
func (q *search) rerank(ctx context.Context) error {
	if q.options.Reranker == nil {
		q.arms[recall.RerankSignal] = Arm{Status: Unavailable, Reason: "no reranker is set: see MEMRT_RERANKER, or Options.Reranker in Go"}
		return nil
	}
	hits, err := q.leading(ctx, rerankedHits)
	if err != nil {
		return err
	}
	texts := make([]string, len(hits))
	for i, hit := range hits {
		texts[i] = hit.Text
	}
	scores, reason := withModel(ctx, q.modelDeadline(), "reranker", func(ctx context.Context) ([]float32, error) {
		if len(texts) < 2 || q.request.Query == "" {
			return nil, nil
		}
		scores, err := q.options.Reranker.Rerank(ctx, q.request.Query, texts)
		if err == nil && len(scores) != len(texts) {
			return nil, fmt.Errorf("the reranker gave %d scores for %d texts", len(scores), len(texts))
		}
		return scores, err
	})
	if q.arms[recall.RerankSignal] = (Arm{Status: health(reason == "", ""), Reason: reason, Hits: len(scores)}); reason == "" {
		recall.Rerank(q.ranked, scores)
	}
	return ctx.Err()
}
