package provenance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/sdk/abi"
)

// What the search by meaning lacks when a provider is at fault, and not an index.
const (
	lacksEmbedding = "has no embedding of it"
	lacksModel     = "has no answer from the model"
)

// askArms notes each arm's rank of an event. An arm that left it out is asked
// about that event alone, which tells a poor match from none, and from a gap in the index.
func (in *inquiry) askArms(ctx context.Context, offset uint64) (err error) {
	alone := reads.Allowed{Answer: reads.Answer{Status: health.OK}, Offsets: roaring64.BitmapOf(offset), Point: in.q.Allowed.Point}
	if alone.Bitmap, err = alone.Offsets.ToBytes(); err != nil {
		return err
	}
	for name, arm := range in.q.Chosen {
		finding, hits := in.Arms[name], in.q.Rankings[name].Hits
		switch i := slices.IndexFunc(hits, func(hit rank.Scored) bool { return hit.Offset == offset }); {
		case i >= 0:
			finding.Rank, finding.Score = i+1, hits[i].Score
		case arm.Role == abi.RoleMeaning:
			err = in.askVectors(ctx, &alone, &finding)
		case arm.Role != abi.RoleLinks:
			err = in.askAlone(ctx, name, &alone, &finding)
		case finding.Status == health.Unavailable && len(in.q.Chosen) == 1:
			finding.Lacks = "cannot answer: " + finding.Reason
		}
		in.Arms[name] = finding
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *inquiry) askAlone(ctx context.Context, name string, alone *reads.Allowed, finding *ArmFinding) error {
	var ranking rank.Ranking
	offset := alone.Offsets.Minimum()
	answer, err := in.q.Reads.ConsultNamed(ctx, name, alone.Point, in.q.Chosen[name].Query, map[string]any{"query": in.q.Request.Query, "limit": 1}, alone.Bitmap, &ranking)
	switch {
	case err != nil:
		return err
	case answer.Status == health.Unavailable:
		finding.Lacks = "cannot answer: " + answer.Reason
	case finding.Status == health.Unavailable:
		finding.Lacks = "could not answer: " + finding.Reason
	case len(ranking.Hits) > 0 && ranking.Hits[0].Offset == offset:
		finding.Score = ranking.Hits[0].Score
	case answer.Offset < offset:
		finding.Lacks = fmt.Sprintf("has not reached offset %d: %s", offset, answer.Reason)
	case answer.HasSkipped():
		letters, err := in.service.Plugins.DeadLetters(ctx, setup.ProjectionRequest{Tenant: alone.Point.Tenant, Plugin: name})
		if i := slices.IndexFunc(letters.Letters, func(l plugins.DeadLetter) bool { return l.Offset == offset }); i >= 0 {
			finding.Lacks = "has passed it over as a dead letter: " + letters.Letters[i].Reason
		}
		if !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (in *inquiry) askVectors(ctx context.Context, alone *reads.Allowed, finding *ArmFinding) error {
	switch q := in.q; {
	case finding.Status == health.OK:
	case q.Request.Vector != nil || q.Vectors.Worker == nil:
		// With no model, only a recall that rests on this arm has lost anything.
		if finding.Status == health.Unavailable && (q.Request.Vector != nil || len(q.Chosen) == 1) {
			finding.Lacks = "cannot answer: " + finding.Reason
		}
	case q.Model.Name == "":
		finding.Lacks = lacksModel
	default:
		pending, answer, err := q.Vectors.Backlog(ctx, alone)
		if answer.Status == health.Unavailable {
			finding.Lacks = "cannot answer: " + answer.Reason
		} else if pending > 0 {
			finding.Lacks = lacksEmbedding
		}
		return err
	}
	return nil
}
