package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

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

// Impatient is an option of a search that someone is held up by. It waits only so long
// for a model, and not at all for events to be embedded. Nor does it report those.
func Impatient(modelWait time.Duration) func(*Search) {
	return func(q *Search) { q.impatientUntil = time.Now().Add(modelWait) }
}

// rankByMeaning asks the arm that takes the question's vector. The scores that it records
// are closeness (see [vectors.Scale]), but for a caller's own vector, which gets cosines.
func (q *Search) rankByMeaning(ctx context.Context, name string) (err error) {
	var found finding
	switch {
	case q.Request.Vector != nil:
		found.ranking, found.answer, err = q.askByVector(ctx, name, q.Request.Vector, q.Request.VectorModel, &q.Allowed)
	case q.Vectors.Worker == nil:
		found.answer = reads.Answer{Status: health.Unavailable, Reason: "no embedder is set: see MEMRT_EMBEDDER, or Options.Embedder in Go"}
	default:
		found, err = q.searchSpaces(ctx, name)
	}
	q.Model = found.model
	q.record(name, found.ranking, found.answer)
	return cmp.Or(err, ctx.Err())
}

func (q *Search) askByVector(ctx context.Context, name string, vector []float32, model string, within *reads.Allowed) (rank.Ranking, reads.Answer, error) {
	arguments := map[string]any{"vector": vector, "limit": q.Depth()}
	if model != "" {
		arguments["model"] = model
	}
	if q.Allowed.Point.Exact {
		arguments["known_by"] = q.Allowed.Point.Offset
	}
	now, err := q.Reads.Present(ctx, q.Allowed.Point)
	if err != nil {
		return rank.Ranking{}, reads.Answer{}, err
	}
	return q.askArm(ctx, name, arguments, within, now)
}

// finding is what a search by meaning gave, in one space or in all.
type finding struct {
	ranking rank.Ranking
	answer  reads.Answer
	// model is zero if the question could not be embedded.
	model provider.Model
	// pending counts the events in scope that have no vector.
	pending uint64
}

// searchSpaces searches each space that has events in scope, and merges the hits.
// While any space answers, the failure of another only makes the answer partial.
func (q *Search) searchSpaces(ctx context.Context, name string) (all finding, _ error) {
	all.answer.Status = health.OK
	parts, err := q.Vectors.Parts(ctx, &q.Allowed)
	if err != nil || len(parts) == 0 {
		return all, err
	}
	found := make([]finding, len(parts))
	var group errgroup.Group
	for i := range parts {
		group.Go(func() (err error) {
			found[i], err = q.searchSpace(ctx, name, &parts[i])
			return err
		})
	}
	err = group.Wait()
	if err != nil || !slices.ContainsFunc(found, func(f finding) bool { return f.answer.Status != health.Unavailable }) {
		return found[0], err
	}
	pending := map[*vectors.Space]uint64{}
	for i, f := range found {
		if f.answer.Status == health.Unavailable {
			f.answer.Status = health.Partial
		}
		all.ranking.Hits = append(all.ranking.Hits, f.ranking.Hits...)
		all.answer, all.model = f.answer.LimitedBy(all.answer), cmp.Or(all.model, f.model)
		pending[parts[i].Space] = f.pending
	}
	slices.SortStableFunc(all.ranking.Hits, func(a, b rank.Scored) int { return cmp.Compare(b.Score, a.Score) })
	reason := q.Vectors.BacklogReason(ctx, q.Allowed.Point.Tenant, pending)
	if reason != "" && q.Background.Lazy && (q.Allowed.Point.Exact || q.Request.IncludeHidden) {
		reason += " (a replaced update of a node is embedded only while a recall needs it, so ask again with a longer wait)"
	}
	all.answer = all.answer.LimitedBy(reads.Answer{Status: health.Of(true, reason), Reason: reason})
	return all, nil
}

func (q *Search) searchSpace(ctx context.Context, name string, part *vectors.Part) (f finding, err error) {
	deadline := q.modelDeadline()
	question, reason := q.embedQuestion(ctx, deadline, part.IsCompanion, func(ctx context.Context) (vectors.Question, error) {
		return part.EmbedQuestion(ctx, q.topic)
	})
	if reason != "" {
		return finding{answer: reads.Answer{Status: health.Unavailable, Reason: reason}}, nil
	}
	f.model = question.Model
	if part.NeedsBridge(q.topic) {
		var bridged vectors.Question
		bridged, reason = q.embedQuestion(ctx, deadline, true, func(ctx context.Context) (vectors.Question, error) {
			return q.Vectors.EmbedOverBridge(ctx, f.model, q.topic)
		})
		if reason == "" {
			question = bridged
		}
	}
	if q.impatientUntil.IsZero() {
		if f.pending, err = q.catchUpEmbedding(ctx, part, f.model, deadline); err != nil {
			return f, err
		}
	}
	f.ranking, f.answer, err = q.askByVector(ctx, name, question.Vector, f.model.Name, &part.Allowed)
	for i, hit := range f.ranking.Hits {
		f.ranking.Hits[i].Score = question.Scale.Closeness(hit.Score)
	}
	f.answer = f.answer.LimitedBy(reads.Answer{Status: health.Of(true, reason), Reason: reason})
	return f, err
}

// embedQuestion calls a model for as long as the search may wait, and turns its failure into a reason.
func (q *Search) embedQuestion(
	ctx context.Context, deadline time.Time, isCompanion bool, embed func(context.Context) (vectors.Question, error),
) (question vectors.Question, reason string) {
	role := "embedder"
	if isCompanion {
		role = "embedder for other languages than English"
	}
	switch {
	case !q.impatientUntil.IsZero():
		deadline = q.impatientUntil
	case !isCompanion:
		return withModel(ctx, deadline, role, embed)
	case time.Until(deadline) < time.Second:
		deadline = time.Now().Add(time.Second)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	question, err := embed(ctx)
	switch {
	case err == nil:
		return question, ""
	case !errors.Is(ctx.Err(), context.DeadlineExceeded):
		return question, vectors.ModelFailure(ctx, role, err)
	case isCompanion:
		return question, "the " + role + " is still being fetched or loaded; `memrt provider check --multilingual` waits for it"
	default:
		return question, "the model is still loading, or did not answer in time"
	}
}

// catchUpEmbedding returns how many of a part's events have no vector after a wait.
func (q *Search) catchUpEmbedding(ctx context.Context, part *vectors.Part, model provider.Model, deadline time.Time) (pending uint64, err error) {
	count := func() error {
		missing, _, err := part.Missing(ctx, model, 0)
		pending = missing.Count
		return err
	}
	if err := count(); err != nil || pending == 0 {
		return 0, err
	}
	tenant := q.Allowed.Point.Tenant
	part.Want()
	err = part.Await(ctx, tenant, deadline, 1, func(p embedding.Progress) (bool, error) {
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
