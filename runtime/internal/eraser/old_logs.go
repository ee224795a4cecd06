package eraser

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// RemoveOldLogsIfErased keeps damaged logs only in a store that has never erased
// anything. Nothing can show that their unreadable parts are free of what it has.
func RemoveOldLogsIfErased(ctx context.Context, dir string, l log.Log) error {
	if _, err := os.Stat(filepath.Join(dir, storage.DamagedDir)); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if erased, err := HasErased(ctx, l); err != nil || !erased {
		return err
	}
	return storage.RemoveOldLogs(dir)
}

// HasErased reports whether any tenant of a log has ever erased anything.
func HasErased(ctx context.Context, l log.Log) (bool, error) {
	tenants, err := l.Tenants(ctx)
	for _, tenant := range tenants {
		if count, err := l.CountTypes(ctx, tenant, log.TypeKey, log.TypeReceipt); err != nil || count > 0 {
			return count > 0, err
		}
	}
	return false, err
}

// RemoveOldLogs removes the logs that repairs and restores have left in the directory.
func (s *Service) RemoveOldLogs() error {
	if s.Log.Directory.InMemory {
		return nil
	}
	return storage.RemoveOldLogs(s.Log.Directory.Path)
}
