package runtime

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// DeliveryFinding is what a hook's delivery did with a memory.
type DeliveryFinding struct {
	SessionID string `json:"session_id"`
	// PromptID is empty at the start of a session.
	PromptID   string    `json:"prompt_id,omitempty"`
	RecordedAt time.Time `json:"recorded_at"`
	// Cut means that it was chosen, and did not fit in MaxTokens.
	Cut       bool `json:"cut"`
	MaxTokens int  `json:"max_tokens"`
}

// twin returns the other event of a captured tool call, which is stored both raw
// and shaped, or nil.
func (in *inquiry) twin(ctx context.Context, e *event.Event) (*event.Event, error) {
	id := shapedID(e)
	if id == "" && e.Type != typeShaped {
		return nil, nil
	}
	other, _, err := in.then.find(ctx, cmp.Or(id, e.ID+rawSuffix))
	if other != nil && id == "" && shapedID(other) != e.ID {
		return nil, err
	}
	return other, err
}

// judgeCaptured is [inquiry.judge], with what capture adds to a memory's way:
// recall keeps one event of a call, a summary may await its model, and a hook
// has a budget of its own.
func (in *inquiry) judgeCaptured(ctx context.Context, e *event.Event, deliveredTo string) error {
	twin, err := in.twin(ctx, e)
	if err != nil {
		return err
	}
	if twin != nil && in.q.cuts[e.Offset] == CutAsDuplicate {
		e, twin = twin, e
	}
	if err := in.judge(ctx, e); err != nil {
		return err
	}
	if in.Reason == AbsenceNoMatch && isSummary(e) && !isEnriched(e) && in.q.options.Capture.Summariser != nil {
		reason := "the summariser has not rewritten it"
		if seesStore(ctx) {
			// The last failure may name the model's server, or another project's session.
			reason = in.q.notEnrichedReason(in.then.at.Tenant)
		}
		in.conclude(AbsenceNotEnriched, "Run `memrt sync`, which asks the summariser again, or use words that the plain summary has.",
			"No arm finds this plain summary for the query, and there is no richer one: %s", reason)
	}
	if !in.q.request.AsOf.IsZero() {
		return nil
	}
	for _, one := range []*event.Event{e, twin} {
		if one != nil && (in.Delivery == nil || in.Delivery.Cut) {
			if err := in.findDelivery(ctx, deliveredTo, one.ID); err != nil {
				return err
			}
		}
	}
	if deliveredTo != "" {
		in.judgeDelivery(deliveredTo)
	}
	return nil
}

func (in *inquiry) findDelivery(ctx context.Context, sessionID, memoryID string) error {
	record, err := in.q.lastDelivery(ctx, in.then.at.Tenant, sessionID, memoryID)
	if record != nil {
		in.Delivery = &DeliveryFinding{
			SessionID: claimedSource(&record.event).SessionID, PromptID: record.PromptID, RecordedAt: record.event.RecordedAt,
			Cut: !slices.Contains(record.Delivered, memoryID), MaxTokens: record.MaxTokens,
		}
	}
	return err
}

// judgeDelivery lets the record of what a session was given outweigh a recall
// of today. With no record, a step that loses the memory today stays the reason.
func (in *inquiry) judgeDelivery(sessionID string) {
	switch d := in.Delivery; {
	case d != nil && d.Cut:
		in.conclude(AbsenceOverBudget, "Raise the delivery's max_tokens, or have the agent recall it.",
			"It was chosen for the session %q at %s, and did not fit in %d tokens.", sessionID, d.RecordedAt.Format(time.RFC3339), d.MaxTokens)
	case d != nil:
		in.conclude(AbsenceDelivered, "Nothing was lost on the way. It is given again only after a compaction.",
			"The session %q was given it at %s.", sessionID, d.RecordedAt.Format(time.RFC3339))
	case in.Reason == AbsenceDelivered:
		in.conclude(AbsenceNoMatch, "Check the session's id and project. A hook offers only what is close to a prompt, and not a session's own steps: have the agent recall it.",
			"This recall returns it, at rank %d, but no recorded delivery to the session %q chose it.", in.Rank, sessionID)
	}
}
