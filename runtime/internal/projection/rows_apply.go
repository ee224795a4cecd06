package projection

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/room"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/tables"
)

const (
	// DefaultTableBytes is the quota of a tenant that has none of its own.
	DefaultTableBytes = 64 << 30
	// A plugin is never stopped below one part in so many of the quota, so that another cannot crowd it out.
	quotaParts = 16
	// commitBytes ends a batch of rows early.
	commitBytes = 4 << 20
	// smallTablesBytes is what a projection's rows may take on a disk that is nearly full.
	smallTablesBytes = 8 << 20
)

var errNoRoom = fmt.Errorf("less than %d MiB of the disk is free, which is kept for the log: free some space", room.ReserveBytes>>20)

func (e *Engine) hasRoomForRows() bool {
	return room.Spares(e.TablesFS, filepath.Dir(e.Dir), commitBytes)
}

// applyToRows folds some of the entries, and commits their rows together with the state that they lead to.
func (f *fold) applyToRows(ctx context.Context, b *batch, entries []entry) (done int, err error) {
	space := f.rows.space
	defer f.engine.tables.lock(space, f.tenant)()
	if err := f.rows.checkHead(); err != nil {
		return 0, f.failed(err)
	}
	switch large := space.Bytes() > smallTablesBytes; {
	case large && !f.engine.hasRoomForRows():
		return 0, errNoRoom
	case large && f.rows.inMemory:
		return 0, f.failed(tables.ErrStale)
	}
	writes := space.Begin()
	defer writes.Close()
	done, fuel, err := f.applyEach(ctx, writes, b, entries, commitBytes, f.quota())
	if err != nil {
		return 0, f.failed(err)
	}
	before := f.state.Offset
	f.record(b, entries[:done], fuel)
	if f.state.Offset == before {
		return done, nil
	}
	err = f.commitRows(context.WithoutCancel(ctx), writes)
	if err != nil {
		f.rows.stale.Store(true)
	}
	return done, f.failed(err)
}

// commitRows stores a batch with the fold's state, unless a receipt has overtaken the fold.
func (f *fold) commitRows(ctx context.Context, writes *tables.Batch) error {
	h, err := f.header(ctx)
	if err != nil {
		return err
	}
	stored, err := f.unlessErased(ctx, f.receipt, h.State.reach(), func() error {
		f.rows.head, f.rows.offset = h.encode(), h.State.Offset
		return writes.Commit(tables.Mark{Offset: h.State.Offset, Header: f.rows.head})
	})
	if !stored {
		return cmp.Or(err, errReopen)
	}
	return err
}

// applyEach gives entries to the plugin one call at a time, so that the host knows which event
// makes each write. It stops after one that halts, or once the batch has so many bytes.
func (f *fold) applyEach(ctx context.Context, writes *tables.Batch, b *batch, entries []entry, fullBytes uint64, quota quota) (done int, fuel uint64, err error) {
	calls := &tableCalls{rowSource: writes, rules: bind.TableRules{Declared: f.plugin.Manifest.Tables}, batch: writes}
	calling := sandbox.WithTables(context.WithoutCancel(ctx), calls)
	var view *sandbox.View
	release := func() {
		if view != nil {
			fuel += view.FuelUsed()
			view.Release()
			view = nil
		}
	}
	defer release()
	for ; done < len(entries) && writes.Bytes() < fullBytes; done++ {
		e := &entries[done]
		if e.fits && view == nil {
			if view, err = f.printingView(ctx); err != nil {
				return 0, 0, err
			}
		}
		if e.fits {
			var to guest = view
			if f.keepsMemory {
				to = f.instance
			}
			if err := f.applyOne(calling, to, calls, b, e, quota); err != nil {
				return 0, 0, err
			}
			if e.letter != nil && e.letter.Kind != KindRejected {
				release() // A fault has spoilt it.
			}
		}
		if e.letter != nil && f.halts(e.letter) {
			return done + 1, fuel, nil
		}
	}
	return done, fuel, nil
}

func (f *fold) printingView(ctx context.Context) (*sandbox.View, error) {
	if err := f.start(ctx); err != nil {
		return nil, err
	}
	view, err := f.instance.View(ctx)
	if err == nil {
		view.PrintTo(f.output)
	}
	return view, err
}

// applyOne makes an entry a dead letter, and drops its writes, if the plugin fails on it. An error is the host's.
func (f *fold) applyOne(ctx context.Context, view guest, calls *tableCalls, b *batch, e *entry, quota quota) error {
	owner := ""
	if f.plugin.Manifest.PerEntity {
		owner = e.entity
	}
	calls.begin(e.offset, owner)
	_, failure := f.send(ctx, view, b.records[e.record.start:e.record.end], 1)
	kind, reason := blame(failure)
	switch {
	case failure != nil && kind == "":
		return failure
	case failure == nil && calls.wrote && calls.batch.Bytes() > quota.leftBytes:
		kind, reason = KindOutOfDisk, fmt.Sprintf("out of disk: the tenant's tables need more than their %g MiB", float64(quota.bytes)/(1<<20))
	case failure == nil:
		return nil
	}
	calls.batch.Undo()
	e.markDead(kind, "", reason)
	return nil
}

// quota is what a tenant's tables may take, and how much more one projection may write.
type quota struct{ bytes, leftBytes uint64 }

func (f *fold) quota() quota {
	bytes := uint64(DefaultTableBytes)
	if f.engine.TableBytes != nil {
		bytes = cmp.Or(f.engine.TableBytes(f.tenant), bytes)
	}
	// A plugin's versions do not crowd each other out, or none past half the quota could be rebuilt.
	own, others := f.rows.space.Bytes(), map[string]uint64{}
	spaces, _ := f.engine.tables.Spaces(f.tenant) // The commit reports damage.
	for _, space := range spaces {
		if name, _, _ := strings.Cut(space.Module(), "."); name != f.plugin.Name() {
			others[name] = max(others[name], space.Bytes())
		}
	}
	share := bytes
	for _, used := range others {
		share -= min(share, used)
	}
	share = max(share, bytes/quotaParts)
	return quota{bytes, share - min(share, own)}
}
