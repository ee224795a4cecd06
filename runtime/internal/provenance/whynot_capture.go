package provenance

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/recall"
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
	id := captured.ShapedID(e)
	if id == "" && e.Type != captured.TypeShaped {
		return nil, nil
	}
	other, _, err := in.then.Find(ctx, cmp.Or(id, e.ID+captured.RawSuffix))
	if other != nil && id == "" && captured.ShapedID(other) != e.ID {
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
	if twin != nil && in.q.Cuts[e.Offset] == recall.CutAsDuplicate {
		e, twin = twin, e
	}
	if err := in.judge(ctx, e); err != nil {
		return err
	}
	if in.Reason == AbsenceNoMatch && captured.IsSummary(e) && !captured.IsEnriched(e) && in.service.Agent.Summariser != nil {
		reason := "the summariser has not rewritten it"
		if access.SeesStore(ctx) {
			// The last failure may name the model's server, or another project's session.
			reason = in.service.Agent.NotEnrichedReason(in.then.At.Tenant)
		}
		in.conclude(AbsenceNotEnriched, "Run `memrt sync`, which asks the summariser again, or use words that the plain summary has.",
			"No search finds this plain summary for the query, and there is no richer one: %s", reason)
	}
	if !in.q.Request.AsOf.IsZero() {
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
	record, err := in.service.Delivery.LastDelivery(ctx, in.then.At.Tenant, sessionID, memoryID)
	if record != nil {
		in.Delivery = &DeliveryFinding{
			SessionID: recall.ClaimedSource(&record.Event).SessionID, PromptID: record.PromptID, RecordedAt: record.Event.RecordedAt,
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
		in.conclude(AbsenceOverBudget, "Have the agent recall it, or give deliveries a larger budget.",
			"It was chosen for the session %q at %s, and did not fit in %d tokens.", sessionID, d.RecordedAt.Format(time.RFC3339), d.MaxTokens)
	case d != nil:
		in.conclude(AbsenceDelivered, "Nothing was lost on the way. It is given again only after a compaction.",
			"The session %q was given it at %s.", sessionID, d.RecordedAt.Format(time.RFC3339))
	case in.Reason == AbsenceDelivered:
		in.conclude(AbsenceNoMatch, "Check the session's id and project. A hook offers only what is close to a prompt, and not a session's own steps: have the agent recall it.",
			"This recall returns it, at rank %d, but no recorded delivery to the session %q chose it.", in.Rank, sessionID)
	}
}
