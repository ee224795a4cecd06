package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/internal/recall"
)

// What the vector arm lacks when a provider is at fault, and not an index.
const (
	lacksEmbedding = "has no embedding of it"
	lacksModel     = "has no answer from the model"
)

// askArms notes each arm's rank of an event. An arm that left it out is asked
// about that event alone, which tells a poor match from none, and from a gap in the index.
func (in *inquiry) askArms(ctx context.Context, offset uint64) (err error) {
	alone := allowance{Answer: Answer{Status: OK}, offsets: roaring64.BitmapOf(offset), point: in.q.allow.point}
	if alone.bitmap, err = alone.offsets.ToBytes(); err != nil {
		return err
	}
	for name := range in.q.chosen {
		finding, hits := in.Arms[name], in.q.rankings[name].Hits
		switch i := slices.IndexFunc(hits, func(hit recall.Scored) bool { return hit.Offset == offset }); {
		case i >= 0:
			finding.Rank, finding.Score = i+1, hits[i].Score
		case name == vectorPlugin:
			err = in.askVectors(ctx, &alone, &finding)
		case name != graphPlugin:
			err = in.askAlone(ctx, name, &alone, &finding)
		case finding.Status == Unavailable && len(in.q.chosen) == 1:
			finding.Lacks = "cannot answer: " + finding.Reason
		}
		if in.Arms[name] = finding; err != nil {
			return err
		}
	}
	return nil
}

func (in *inquiry) askAlone(ctx context.Context, name string, alone *allowance, finding *ArmFinding) error {
	var ranking recall.Ranking
	offset := alone.offsets.Minimum()
	answer, err := in.q.consult(ctx, name, alone.point, in.q.chosen[name], map[string]any{"query": in.q.request.Query, "limit": 1}, alone.bitmap, &ranking)
	switch {
	case err != nil:
		return err
	case answer.Status == Unavailable:
		finding.Lacks = "cannot answer: " + answer.Reason
	case finding.Status == Unavailable:
		finding.Lacks = "could not answer: " + finding.Reason
	case len(ranking.Hits) > 0 && ranking.Hits[0].Offset == offset:
		finding.Score = ranking.Hits[0].Score
	case answer.Offset < offset:
		finding.Lacks = fmt.Sprintf("has not reached offset %d: %s", offset, answer.Reason)
	case answer.DeadLetters > 0:
		letters, err := in.q.DeadLetters(ctx, ProjectionRequest{Tenant: alone.point.Tenant, Plugin: name})
		if i := slices.IndexFunc(letters.Letters, func(l DeadLetter) bool { return l.Offset == offset }); i >= 0 {
			finding.Lacks = "has passed it over as a dead letter: " + letters.Letters[i].Reason
		}
		if !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

func (in *inquiry) askVectors(ctx context.Context, alone *allowance, finding *ArmFinding) error {
	switch q := in.q; {
	case finding.Status == OK:
	case q.request.Vector != nil || q.embedder == nil:
		// With no model, only a recall that rests on this arm has lost anything.
		if finding.Status == Unavailable && (q.request.Vector != nil || len(q.chosen) == 1) {
			finding.Lacks = "cannot answer: " + finding.Reason
		}
	case q.model.Name == "":
		finding.Lacks = lacksModel
	default:
		missing, answer, err := q.missing(ctx, alone, q.model, 0)
		if answer.Status == Unavailable {
			finding.Lacks = "cannot answer: " + answer.Reason
		} else if missing.Count > 0 {
			finding.Lacks = lacksEmbedding
		}
		return err
	}
	return nil
}
