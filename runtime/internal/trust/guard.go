package trust

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/sdk/abi"
)

// CheckClaims refuses a correction or retraction whose target is wrong, or is
// not its writer's to end, and any event that would pass for an approved record.
// A batch that has none of these reads nothing.
func (s *Service) CheckClaims(ctx context.Context, tenant string, batch []event.Event) error {
	check := claimCheck{Service: s, tenant: tenant, view: access.View(ctx, s.Log, tenant)}
	for i := range batch {
		var err error
		e := &batch[i]
		if e.EntityID == event.RecordsEntity && e.Stamp.Route != event.RouteApproval {
			err = check.excuseRetry(ctx, e, false, &event.Error{Kind: fault.ErrForbidden, Field: "entity_id", Reason: fmt.Sprintf(
				"is %s, where only an approval makes, revises or withdraws a record: propose a lesson instead", e.EntityID)})
		} else if id, ok := log.Supersedes(e); ok {
			check.passed(batch[:i])
			err = check.admit(ctx, e, id)
		}
		if err != nil {
			return fault.AtIndex(err, i)
		}
	}
	return nil
}

// passed notes the events of the batch that a later one may name.
func (c *claimCheck) passed(events []event.Event) {
	if c.earlier == nil {
		c.earlier = map[string]*event.Event{}
	}
	for ; c.noted < len(events); c.noted++ {
		if e := &events[c.noted]; c.earlier[e.ID] == nil {
			c.earlier[e.ID] = e
		}
	}
}

// claimCheck holds what the events of one batch share.
type claimCheck struct {
	*Service
	tenant  string
	view    *scope.View
	earlier map[string]*event.Event
	noted   int
	// policy is nil until it is needed.
	policy *rules.Policy
}

func (c *claimCheck) admit(ctx context.Context, e *event.Event, targetID string) error {
	target, err := c.Log.ByID(ctx, c.tenant, targetID)
	forgotten, seen := errors.Is(err, log.ErrForgotten), false
	// What is stored comes first: an earlier event of the batch with its id is a
	// mere repeat, and the stamp that counts is the original's.
	if pending := c.earlier[targetID]; pending != nil && errors.Is(err, fault.ErrNotFound) && !forgotten {
		target, err = *pending, nil
	}
	if err == nil {
		seen, err = c.view.Sees(ctx, &target)
	}
	switch {
	case err != nil && !errors.Is(err, fault.ErrNotFound):
		return err
	case forgotten && !access.IsBound(ctx):
		err = eraser.RefuseForgotten(targetID)
	case !seen:
		err = eraser.RefuseTarget(fault.ErrInvalid, targetID, "but the tenant %q has no such event: give the id of the memory to end", c.tenant)
	default:
		err = c.judge(ctx, e, &target)
	}
	if _, refused := errors.AsType[*event.Error](err); refused {
		err = c.excuseRetry(ctx, e, forgotten, err)
	}
	if err != nil || strings.HasPrefix(e.ID, ingest.StandInName) {
		return err
	}
	return c.keepScope(ctx, e, &target)
}

// keepScope makes an event state the scope that it inherits, which would be lost with its target.
func (c *claimCheck) keepScope(ctx context.Context, e, target *event.Event) error {
	stored, err := c.Log.ByID(ctx, c.tenant, e.ID)
	switch {
	case err == nil:
		scope.Repeat(e, &stored)
		return nil
	case errors.Is(err, fault.ErrNotFound):
		return c.view.Restate(ctx, e, target)
	}
	return err
}

// excuseRetry lifts a refusal from an event whose id the log knows, since the log
// will store nothing: it answers that the event is a duplicate, or a conflict.
func (c *claimCheck) excuseRetry(ctx context.Context, e *event.Event, targetForgotten bool, refusal error) error {
	stored, err := c.Log.ByID(ctx, c.tenant, e.ID)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return nil
	case errors.Is(err, fault.ErrNotFound):
		return refusal
	case err != nil:
		return err
	}
	if now, ok := log.Supersedes(&stored); ok && targetForgotten {
		// Erasure may have pointed the stored event at what its target had hidden.
		*e, err = log.Repointed(*e, &event.Event{ID: now})
	}
	return err
}

func (c *claimCheck) judge(ctx context.Context, e, target *event.Event) error {
	key, isFact := log.ClaimedKey(target)
	switch given := bind.StringMember(e.Payload, "key"); {
	case target.Type == event.TypeMemoryRetracted:
		return eraser.RefuseTarget(fault.ErrInvalid, target.ID, "which is a retraction, and nothing undoes one: observe the value again")
	case !isFact && !c.recallable(target):
		return eraser.RefuseTarget(fault.ErrInvalid, target.ID, "which is no memory: this %s has no text for recall", target.Type)
	case target.EntityID != e.EntityID:
		return eraser.RefuseTarget(fault.ErrInvalid, target.ID, "which is about the entity %.200q, not %.200q", target.EntityID, e.EntityID)
	case isFact && key != given:
		return eraser.RefuseTarget(fault.ErrInvalid, target.ID, "which is about the key %.200q, not %.200q", key, given)
	case captured.IsSummary(target):
		return c.judgeSummary(ctx, target)
	case !isFact || target.Stamp.Source == "" || target.Stamp.Source == e.Stamp.Source:
		return nil
	}
	return c.judgeSource(ctx, e, target, key)
}

// judgeSource keeps the word of an authoritative source from all other sources.
func (c *claimCheck) judgeSource(ctx context.Context, e, target *event.Event, key string) (err error) {
	if c.policy == nil {
		if c.policy, _, err = c.readPolicy(ctx, c.tenant, 0); err != nil {
			return err
		}
	}
	if a := c.policy.Covering(target.Stamp.Source, key); a != nil && c.policy.Covering(e.Stamp.Source, key) == nil {
		return eraser.RefuseTarget(fault.ErrForbidden, target.ID,
			"which is the word of %.200q, an authority on %.200q: write as an authoritative source, or observe your value, which will show as overruled",
			target.Stamp.Source, a.Domain)
	}
	return nil
}

func (c *claimCheck) recallable(e *event.Event) bool {
	texts := c.Reads.Setup.For(c.tenant).Texts
	return !strings.HasPrefix(e.Type, abi.ReservedPrefix) && (bind.NeedsHistory(e.Type) || texts.Of(e.Type, e.Payload) != "")
}

// judgeSummary refuses to end a version that has been replaced. That would stop
// the summary at the newer one, which would stay in recall.
func (c *claimCheck) judgeSummary(ctx context.Context, target *event.Event) error {
	latest, err := captured.LatestSummary(ctx, c.Log, captured.SessionOf(c.tenant, target))
	if err != nil || latest.Offset <= target.Offset {
		return err
	}
	return eraser.RefuseTarget(fault.ErrConflict, target.ID, "which is an earlier version of a session's summary: end the current one, %q", latest.ID)
}
