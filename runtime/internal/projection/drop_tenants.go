package projection

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/memrt/memrt/runtime/internal/tables"
)

// DropTenants durably removes all that any module has made of some tenants: their
// projections, checkpoints and rows. The next user folds them again.
func (e *Engine) DropTenants(ctx context.Context, tenants []string) error {
	chosen := map[string]bool{}
	for _, tenant := range tenants {
		chosen[tenant] = true
	}
	e.end(func(p *projection) bool { return chosen[p.tenant] })
	e.forgetTroubles(func(k key) bool { return chosen[k.tenant] })
	e.shown.Store(newNodeCache())
	// The files go first, since those that say how far rows go would report them as lost.
	for _, tenant := range tenants {
		if err := errors.Join(ctx.Err(), e.dropFilesOf(tenant)); err != nil {
			return err
		}
	}
	life := e.tables.life()
	err := e.dropRowsOf(ctx, tenants)
	if errors.Is(err, tables.ErrDamaged) {
		return e.discardTables(life, err)
	}
	return err
}

func (e *Engine) dropFilesOf(tenant string) error {
	e.saving.Lock()
	err := eachModule(e.FS, e.Dir, func(moduleDir string) error {
		dir := filepath.Join(moduleDir, digest(tenant))
		if err := walk(e.FS, dir, 1, e.FS.Remove); err != nil {
			return err
		}
		return e.FS.Remove(dir)
	})
	e.saving.Unlock()
	if err != nil {
		return err
	}
	return e.SyncRemovals(tenant)
}

func (e *Engine) dropRowsOf(ctx context.Context, tenants []string) error {
	for _, tenant := range tenants {
		spaces, err := e.tables.Spaces(tenant)
		for _, space := range spaces {
			if err == nil {
				unlock := e.tables.lock(space, tenant)
				err = space.Drop()
				unlock()
			}
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return e.tables.Scrub(ctx)
}
