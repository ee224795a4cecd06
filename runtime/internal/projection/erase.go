package projection

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/log"
)

// errErased is no fault: the state was made from an event that is erased now.
var errErased = fmt.Errorf("%w: it covers an erased event", errBadCheckpoint)

// erasedSince returns the lowest offset that a tenant's receipts after one of
// them name. State that was begun under that receipt is sound only below it.
func (e *Engine) erasedSince(ctx context.Context, tenant string, receipt uint64) (uint64, error) {
	lowest := uint64(math.MaxUint64)
	last, err := e.Log.Purge(ctx, tenant)
	if err != nil || last <= receipt {
		return lowest, err
	}
	for r, err := range e.Log.Read(ctx, tenant, log.Filter{After: receipt, Types: []string{log.TypeReceipt}}) {
		if err != nil {
			return 0, err
		}
		first, _ := strconv.ParseUint(string(bind.Member(r.Payload, "first")), 10, 64) // Zero voids everything.
		lowest = min(lowest, first)
	}
	return lowest, nil
}

// Erase drops whatever holds state from before a tenant's last receipt: its
// projections, and the checkpoints of any module that cover an erased event. The
// next user folds again from the newest checkpoint that is left.
func (e *Engine) Erase(ctx context.Context, tenant string) error {
	e.end(func(p *projection) bool { return p.tenant == tenant })
	e.shown.Store(newNodeCache())

	e.saving.Lock()
	defer e.saving.Unlock()
	soundBelow := map[uint64]uint64{}
	return eachModule(e.FS, e.Dir, func(moduleDir string) error {
		dir, removed := filepath.Join(moduleDir, digest(tenant)), false
		err := walk(e.FS, dir, 1, func(path string) error {
			if sound, err := e.isSound(ctx, tenant, path, soundBelow); sound || err != nil {
				return err
			}
			removed = true
			return e.FS.Remove(path)
		})
		if err == nil && removed {
			err = e.FS.SyncDir(dir)
		}
		return err
	})
}

// SyncRemovals keeps a power failure from bringing back any checkpoint of a tenant
// that is gone now. Sweeps, rebuilds and thinning remove them without a sync, so
// Erase does not see all those that hold an erased event.
func (e *Engine) SyncRemovals(tenant string) error {
	dirs := []string{e.Dir}
	err := eachModule(e.FS, e.Dir, func(moduleDir string) error {
		dirs = append(dirs, moduleDir, filepath.Join(moduleDir, digest(tenant)))
		return nil
	})
	for _, dir := range slices.Backward(dirs) {
		if failed := e.FS.SyncDir(dir); !isNoDirectory(failed) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

// isSound reports whether a file is a checkpoint that covers no erased event.
// soundBelow remembers erasedSince.
func (e *Engine) isSound(ctx context.Context, tenant, path string, soundBelow map[uint64]uint64) (bool, error) {
	var h *header
	err := withFile(e.FS, path, func(r io.Reader) (err error) {
		h, err = readHeader(r)
		return err
	})
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable || errors.Is(err, errBadCheckpoint) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if _, known := soundBelow[h.Receipt]; !known {
		if soundBelow[h.Receipt], err = e.erasedSince(ctx, tenant, h.Receipt); err != nil {
			return false, err
		}
	}
	return filepath.Ext(path) == checkpointSuffix && h.Origin.Log == e.Log.ID() && h.State.Offset < soundBelow[h.Receipt], nil
}

// putUnlessErased writes a checkpoint, unless a receipt has overtaken the fold.
func (f *fold) putUnlessErased(ctx context.Context) error {
	f.engine.saving.RLock()
	defer f.engine.saving.RUnlock()
	if erased, err := f.engine.erasedSince(ctx, f.tenant, f.receipt); err != nil || f.state.Offset >= erased {
		return err
	}
	return f.checkpoints.put(f.state.Offset, func(w io.Writer) error { return f.write(ctx, w) })
}
