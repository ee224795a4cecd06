package projection

import (
	"context"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
)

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
// projections, and the images, segments and rows of any module that were made from
// an erased event. The next user folds again what is missing.
func (e *Engine) Erase(ctx context.Context, tenant string) error {
	e.end(func(p *projection) bool { return p.tenant == tenant })
	defer e.retryTroubled(func(k key) bool { return k.tenant == tenant })
	e.shown.Store(newNodeCache())
	// A projection that was detached earlier may be committing rows. Its next commit sees the receipt.
	e.saving.Lock()
	x := e.erasureOf(tenant)
	e.saving.Unlock()
	if err := x.inTables(ctx); err != nil {
		return err
	}
	e.saving.Lock()
	defer e.saving.Unlock()
	return eachModule(e.FS, e.Dir, func(moduleDir string) error {
		return x.inDir(ctx, filepath.Join(moduleDir, digest(tenant)))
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

// erasing holds stored state to one tenant's receipts.
type erasing struct {
	engine *Engine
	tenant string
	// These remember what has happened since each receipt that was asked about.
	lowest  map[uint64]uint64
	changes map[uint64]*erasure.Changes
}

func (e *Engine) erasureOf(tenant string) *erasing {
	return &erasing{e, tenant, map[uint64]uint64{}, map[uint64]*erasure.Changes{}}
}

func (x *erasing) lowestSince(ctx context.Context, receipt uint64) (_ uint64, err error) {
	if _, known := x.lowest[receipt]; !known {
		x.lowest[receipt], err = x.engine.erasedSince(ctx, x.tenant, receipt)
	}
	return x.lowest[receipt], err
}

func (x *erasing) changesSince(ctx context.Context, receipt uint64) (_ *erasure.Changes, err error) {
	if x.changes[receipt] == nil {
		x.changes[receipt], err = erasure.ChangesSince(ctx, x.engine.Log, x.tenant, receipt)
	}
	return x.changes[receipt], err
}

// inDir removes every file of a projection's directory but the checkpoints that
// hold nothing erased. The caller holds the engine's saving.
func (x *erasing) inDir(ctx context.Context, dir string) error {
	fsys, removed := x.engine.FS, false
	err := walk(fsys, dir, 1, func(path string) error {
		name, err := x.soundName(ctx, path)
		switch {
		case err != nil || name == filepath.Base(path):
			return err
		case name != "":
			return fsys.Rename(path, filepath.Join(dir, name))
		}
		removed = true
		return fsys.Remove(path)
	})
	if err == nil && removed {
		err = fsys.SyncDir(dir)
	}
	return err
}

// soundName returns the name that a file is to have, or "" if it must go.
func (x *erasing) soundName(ctx context.Context, path string) (string, error) {
	c, known := parseCheckpoint(filepath.Base(path))
	if !known {
		return "", nil
	}
	if c.suffix == rowsSuffix {
		return c.name(), nil
	}
	var h *header
	err := withFile(x.engine.FS, path, func(r io.Reader) (err error) {
		h, err = readHeader(r)
		return err
	})
	if isUnusable(err) || err == nil && h.Origin.Log != x.engine.Log.ID() {
		return "", nil
	} else if err != nil {
		return "", err
	}
	if h.Segment == nil {
		if lowest, err := x.lowestSince(ctx, h.Receipt); err != nil || h.State.reach() >= lowest {
			return "", err
		}
		return c.name(), nil
	}
	changes, err := x.changesSince(ctx, c.receipt)
	if err != nil || changes.Touches(h.Segment.After, h.State.reach()) {
		return "", err
	}
	c.receipt = changes.Receipt
	return c.name(), nil
}
