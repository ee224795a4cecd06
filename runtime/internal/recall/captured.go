package recall

import (
	"context"
	"errors"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/shape"
	"github.com/memrt/memrt/sdk/abi"
)

// readCaptured tells the ranker how much a captured event matters. For raw tool output it
// returns what was shaped from it.
func (q *Search) readCaptured(ctx context.Context, c *rank.Candidate, e *event.Event) (shaped *event.Event, _ error) {
	const mostImportant = 10
	c.Landmark = captured.IsLandmark(e)
	if id := captured.ShapedID(e); id != "" {
		twin, err := q.Log.ByID(ctx, q.Allowed.Point.Tenant, id)
		if errors.Is(err, fault.ErrNotFound) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		e, shaped = &twin, &twin
	}
	if step, ok := captured.StepOf(e); ok {
		c.Routine = 1 - float64(min(max(step.Importance, 1), mostImportant))/mostImportant
		c.Statement = step.Type == shape.TypePrompt
		if len(step.Rules) > 0 {
			q.statingRules = append(q.statingRules, step)
		}
	}
	c.Statement = c.Statement || captured.IsRule(e)
	return shaped, nil
}

// keepWordsOnce chooses between a prompt and the rules that were taken from it. The prompt stands for
// a single rule, and gives way to several that are all of it. It goes if one of them was withdrawn.
func (q *Search) keepWordsOnce(ctx context.Context, step *shape.Step, history *replay.Reader) error {
	var offsets []uint64
	stands := true
	for i, id := range slices.Concat([]string{step.ID}, step.Rules) {
		e, err := q.Log.ByID(ctx, q.Allowed.Point.Tenant, id)
		if err == nil && i > 0 && stands {
			stands, err = history.IsLive(ctx, &e)
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		offsets = append(offsets, e.Offset)
	}
	prompt, rule := q.Candidates[offsets[0]], q.Candidates[offsets[1]]
	switch {
	case prompt == nil || len(q.Request.Types) > 0:
	case !stands || step.Narrative == "" && len(step.Rules) > 1 && q.Allowed.Offsets.Contains(offsets[1]):
		delete(q.Candidates, prompt.Offset)
		q.Cuts[prompt.Offset] = CutAsCopy
	case len(step.Rules) == 1 && rule != nil:
		q.Join(prompt, rule)
		q.Cuts[rule.Offset] = CutAsCopy
	}
	return nil
}

// keepOne keeps the better of a call's two scores. It goes to the shaped event,
// unless the question's words are only in the raw output.
func (q *Search) keepOne(ctx context.Context, raw *rank.Candidate, shapedEvent *event.Event) error {
	// clearly is how much better raw output must match to be shown in place of its shape.
	const clearly = 2
	if q.Candidates[raw.Offset] == nil {
		return nil
	}
	if !q.Allowed.Offsets.Contains(shapedEvent.Offset) {
		// Either it was retracted, and its output goes with it, or the request asks for raw output.
		if len(q.Request.Types) == 0 {
			delete(q.Candidates, raw.Offset)
			q.Cuts[raw.Offset] = CutAsDuplicate
		}
		return nil
	}
	kept, dropped := q.Add(shapedEvent.Offset), raw
	if q.Match(raw, abi.RoleKeywords) > clearly*q.Match(kept, abi.RoleKeywords) {
		kept, dropped = dropped, kept
	}
	q.Join(kept, dropped)
	q.Cuts[dropped.Offset] = CutAsDuplicate
	if kept.ID != "" {
		return nil
	}
	if _, err := q.read(ctx, kept); !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	return nil
}
