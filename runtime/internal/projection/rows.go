package projection

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/tables"
)

// rows is a fold's place in the table store. Its instance is never changed: every
// batch and query runs on a view, so nothing but rows outlives one.
type rows struct {
	space *tables.Space
	life  int
	// private rows go when the fold closes. Those inMemory are private, and stand in while the disk is full.
	private, inMemory bool
	// head is the header that the fold last read or wrote, or nil while it has no rows.
	// It changes under the whole gate.
	head []byte
	// offset is that of head. The fold may be past it, over events that it does not read.
	offset uint64
	// stale means that the space no longer has that head.
	stale atomic.Bool
}

// openRows puts a new fold at the head of its rows, less any that the log no longer bears out.
func (f *fold) openRows(ctx context.Context) error {
	store := f.engine.tables
	f.rows = &rows{life: store.life(), inMemory: store.filledDisk() && !f.engine.hasRoomForRows()}
	switch name := editionName(f.plugin, rand.Text()); {
	case f.rows.inMemory:
		f.rows.space, f.rows.private = store.spare.Space(name, f.tenant), true
	case !f.saves:
		f.rows.space, f.rows.private = store.Space(name, f.tenant), true
	default:
		name, err := f.engine.rowsName(f.plugin)
		if err != nil {
			return err
		}
		f.rows.space = store.Space(name, f.tenant)
	}
	// Most tenants have nothing for most plugins, and a short command is then spared opening the store.
	if count, err := f.engine.Log.CountTypes(ctx, f.tenant, f.plugin.Patterns()...); err != nil || count == 0 {
		return err
	}
	defer f.engine.tables.lock(f.rows.space, f.tenant)()
	return f.failed(f.resumeRows(ctx))
}

func (f *fold) resumeRows(ctx context.Context) error {
	space := f.rows.space
	h, err := f.engine.erasureOf(f.tenant).inSpace(ctx, space)
	for h != nil && err == nil {
		if err = f.check(ctx, h, 0, h.State.Offset); !errors.Is(err, errBadCheckpoint) {
			break
		}
		_, err = space.Rewind(h.State.Offset)
		if err = errors.Join(err, f.checkpoints.dropFrom(0)); err == nil {
			h, err = f.engine.erasureOf(f.tenant).inSpace(ctx, space)
		}
	}
	if h != nil && err == nil && len(h.Cleared) > 0 {
		h, err = f.foldCleared(ctx, h)
	}
	if err != nil {
		return err
	}
	if h != nil {
		head, err := space.Head()
		if err != nil {
			return err
		}
		f.rows.head, f.rows.offset = head.Header, head.Offset
		f.resume(h)
	}
	return f.noteLostRows()
}

// noteLostRows tells if the store once had more rows than it has now, and no erasure accounts for that.
func (f *fold) noteLostRows() error {
	for _, c := range f.checkpoints.list() {
		if c.through > f.state.Offset && c.receipt == f.receipt && f.stores() {
			f.note("the table store had lost its rows, so it folded the events from offset %d again", f.state.Offset+1)
			return f.checkpoints.dropFrom(0)
		}
	}
	return nil
}

// failed empties a store that is damaged, and returns the error that the fold's user is to get.
func (f *fold) failed(err error) error {
	switch {
	case errors.Is(err, tables.ErrDamaged):
		err = errors.Join(err, f.engine.discardTables(f.rows.life, err))
	case !errors.Is(err, tables.ErrStale):
		return err
	}
	f.rows.stale.Store(true)
	return fmt.Errorf("%w: %w", errReopen, err)
}

func (r *rows) close() {
	if r != nil && r.private {
		_ = r.space.Drop() // Or else a sweep does.
	}
}

// checkHead fails if anything but the fold has changed its rows.
func (r *rows) checkHead() error {
	head, err := r.space.Head()
	if err == nil && !bytes.Equal(head.Header, r.head) {
		r.stale.Store(true)
		return errReopen
	}
	return err
}

// reading calls ask under a context in which a guest reads the fold's rows, if it has any, as of an offset.
func (f *fold) reading(ctx context.Context, offset uint64, ask func(context.Context) ([]byte, error)) ([]byte, error) {
	if f.rows == nil {
		return ask(ctx)
	}
	if f.rows.stale.Load() {
		return nil, errReopen // Its state may be past its rows.
	}
	calls := &tableCalls{rowSource: noRows{}, rules: bind.TableRules{Declared: f.plugin.Manifest.Tables}}
	if f.rows.head == nil {
		return ask(sandbox.WithTables(ctx, calls))
	}
	reader := f.rows.space.At(offset)
	defer reader.Close()
	calls.rowSource = reader
	reply, err := ask(sandbox.WithTables(ctx, calls))
	if changed := f.rows.checkHead(); changed != nil {
		err = changed
	}
	return reply, f.failed(err)
}

// flushRows makes the rows outlast a kill, and records how far they go.
func (f *fold) flushRows(through uint64) error {
	if err := f.engine.tables.Flush(); err != nil {
		return f.failed(err)
	}
	reach := checkpoint{suffix: rowsSuffix, through: through, receipt: f.receipt}
	if err := f.checkpoints.put(reach, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	return f.checkpoints.drop(func(c checkpoint) bool { return c != reach })
}

// rewindRows drops a projection's rows from an offset on, or from somewhat before.
func (e *Engine) rewindRows(plugin *Plugin, tenant string, offset uint64) error {
	name, err := e.rowsName(plugin)
	if err != nil {
		return err
	}
	space := e.tables.Space(name, tenant)
	defer e.tables.lock(space, tenant)()
	head, err := space.Head()
	if err != nil || head.Offset < offset {
		return err
	}
	if _, err := space.Rewind(offset); err != nil {
		return err
	}
	return e.checkpoints(plugin, tenant).dropFrom(0)
}
