package eraser

import (
	"cmp"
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
	"github.com/memrt/memrt/runtime/internal/users"
)

// Request is an erasure to make.
type Request struct {
	Tenant string
	// Cause goes into the receipt.
	Cause      string
	Selections []erasure.Selection
	DryRun     bool
	// Review, unless nil, sees every plan, even a dry run's, and may refuse it.
	Review func(*erasure.Plan) error
	// Planned is called with what is about to go. If it fails, nothing does.
	Planned func(*erasure.Plan) error
}

// Erase records an erasure and carries it out.
func (s *Service) Erase(ctx context.Context, request Request) (Forgotten, error) {
	results, errs := s.eraseBatch(ctx, []Request{request})
	return results[0].Forgotten, errs[0]
}

// recordFirst records an erasure, once any earlier one is finished.
func (s *Service) recordFirst(ctx context.Context, request Request) (recorded, error) {
	return storage.UntilFirst(func() (recorded, error) {
		if err := s.finish(ctx, request.Tenant); err != nil {
			return recorded{}, err
		}
		if err := s.Enforce(ctx, request.Tenant); err != nil {
			return recorded{}, err
		}
		return s.record(ctx, request)
	})
}

// complete carries out an erasure that has been recorded.
func (s *Service) complete(ctx context.Context, request Request, result *recorded) error {
	switch {
	case request.DryRun:
		return nil
	case result.Receipt == "":
		return s.Log.DiscardRefused(ctx, request.Tenant)
	}
	ctx = context.WithoutCancel(ctx) // A caller who leaves must not leave it half done.
	if err := s.finish(ctx, request.Tenant); err != nil || result.user == "" {
		return err
	}
	// A write may have come after the plan, and found the record that is now gone.
	return users.KeepRecord(ctx, s.Log, request.Tenant, result.user)
}

// record plans an erasure and stores its receipts.
func (s *Service) record(ctx context.Context, request Request) (recorded, error) {
	tenant := request.Tenant
	defer s.Background.Begin("forgetting").End()
	planning := &s.locksOf(tenant).planning
	planning.Lock()
	defer planning.Unlock()
	basis, err := s.Log.Basis(ctx, tenant)
	if err != nil {
		return recorded{}, err
	}
	keyEvent, err := s.Log.ByID(ctx, tenant, log.KeyID)
	if errors.Is(err, fault.ErrNotFound) {
		keyEvent, err = log.NewKey(), nil
	}
	if err != nil {
		return recorded{}, err
	}
	key, err := log.ReadKey(&keyEvent)
	if err != nil {
		return recorded{}, err
	}
	plan, err := erasure.Make(ctx, s.Log, tenant, key, request.Selections)
	if err == nil && request.Review != nil {
		err = request.Review(plan)
	}
	if err != nil {
		return recorded{}, err
	}
	result := recorded{Forgotten: Forgotten{Events: plan.Selected, Derived: plan.Derived, Types: plan.Types, DryRun: request.DryRun}}
	if request.DryRun || len(plan.Types) == 0 {
		return result, nil
	}
	if plan.Types[users.TypeRecord] > 0 {
		record, err := users.ReadRecord(ctx, s.Log, tenant)
		if err != nil {
			return recorded{}, err
		}
		result.user = record.ID
	}
	if err := request.Planned(plan); err != nil {
		return recorded{}, fmt.Errorf("nothing was forgotten, so try again: %w", err)
	}
	if _, err := s.Log.Append(ctx, tenant, []event.Event{keyEvent}); errors.Is(err, fault.ErrConflict) {
		return recorded{}, storage.ErrOvertaken // Another daemon has just made the key.
	} else if err != nil {
		return recorded{}, fmt.Errorf("nothing was forgotten, so try again: %w", err)
	}
	result.Receipt = event.NewID()
	receipts, err := plan.Receipts(result.Receipt, request.Cause)
	if err != nil {
		return recorded{}, err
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
	// Users counts the users that a tenant's erasure reached. Each has a receipt of its own.
	Users int `json:"users,omitempty"`
	// Plan names what a dry run found, for a later request's ExpectedPlan. An erasure that
	// reaches a tenant's users has none, and no Texts.
	Plan string `json:"plan,omitempty"`
	// Texts is what a dry run found in words, for a caller that may read: up to 20 of the
	// selected events and 20 of the derived, the newest first. MoreTexts means that it is not all.
	Texts     []ForgottenText `json:"texts,omitempty"`
	MoreTexts bool            `json:"more_texts,omitempty"`
}

// ForgottenText is the text of an event that an erasure would take.
type ForgottenText struct {
	ID        string `json:"id"`
	EntityID  string `json:"entity_id"`
	EventType string `json:"event_type"`
	// Text is the start of its recall text, and Truncated means that there is more.
	Text      string `json:"text"`
	Truncated bool   `json:"truncated,omitempty"`
	// Derived means that it was not asked for, and goes with one that was.
	Derived bool `json:"derived,omitempty"`
}

// recorded is an erasure whose receipts are stored, if it has any.
type recorded struct {
	Forgotten
	// user is the id of the user whose record it takes, if any.
	user string
}

func (f *Forgotten) add(tenant string, part *Forgotten) {
	f.Receipt, f.Events, f.Derived, f.DryRun = cmp.Or(f.Receipt, part.Receipt), f.Events+part.Events, f.Derived+part.Derived, part.DryRun
	for eventType, count := range part.Types {
		f.Types[eventType] += count
	}
	if users.IsSpace(tenant) && len(part.Types) > 0 {
		f.Users++
	}
}
