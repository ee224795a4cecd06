package trust

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/replay"
)

// maxAttempts bounds the tries of a write that others overtake.
const maxAttempts = 20

// wasOvertaken reports whether a write failed because its entity had an event after the offset that it expected.
func wasOvertaken(err error) bool {
	refusal, ok := errors.AsType[*event.Error](err)
	return ok && refusal.Field == "expected_offset"
}

// endIfCurrent has the log refuse the write if anything came to the entity after the check, and then checks again.
func (s *Service) endIfCurrent(ctx context.Context, tenant string, request RetractRequest, value json.RawMessage, metadata map[string]any) (Claimed, error) {
	given := request.ExpectedOffset
	for range maxAttempts {
		head, err := s.Log.Head(ctx, tenant)
		if err == nil {
			err = s.checkCurrent(ctx, tenant, request.Supersedes, request.ID)
		}
		if err != nil {
			return Claimed{}, err
		}
		request.ExpectedOffset = new(min(head, *cmp.Or(given, &head)))
		claimed, err := s.end(ctx, tenant, request, value, metadata)
		if !wasOvertaken(err) || given != nil && *given <= head {
			return claimed, err
		}
	}
	return Claimed{}, fault.Conflict("other writes to its entity overtook this one %d times: try again", maxAttempts)
}

// checkCurrent refuses a memory that has ended, unless the event byID is known: a retry stores nothing.
func (s *Service) checkCurrent(ctx context.Context, tenant, id, byID string) error {
	target, err := access.View(ctx, s.Log, tenant).ByID(ctx, id)
	if errors.Is(err, fault.ErrNotFound) {
		return nil // The write itself says why that is.
	} else if err != nil {
		return err
	}
	history, err := (&replay.Reader{Log: s.Log, Tenant: tenant}).Entity(ctx, target.EntityID)
	if err != nil || history.At(target.Offset).EndedBy == nil {
		return err
	}
	// After the history, since a first try may be stored while its retry is checked.
	switch _, err := s.Log.ByID(ctx, tenant, byID); {
	case errors.Is(err, log.ErrForgotten):
		return nil
	case !errors.Is(err, fault.ErrNotFound):
		return err
	}
	return fault.Conflict("the memory %.200q has been replaced or withdrawn: `memrt why` shows what has become of it", id)
}
