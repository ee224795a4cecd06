package eraser

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/intent"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func (s *Service) intents() intent.Journal {
	return intent.Journal{Files: s.Log.Directory.Files, Dir: s.Log.Directory.Path}
}

// begin stores receipts. From here on a crash only delays the erasure.
func (s *Service) begin(ctx context.Context, i *intent.Intent) error {
	t := s.locksOf(i.Tenant)
	t.finishing.Lock()
	defer t.finishing.Unlock()
	i.Log = s.Log.ID()
	s.adding.Lock()
	err := s.intents().Add(i)
	s.adding.Unlock()
	if vfs.Unchanged(err) {
		return fmt.Errorf("nothing was forgotten: %w; free some space or check the disk, then forget again", err)
	} else if err == nil {
		err = s.storeReceipts(ctx, i)
	}
	if errors.Is(err, storage.ErrOvertaken) {
		return cmp.Or(s.intents().Remove(i), err)
	} else if err != nil {
		return s.holdUp(i.Tenant, err)
	}
	return nil
}

func (s *Service) storeReceipts(ctx context.Context, i *intent.Intent) error {
	for _, receipt := range i.Receipts {
		if _, err := s.Log.ByID(ctx, i.Tenant, receipt.ID); err == nil {
			continue
		}
		if _, err := s.Log.AppendOn(ctx, i.Tenant, i.Basis, []event.Event{receipt}); err != nil {
			return err
		}
	}
	return nil
}

// finish completes a tenant's erasure, if one is under way, or else holds the tenant up.
func (s *Service) finish(ctx context.Context, tenant string) error {
	t := s.locksOf(tenant)
	t.finishing.Lock()
	defer t.finishing.Unlock()
	intents, err := s.intents().List()
	for _, i := range intents {
		if i.Tenant == tenant && err == nil {
			err = s.carryOutIntent(ctx, i)
		}
	}
	if err == nil && s.Holds(tenant) {
		err = s.applyReceipts(ctx, tenant) // Those of an import have no intent.
	}
	switch {
	case err != nil && (ctx.Err() != nil || errors.Is(err, fault.ErrClosed)):
		return err
	case err != nil:
		return s.holdUp(tenant, err)
	}
	_, held := s.holds.LoadAndDelete(tenant)
	if held {
		s.Background.Logger.Info("an erasure that held up its tenant is finished", "tenant", tenant)
	}
	return nil
}

func (s *Service) carryOutIntent(ctx context.Context, i *intent.Intent) error {
	defer s.Background.Begin("forgetting").End()
	// They go first, since the rest may need their room.
	if err := s.RemoveOldLogs(); err != nil {
		return err
	}
	if i.Log != s.Log.ID() {
		return s.intents().Remove(i)
	}
	// Its writer may have failed before the sync, and no receipt may outlast it.
	if err := s.Log.Directory.Files.SyncDir(s.Log.Directory.Path); err != nil {
		return err
	}
	// An overtaken plan is given up. Its caller was never told that it was done, and plans again.
	if err := s.storeReceipts(ctx, i); err != nil && !errors.Is(err, storage.ErrOvertaken) {
		return err
	}
	if err := s.applyReceipts(ctx, i.Tenant); err != nil {
		return err
	}
	if err := s.Engine.SyncRemovals(i.Tenant); err != nil {
		return err
	}
	s.Erased(i.Tenant)
	return s.intents().Remove(i)
}

// Enforce finishes whatever erasure a tenant has. Every read begins with it, so
// none sees what was forgotten.
func (s *Service) Enforce(ctx context.Context, tenant string) error {
	if err := s.CheckHold(ctx, tenant); err != nil {
		return err
	}
	err := s.applyReceipts(ctx, tenant)
	if errors.Is(err, log.ErrErasing) {
		return s.holdUp(tenant, err)
	}
	return err
}

// applyReceipts carries out what a tenant's receipts demand of the log and the projections.
func (s *Service) applyReceipts(ctx context.Context, tenant string) error {
	lastReceipt, err := s.Log.Purge(ctx, tenant)
	if err != nil || lastReceipt == 0 {
		return err
	}
	t := s.locksOf(tenant)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.applied >= lastReceipt {
		return nil
	}
	if s.Purged != nil {
		s.Purged(tenant)
	}
	// In a shared log the erasure may be another daemon's, whose intent is not here to be finished.
	if err = s.Engine.Erase(ctx, tenant); err == nil && s.Log.IsShared() {
		err = s.Engine.SyncRemovals(tenant)
	}
	if err != nil {
		return fmt.Errorf("drop the checkpoints that hold forgotten events: %w", err)
	}
	t.applied = lastReceipt
	return nil
}
