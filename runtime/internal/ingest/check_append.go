package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
)

// CheckAppendRequest is a batch to try.
type CheckAppendRequest struct {
	Tenant string        `json:"-"`
	Events []event.Event `json:"events"`
	// Earlier counts the first events, which an earlier batch will have stored. They
	// are here only for the corrections and retractions that name them.
	Earlier int `json:"earlier,omitempty"`
}

// CheckAppend stores nothing, and refuses a batch as [Store.Append] would now: for
// its envelopes, schemas, corrections, forgotten sources, and ids that stored events
// have. It counts what would be appended. It does not judge expected_offset or
// expected_version, or the batch's ids against each other.
func (s *Service) CheckAppend(ctx context.Context, request CheckAppendRequest) (Appended, error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return Appended{}, err
	}
	if request.Earlier < 0 || request.Earlier > len(request.Events) {
		return Appended{}, fault.Invalid("earlier is %d, and the batch has %d events", request.Earlier, len(request.Events))
	}
	batch := slices.Clone(request.Events)
	for i := range batch[:request.Earlier] {
		// As a target a correction is like an observation, which needs no target of its own.
		if batch[i].Type == event.TypeMemoryCorrected {
			batch[i].Type = event.TypeMemoryObserved
		}
	}
	if batch, err = s.Admit(ctx, tenant, "", batch); err != nil {
		return Appended{}, err
	}
	var result Appended
	for i := request.Earlier; i < len(batch); i++ {
		switch duplicate, err := s.checkNew(ctx, tenant, &batch[i]); {
		case err != nil:
			return Appended{}, fault.AtIndex(err, i)
		case duplicate:
			result.Duplicates++
		default:
			result.Appended++
		}
	}
	return result, nil
}

func (s *Service) checkNew(ctx context.Context, tenant string, e *event.Event) (duplicate bool, err error) {
	stored, err := s.Log.ByID(ctx, tenant, e.ID)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return true, nil
	case errors.Is(err, fault.ErrNotFound):
		return false, s.Eraser.CheckSources(ctx, tenant, e)
	case err == nil && !e.Repeats(&stored):
		return false, &event.Error{Kind: fault.ErrConflict, Field: "id", Reason: fmt.Sprintf("is %.200q, which the tenant has for other content", e.ID)}
	}
	return true, err
}
