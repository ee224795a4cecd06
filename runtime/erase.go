package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/intent"
	"github.com/memrt/memrt/runtime/internal/log"
)

// erasureState orders erasures among themselves, and with what they could miss.
type erasureState struct {
	// turn is held through the first attempt at an erasure.
	turn  sync.Mutex
	holds intent.Holds
	// tenants holds a *tenantErasure by name.
	tenants sync.Map
}

type tenantErasure struct {
	// planning is held from the plan to the receipt, and shared by the writes
	// that rest on events which the plan may take.
	planning sync.RWMutex
	// finishing is held by whoever works on the tenant's intent. It is taken after planning.
	finishing sync.Mutex
	// summarising is shared while a summary is written, so that one can wait for that.
	summarising sync.RWMutex
	// embedding is the last receipt from before the embedder's turn.
	embedding atomic.Uint64

	mu sync.Mutex
	// settled is the last receipt that the projections are known to heed.
	settled uint64
}

func (x *erasureState) of(tenant string) *tenantErasure {
	t, known := x.tenants.Load(tenant)
	if !known {
		t, _ = x.tenants.LoadOrStore(tenant, new(tenantErasure))
	}
	return t.(*tenantErasure)
}

// erase records an erasure and carries it out.
func (s *Store) erase(ctx context.Context, tenant, cause string, dryRun bool, selections ...erasure.Selection) (Forgotten, error) {
	s.erasure.turn.Lock()
	defer s.erasure.turn.Unlock()
	result, err := untilFirst(func() (Forgotten, error) {
		if err := s.finishErasure(ctx, tenant); err != nil {
			return Forgotten{}, err
		}
		if err := s.settle(ctx, tenant); err != nil {
			return Forgotten{}, err
		}
		return s.record(ctx, tenant, cause, dryRun, selections...)
	})
	if err == nil && result.Receipt != "" {
		// A caller who leaves must not leave it half done.
		err = s.finishErasure(context.WithoutCancel(ctx), tenant)
	} else if err == nil && !dryRun {
		err = s.discardRefused(ctx, tenant)
	}
	return result, err
}

// record plans an erasure and stores its receipts.
func (s *Store) record(ctx context.Context, tenant, cause string, dryRun bool, selections ...erasure.Selection) (Forgotten, error) {
	defer s.tasks.begin("forgetting").end()
	planning := &s.erasure.of(tenant).planning
	planning.Lock()
	defer planning.Unlock()
	basis, err := s.basis(ctx, tenant)
	if err != nil {
		return Forgotten{}, err
	}
	keyEvent, err := s.log.ByID(ctx, tenant, log.KeyID)
	if errors.Is(err, ErrNotFound) {
		keyEvent, err = log.NewKey(), nil
	}
	if err != nil {
		return Forgotten{}, err
	}
	key, err := log.ReadKey(&keyEvent)
	if err != nil {
		return Forgotten{}, err
	}
	plan, err := erasure.Make(ctx, s.log, tenant, key, selections)
	if err != nil {
		return Forgotten{}, err
	}
	result := Forgotten{Events: plan.Selected, Derived: plan.Derived, Types: plan.Types, DryRun: dryRun}
	if dryRun || len(plan.Types) == 0 {
		return result, nil
	}
	if err := s.forgetProjectNames(ctx, tenant, plan); err != nil {
		return Forgotten{}, fmt.Errorf("nothing was forgotten, so try again: %w", err)
	}
	if _, err := s.log.Append(ctx, tenant, []event.Event{keyEvent}); errors.Is(err, ErrConflict) {
		return Forgotten{}, errOvertaken // Another daemon has just made the key.
	} else if err != nil {
		return Forgotten{}, fmt.Errorf("nothing was forgotten, so try again: %w", err)
	}
	result.Receipt = event.NewID()
	receipts, err := plan.Receipts(result.Receipt, cause)
	if err != nil {
		return Forgotten{}, err
	}
	for i := range receipts {
		receipts[i].Stamp = event.Stamp{Writer: callerOf(ctx).Name}
	}
	return result, s.beginErasure(context.WithoutCancel(ctx), &intent.Intent{Tenant: tenant, Basis: basis, Receipts: receipts})
}

// restsOnOthers reports whether an erasure planned just now would have to know
// of an event.
func restsOnOthers(e event.Event) bool {
	return e.Type == event.TypeMemoryCorrected || e.Type == event.TypeMemoryRetracted || erasure.Sources(&e) != nil
}

// appendUnlessOrphaned appends a batch, unless it would bring in an event that
// was derived from a forgotten one.
func (s *Store) appendUnlessOrphaned(ctx context.Context, tenant string, batch []event.Event) ([]event.Ack, error) {
	if !slices.ContainsFunc(batch, restsOnOthers) {
		return s.log.Append(ctx, tenant, batch)
	}
	if err := s.checkHold(ctx, tenant); err != nil {
		return nil, err
	}
	planning := &s.erasure.of(tenant).planning
	planning.RLock()
	defer planning.RUnlock()
	return untilFirst(func() ([]event.Ack, error) {
		lastReceipt, err := s.log.Purge(ctx, tenant)
		for i := 0; i < len(batch) && lastReceipt != 0 && err == nil; i++ {
			err = atIndex(s.checkSources(ctx, tenant, &batch[i]), i)
		}
		if err != nil {
			return nil, err
		}
		return s.appendOn(ctx, tenant, lastReceipt, batch)
	})
}

// checkSources refuses an event that ends a forgotten one, or was derived from one.
func (s *Store) checkSources(ctx context.Context, tenant string, e *event.Event) error {
	sources := erasure.Sources(e)
	target, ends := supersedes(e)
	if ends {
		sources = append(sources, target)
	}
	for _, source := range sources {
		if _, err := s.log.ByID(ctx, tenant, source); !errors.Is(err, log.ErrForgotten) {
			continue
		}
		if _, err := s.log.ByID(ctx, tenant, e.ID); err == nil || errors.Is(err, log.ErrForgotten) {
			return nil // A retry stores nothing.
		} else if ends && source == target {
			return refuseForgotten(target)
		}
		return &event.Error{Kind: ErrConflict, Field: "metadata." + event.DerivedFrom, Reason: fmt.Sprintf(
			"names %.200q, which was forgotten: derive the event again without it", source)}
	}
	return nil
}
