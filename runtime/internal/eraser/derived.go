package eraser

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// RefuseForgotten refuses a correction or retraction of a forgotten event.
func RefuseForgotten(targetID string) error {
	return RefuseTarget(fault.ErrInvalid, targetID, "which was forgotten, so there is nothing to end: observe the value instead")
}

// RefuseTarget refuses a correction or retraction because of the event that it names.
func RefuseTarget(kind error, id, format string, args ...any) error {
	return &event.Error{Kind: kind, Field: "payload.supersedes", Reason: fmt.Sprintf("is %.200q, ", id) + fmt.Sprintf(format, args...)}
}

// restsOnOthers reports whether an erasure planned just now would have to know
// of an event.
func restsOnOthers(e event.Event) bool {
	return e.Type == event.TypeMemoryCorrected || e.Type == event.TypeMemoryRetracted || erasure.Sources(&e) != nil
}

// AppendUnlessOrphaned appends a batch, unless it would bring in an event that
// was derived from a forgotten one.
func (s *Service) AppendUnlessOrphaned(ctx context.Context, tenant string, batch []event.Event) ([]event.Ack, error) {
	if !slices.ContainsFunc(batch, restsOnOthers) {
		return s.Log.Append(ctx, tenant, batch)
	}
	if err := s.CheckHold(ctx, tenant); err != nil {
		return nil, err
	}
	defer s.HoldOff(tenant)()
	return storage.UntilFirst(func() ([]event.Ack, error) {
		lastReceipt, err := s.Log.Purge(ctx, tenant)
		for i := 0; i < len(batch) && lastReceipt != 0 && err == nil; i++ {
			err = fault.AtIndex(s.CheckSources(ctx, tenant, &batch[i]), i)
		}
		if err != nil {
			return nil, err
		}
		return s.Log.AppendOn(ctx, tenant, lastReceipt, batch)
	})
}

// CheckSources refuses an event that ends a forgotten one, or was derived from one.
func (s *Service) CheckSources(ctx context.Context, tenant string, e *event.Event) error {
	sources := erasure.Sources(e)
	target, ends := log.Supersedes(e)
	if ends {
		sources = append(sources, target)
	}
	for _, source := range sources {
		if _, err := s.Log.ByID(ctx, tenant, source); !errors.Is(err, log.ErrForgotten) {
			continue
		}
		if _, err := s.Log.ByID(ctx, tenant, e.ID); err == nil || errors.Is(err, log.ErrForgotten) {
			return nil // A retry stores nothing.
		} else if ends && source == target {
			return RefuseForgotten(target)
		}
		return &event.Error{Kind: fault.ErrConflict, Field: "metadata." + event.DerivedFrom, Reason: fmt.Sprintf(
			"names %.200q, which was forgotten: derive the event again without it", source)}
	}
	return nil
}

// ReceiptTypes are those of the record of erasures and revocations.
var ReceiptTypes = []string{log.TypeKey, log.TypeReceipt, access.TypeTokenRevoked}

// IsReceipt reports whether an event is part of the record of erasures and revocations.
func IsReceipt(e *event.Event) bool { return slices.Contains(ReceiptTypes, e.Type) }
