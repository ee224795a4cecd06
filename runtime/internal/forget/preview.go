package forget

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/rank"
)

// A dry run shows maxTexts of the selected events and as many of the derived, and reads at most maxRead of each to find them.
const maxTexts, maxRead = 20, 200

// eraseAsExpected holds an erasure to the plan of a dry run, if one is given. To a dry run it adds its own plan, and texts.
func (s *Service) eraseAsExpected(ctx context.Context, request eraser.Request, expected string) (eraser.Forgotten, error) {
	var plan *erasure.Plan
	request.Review = func(made *erasure.Plan) error {
		plan = made
		if expected != "" && len(plan.Types) > 0 && plan.Digest() != expected {
			return fault.Conflict("other events would go than the dry run found, so nothing was forgotten: make the dry run again")
		}
		return nil
	}
	forgotten, err := s.Eraser.Erase(ctx, request)
	if err != nil || !request.DryRun {
		return forgotten, err
	}
	forgotten.Plan = plan.Digest()
	// The right to write is enough to delete a user's memories.
	if !access.MayRead(ctx) {
		return forgotten, nil
	}
	for _, derived := range []bool{false, true} {
		events := slices.DeleteFunc(slices.Clone(plan.Written()), func(e erasure.Written) bool { return e.Derived != derived })
		texts, more, err := s.newestTexts(ctx, request.Tenant, events)
		if err != nil {
			return eraser.Forgotten{}, err
		}
		forgotten.Texts, forgotten.MoreTexts = append(forgotten.Texts, texts...), forgotten.MoreTexts || more
	}
	return forgotten, nil
}

func (s *Service) newestTexts(ctx context.Context, tenant string, events []erasure.Written) (texts []eraser.ForgottenText, more bool, _ error) {
	slices.SortFunc(events, func(a, b erasure.Written) int { return cmp.Compare(b.Offset, a.Offset) })
	for i, written := range events {
		if len(texts) == maxTexts || i == maxRead {
			return texts, true, nil
		}
		e, err := s.Log.ByOffset(ctx, tenant, written.Offset)
		text := ""
		// A session leaves many keywords and file names in the graph, which would crowd out what was said.
		if err == nil && (!written.Derived || !captured.IsLandmark(&e)) {
			text, err = s.Reads.Text(ctx, tenant, &e)
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) { // Another erasure may have taken it.
			return nil, false, err
		}
		if excerpt := rank.ExcerptAt(text, 0); text != "" {
			texts = append(texts, eraser.ForgottenText{
				ID: e.ID, EntityID: e.EntityID, EventType: e.Type, Text: excerpt, Truncated: excerpt != text, Derived: written.Derived,
			})
		}
	}
	return texts, false, nil
}
