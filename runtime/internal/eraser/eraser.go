package eraser

import (
	"context"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/intent"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// Request is an erasure to make.
type Request struct {
	Tenant string
	// Cause goes into the receipt.
	Cause      string
	Selections []erasure.Selection
	DryRun     bool
	// Planned is called with what is about to go. If it fails, nothing does.
	Planned func(*erasure.Plan) error
}

// Erase records an erasure and carries it out.
func (s *Service) Erase(ctx context.Context, request Request) (Forgotten, error) {
	tenant := request.Tenant
	s.turn.Lock()
	defer s.turn.Unlock()
	result, err := storage.UntilFirst(func() (Forgotten, error) {
		if err := s.finish(ctx, tenant); err != nil {
			return Forgotten{}, err
		}
		if err := s.Enforce(ctx, tenant); err != nil {
			return Forgotten{}, err
		}
		return s.record(ctx, request)
	})
	if err == nil && result.Receipt != "" {
		// A caller who leaves must not leave it half done.
		err = s.finish(context.WithoutCancel(ctx), tenant)
	} else if err == nil && !request.DryRun {
		err = s.Log.DiscardRefused(ctx, tenant)
	}
	return result, err
}

// record plans an erasure and stores its receipts.
func (s *Service) record(ctx context.Context, request Request) (Forgotten, error) {
	tenant := request.Tenant
	defer s.Background.Begin("forgetting").End()
	planning := &s.locksOf(tenant).planning
	planning.Lock()
	defer planning.Unlock()
	basis, err := s.Log.Basis(ctx, tenant)
	if err != nil {
		return Forgotten{}, err
	}
	keyEvent, err := s.Log.ByID(ctx, tenant, log.KeyID)
	if errors.Is(err, fault.ErrNotFound) {
		keyEvent, err = log.NewKey(), nil
	}
	if err != nil {
		return Forgotten{}, err
	}
	key, err := log.ReadKey(&keyEvent)
	if err != nil {
		return Forgotten{}, err
	}
	plan, err := erasure.Make(ctx, s.Log, tenant, key, request.Selections)
	if err != nil {
		return Forgotten{}, err
	}
	result := Forgotten{Events: plan.Selected, Derived: plan.Derived, Types: plan.Types, DryRun: request.DryRun}
	if request.DryRun || len(plan.Types) == 0 {
		return result, nil
	}
	if err := request.Planned(plan); err != nil {
		return Forgotten{}, fmt.Errorf("nothing was forgotten, so try again: %w", err)
	}
	if _, err := s.Log.Append(ctx, tenant, []event.Event{keyEvent}); errors.Is(err, fault.ErrConflict) {
		return Forgotten{}, storage.ErrOvertaken // Another daemon has just made the key.
	} else if err != nil {
		return Forgotten{}, fmt.Errorf("nothing was forgotten, so try again: %w", err)
	}
	result.Receipt = event.NewID()
	receipts, err := plan.Receipts(result.Receipt, request.Cause)
	if err != nil {
		return Forgotten{}, err
	}
	for i := range receipts {
		receipts[i].Stamp = event.Stamp{Writer: access.CallerOf(ctx).Name}
	}
	return result, s.begin(context.WithoutCancel(ctx), &intent.Intent{Tenant: tenant, Basis: basis, Receipts: receipts})
}

// Forgotten tells of an erasure.
type Forgotten struct {
	// Receipt is the erasure's id. It is empty if nothing was erased.
	Receipt string `json:"receipt,omitempty"`
	// Events counts what was selected, and Derived what went with it.
	Events  int `json:"events"`
	Derived int `json:"derived"`
	// Types counts both by event type.
	Types  map[string]int `json:"types"`
	DryRun bool           `json:"dry_run,omitempty"`
}
