package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/intent"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func (s *Store) intents() intent.Journal { return intent.Journal{Files: s.files, Dir: s.options.Dir} }

// beginErasure stores receipts. From here on a crash only delays the erasure.
func (s *Store) beginErasure(ctx context.Context, i *intent.Intent) error {
	t := s.erasure.of(i.Tenant)
	t.finishing.Lock()
	defer t.finishing.Unlock()
	i.Log = s.log.ID()
	err := s.intents().Add(i)
	if vfs.Unchanged(err) {
		return fmt.Errorf("nothing was forgotten: %w; free some space or check the disk, then forget again", err)
	} else if err == nil {
		err = s.storeReceipts(ctx, i)
	}
	if errors.Is(err, errOvertaken) {
		return cmp.Or(s.intents().Remove(i), err)
	} else if err != nil {
		return s.holdUp(i.Tenant, err)
	}
	return nil
}

func (s *Store) storeReceipts(ctx context.Context, i *intent.Intent) error {
	for _, receipt := range i.Receipts {
		if _, err := s.log.ByID(ctx, i.Tenant, receipt.ID); err == nil {
			continue
		}
		if _, err := s.appendOn(ctx, i.Tenant, i.Basis, []event.Event{receipt}); err != nil {
			return err
		}
	}
	return nil
}

// finishErasure completes a tenant's erasure, if one is under way, or else holds the tenant up.
func (s *Store) finishErasure(ctx context.Context, tenant string) error {
	t := s.erasure.of(tenant)
	t.finishing.Lock()
	defer t.finishing.Unlock()
	intents, err := s.intents().List()
	for _, i := range intents {
		if i.Tenant == tenant && err == nil {
			err = s.carryOutIntent(ctx, i)
		}
	}
	if err == nil && s.erasure.holds.Cause(tenant) != nil {
		err = s.heedReceipts(ctx, tenant) // Those of an import have no intent.
	}
	switch {
	case err != nil && (ctx.Err() != nil || errors.Is(err, ErrClosed)):
		return err
	case err != nil:
		return s.holdUp(tenant, err)
	}
	if s.erasure.holds.Release(tenant) {
		s.options.Logger.Info("an erasure that held up its tenant is finished", "tenant", tenant)
	}
	return nil
}

func (s *Store) carryOutIntent(ctx context.Context, i *intent.Intent) error {
	defer s.tasks.begin("forgetting").end()
	// They go first, since the rest may need their room.
	if err := s.removeOldLogs(); err != nil {
		return err
	}
	if i.Log != s.log.ID() {
		return s.intents().Remove(i)
	}
	// Its writer may have failed before the sync, and no receipt may outlast it.
	if err := s.files.SyncDir(s.options.Dir); err != nil {
		return err
	}
	// An overtaken plan is given up. Its caller was never told that it was done, and plans again.
	if err := s.storeReceipts(ctx, i); err != nil && !errors.Is(err, errOvertaken) {
		return err
	}
	if err := s.heedReceipts(ctx, i.Tenant); err != nil {
		return err
	}
	if err := s.engine.SyncRemovals(i.Tenant); err != nil {
		return err
	}
	s.forgetModelFailures(i.Tenant)
	s.notify(i.Tenant)
	return s.intents().Remove(i)
}

// forgetModelFailures drops what status tells of a model's errors, which may quote an event.
func (s *Store) forgetModelFailures(tenant string) {
	s.capture.enriching.failures.Delete(tenant)
	if s.embedder != nil {
		s.embedder.ForgetFailures(tenant)
	}
}

func (s *Store) removeOldLogs() error {
	if s.options.InMemory {
		return nil
	}
	return removeOldLogs(s.options.Dir)
}

// settle finishes whatever erasure a tenant has. Every read begins with it, so
// none sees what was forgotten.
func (s *Store) settle(ctx context.Context, tenant string) error {
	if err := s.checkHold(ctx, tenant); err != nil {
		return err
	}
	err := s.heedReceipts(ctx, tenant)
	if errors.Is(err, log.ErrErasing) {
		return s.holdUp(tenant, err)
	}
	return err
}

// heedReceipts carries out what a tenant's receipts demand of the log and the projections.
func (s *Store) heedReceipts(ctx context.Context, tenant string) error {
	lastReceipt, err := s.log.Purge(ctx, tenant)
	if err != nil || lastReceipt == 0 {
		return err
	}
	t := s.erasure.of(tenant)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.settled >= lastReceipt {
		return nil
	}
	// On Kafka the erasure may be another daemon's, whose intent is not here to be finished.
	if err = s.engine.Erase(ctx, tenant); err == nil && s.kafkaLog() != nil {
		err = s.engine.SyncRemovals(tenant)
	}
	if err != nil {
		return fmt.Errorf("drop the checkpoints that hold forgotten events: %w", err)
	}
	t.settled = lastReceipt
	return nil
}
