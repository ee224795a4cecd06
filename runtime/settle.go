package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/memrt/memrt/internal/summed"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const intentFormat = 1

// intent is an erasure under way, as the data directory keeps it. The receipts of
// a large one fit no single batch, and a restart must know whose files to clear
// without reading every tenant's.
type intent struct {
	Format   int           `json:"format"`
	Log      string        `json:"log"`
	Tenant   string        `json:"tenant"`
	Receipts []event.Event `json:"receipts"`
	// Basis is the tenant's head when the erasure was planned.
	Basis uint64 `json:"basis"`
}

func (s *Store) intentPath() string { return filepath.Join(s.options.Dir, "erasing") }

// beginErasure stores receipts. From here on a crash only delays the erasure.
func (s *Store) beginErasure(ctx context.Context, i intent) error {
	i.Format, i.Log = intentFormat, s.log.ID()
	data, err := json.Marshal(i)
	if err == nil {
		err = vfs.Replace(s.files, s.intentPath(), summed.Object(data))
	}
	if err == nil {
		err = s.storeReceipts(ctx, i)
	}
	if errors.Is(err, errOvertaken) {
		return cmp.Or(s.files.Remove(s.intentPath()), err)
	}
	if err != nil {
		return fmt.Errorf("the erasure may be begun but is not finished; forget again to finish it: %w", err)
	}
	return nil
}

func (s *Store) storeReceipts(ctx context.Context, i intent) error {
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

// finishErasure completes the erasure under way, if there is one.
func (s *Store) finishErasure(ctx context.Context) error {
	data, err := vfs.ReadFile(s.files, s.intentPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var i intent
	if !summed.Intact(data) || json.Unmarshal(data, &i) != nil || i.Format != intentFormat {
		return fail(ErrDamaged, "%s is damaged, or from a later memrt: upgrade, or else remove it and repeat the last forget", s.intentPath())
	}
	if i.Log == s.log.ID() {
		defer s.tasks.begin("forgetting").end()
		// Its writer may have failed before the sync, and no receipt may outlast it.
		if err := s.files.SyncDir(s.options.Dir); err != nil {
			return err
		}
		// An overtaken plan is given up. Its caller was never told that it was done, and plans again.
		if err := s.storeReceipts(ctx, i); err != nil && !errors.Is(err, errOvertaken) {
			return err
		}
		if err := errors.Join(s.settle(ctx, i.Tenant), s.engine.SyncRemovals(i.Tenant), s.removeOldLogs()); err != nil {
			return err
		}
		s.forgetModelFailures(i.Tenant)
		s.notify(i.Tenant)
	}
	return s.files.Remove(s.intentPath())
}

// forgetModelFailures drops what status tells of a model's errors, which may quote an event.
func (s *Store) forgetModelFailures(tenant string) {
	s.capture.enriching.failures.Delete(tenant)
	if s.embedder != nil {
		s.embedder.ForgetFailures(tenant)
	}
}

// removeOldLogs removes what repairs and restores have left, which no erasure
// could rewrite.
func (s *Store) removeOldLogs() error {
	if s.options.InMemory {
		return nil
	}
	dir := s.options.Dir
	return errors.Join(os.RemoveAll(filepath.Join(dir, damagedDir)), os.RemoveAll(filepath.Join(dir, stagedLogDir)), s.files.SyncDir(dir))
}

// settle carries out whatever a tenant's receipts demand of the log and the
// projections. Every read begins with it, so none sees what a receipt names.
func (s *Store) settle(ctx context.Context, tenant string) error {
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
