package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/backup"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Restore makes a store from a backup, in a directory that holds no events and
// is not open. It checks the backup and the result before anything takes effect.
//
// receipts, unless empty, is a later export with ReceiptsOnly, whose erasures
// and revocations are carried out on the restored store. So is every revocation
// that this user has made on this machine.
func Restore(ctx context.Context, dir string, from io.Reader, receipts []event.Event) (Copied, error) {
	return fill(ctx, dir, backup.Read(from), func(l log.Log) error {
		if err := applyReceipts(ctx, l, receipts); err != nil {
			return err
		}
		return applyRevocations(ctx, l, receipts)
	})
}

func fill(ctx context.Context, dir string, events iter.Seq2[event.Event, error], finish func(log.Log) error) (copied Copied, err error) {
	lock, err := storage.LockDir(dir)
	if err != nil {
		return copied, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if err := checkEmpty(ctx, dir); err != nil {
		return copied, err
	}
	err = replaceLog(ctx, dir, os.RemoveAll, func(l log.Log) error {
		if copied, err = appendAll(ctx, l, events); err != nil {
			return err
		}
		return finish(l)
	})
	return copied, err
}

func checkEmpty(ctx context.Context, dir string) error {
	const remedy = "name a new directory with --data, or move this one away first"
	if info, err := os.Stat(filepath.Join(dir, storage.LogDir)); errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err == nil && !info.IsDir() {
		return fault.Conflict("%s is the cache of a log in Kafka: %s", dir, remedy)
	}
	l, err := segment.Open(filepath.Join(dir, storage.LogDir), segment.Options{})
	if err != nil {
		return fault.Conflict("%s holds a store, though one that does not open: %s", dir, remedy)
	}
	defer l.Close()
	tenants, err := l.Tenants(ctx)
	head, headErr := l.Head(ctx, log.SystemTenant)
	if len(tenants) > 0 || head > 0 {
		return fault.Conflict("%s is not empty, and holds a store's data already: %s", dir, remedy)
	}
	return errors.Join(err, headErr)
}

// replaceLog builds a log beside a directory's own, verifies it, has the old one
// put away and takes its place. The caller holds the directory's lock.
func replaceLog(ctx context.Context, dir string, putAway func(path string) error, build func(log.Log) error) error {
	path, staged := filepath.Join(dir, storage.LogDir), filepath.Join(dir, storage.StagedLogDir)
	if err := os.RemoveAll(staged); err != nil {
		return err
	}
	if err := buildLog(ctx, staged, build); err != nil {
		return errors.Join(err, os.RemoveAll(staged))
	}
	// The checkpoints are of another log, and may hold what this one has lost.
	if err := errors.Join(os.RemoveAll(filepath.Join(dir, storage.ProjectionsDir)), putAway(path)); err != nil {
		return err
	}
	if err := os.Rename(staged, path); err != nil {
		return err
	}
	return vfs.OS().SyncDir(dir)
}

func buildLog(ctx context.Context, path string, build func(log.Log) error) (err error) {
	// Nothing is acknowledged before Close, which syncs.
	l, err := segment.Open(path, segment.Options{FS: storage.DataFiles(filepath.Dir(path)), SyncInterval: time.Hour})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if err := build(l); err != nil {
		return err
	}
	report, err := l.Verify(ctx, nil)
	if len(report.Problems) > 0 {
		return fault.New(fault.ErrDamaged, "the new log does not read back as it was written, so check the disk: %s", strings.Join(report.Problems, "; "))
	}
	return err
}

// applyReceipts appends the receipts that a log lacks, at their own offsets.
func applyReceipts(ctx context.Context, l log.Log, receipts []event.Event) error {
	tenants := map[string]bool{}
	for _, e := range receipts {
		if !eraser.IsReceipt(&e) || access.IsRevocation(&e) {
			continue
		}
		tenant, err := fault.Tenant(e.TenantID)
		if err == nil {
			err = CheckExported(&e)
		}
		if err == nil {
			_, err = l.Purge(ctx, tenant) // Its earlier receipts decide what this one meets.
		}
		if err == nil {
			err = checkSameHistory(ctx, l, tenant, &e)
		}
		if err == nil {
			_, err = l.Append(ctx, tenant, []event.Event{e})
		}
		if errors.Is(err, fault.ErrConflict) {
			return fault.Conflict("the receipts of the tenant %q are not from the store that this backup is of: %w", tenant, err)
		} else if err != nil {
			return fmt.Errorf("the receipt %.80q: %w", e.ID, err)
		}
		tenants[tenant] = true
	}
	// Together, so that a file is rewritten once for all the users that were deleted.
	for tenant := range tenants {
		if _, err := l.Purge(ctx, tenant); err != nil {
			return err
		}
	}
	return nil
}

// checkSameHistory checks that a new receipt's offsets hold the events that it means.
func checkSameHistory(ctx context.Context, l log.Log, tenant string, e *event.Event) error {
	if _, err := l.ByID(ctx, tenant, e.ID); e.Type == log.TypeKey || !errors.Is(err, fault.ErrNotFound) {
		return nil // Append judges a repeat, and meets any other error again.
	}
	keyEvent, err := l.ByID(ctx, tenant, log.KeyID)
	if err != nil {
		return fmt.Errorf("its key is missing, so export the receipts again: %w", err)
	}
	key, keyErr := log.ReadKey(&keyEvent)
	receipt, err := log.ReadReceipt(e)
	if err = errors.Join(keyErr, err); err != nil {
		return err
	}
	for _, erased := range receipt.Erased {
		stored, err := l.ByOffset(ctx, tenant, erased.Offset)
		if err == nil && key.Hash(stored.ID) != erased.ID {
			return fault.Conflict("the event at offset %d is not the one that was erased", erased.Offset)
		} else if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	return nil
}

// applyRevocations ends those of a log's tokens that the receipts or this machine know to be revoked.
func applyRevocations(ctx context.Context, l log.Log, receipts []event.Event) error {
	given := map[string][]event.Event{}
	for _, e := range receipts {
		if access.IsRevocation(&e) {
			given[e.EntityID] = append(given[e.EntityID], e)
		}
	}
	for made, err := range l.Read(ctx, log.SystemTenant, log.Filter{Types: []string{access.TypeTokenCreated}}) {
		if err != nil {
			return err
		}
		revocations := given[made.EntityID]
		if kept, err := access.SavedRevocation(made.EntityID); err != nil {
			return err
		} else if kept != nil {
			revocations = append(revocations, *kept)
		}
		for i := range revocations {
			revocations[i].Offset = 0 // One that the log has already is a duplicate.
		}
		if _, err := l.Append(ctx, log.SystemTenant, revocations); err != nil {
			return err
		}
	}
	return nil
}
