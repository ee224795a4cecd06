package projection

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/tables"
)

// Entities are folded again in one batch, so past these limits all rows are instead.
const (
	maxClearedEntities = 20_000
	maxClearedRows     = 100_000
	maxClearedBytes    = 128 << 20
)

// inTables removes the tenant's erased rows from every module's tables, and from the store's files.
func (x *erasing) inTables(ctx context.Context) error {
	store := x.engine.tables
	life := store.life()
	spaces, err := store.Spaces(x.tenant)
	for _, space := range spaces {
		if err == nil {
			unlock := store.lock(space, x.tenant)
			_, err = x.inSpace(ctx, space)
			unlock()
		}
	}
	if err == nil {
		err = store.Scrub(ctx)
	}
	// A store that cannot be rewritten can still be removed.
	if errors.Is(err, tables.ErrDamaged) {
		return x.engine.discardTables(life, err)
	}
	return err
}

// inSpace drops the rows that may have been made from an erased event, and returns
// the header of those that are left, or nil. The caller has the space's turn.
func (x *erasing) inSpace(ctx context.Context, space *tables.Space) (*header, error) {
	for {
		mark, err := space.Head()
		if err != nil || mark.Offset == 0 {
			return nil, err
		}
		h, err := readHeader(bytes.NewReader(mark.Header))
		if err != nil || h.Origin.Log != x.engine.Log.ID() {
			return nil, space.Drop()
		}
		lowest, err := x.lowestSince(ctx, h.Receipt)
		if err != nil || h.State.reach() < lowest {
			return h, err
		}
		if cleared, err := x.clearEntities(ctx, space, h); cleared || err != nil {
			return h, err
		}
		if _, err := space.Rewind(min(lowest, mark.Offset)); err != nil {
			return nil, err
		}
	}
}

// clearEntities drops the rows of just those entities that an erasure has touched, if that is enough.
// It needs no plugin, and leaves it to the next fold to give them their other events again.
func (x *erasing) clearEntities(ctx context.Context, space *tables.Space, h *header) (cleared bool, _ error) {
	if !h.PerEntity || h.State.Passed != uint64(len(h.State.Letters)) {
		return false, nil
	}
	changes, err := x.changesSince(ctx, h.Receipt)
	if err != nil {
		return false, err
	}
	if h.State.restsOn(changes.Has) {
		return false, nil
	}
	// That misfit is the evidence that none of the declaration's events fit, and the next would have to be found.
	if slices.ContainsFunc(h.State.Tallies, func(t Tally) bool {
		return t.Fit.Count == 0 && t.FirstMisfit != nil && changes.Has(t.FirstMisfit.Offset)
	}) {
		return false, nil
	}
	entities, err := x.touchedEntities(ctx, space, h, changes)
	if err != nil || len(entities) > maxClearedEntities {
		return false, err
	}
	if tooMany, err := space.HasMoreRows(entities, maxClearedRows); tooMany || err != nil {
		return false, err
	}
	h.Receipt, h.Output, h.Cleared, h.State.Overcounted = changes.Receipt, "", nil, true
	h.State.dropLetters(changes.Has)
	for _, entity := range entities {
		offsets, err := x.engine.offsetsOf(ctx, x.tenant, []string{entity}, h.State.Offset)
		if err != nil {
			return false, err
		}
		// The name of one that has no event left is forgotten too.
		if len(offsets) > 0 {
			h.Cleared = append(h.Cleared, entity)
		}
		h.State.dropLetters(func(offset uint64) bool {
			_, found := slices.BinarySearch(offsets, offset)
			return found
		})
	}
	if changes.Has(h.Origin.Last.Offset) {
		if h.Origin.Last, err = x.engine.lastEvent(ctx, x.tenant, 0, h.State.Offset); err != nil {
			return false, err
		}
	}
	writes := space.Redo(entities)
	defer writes.Close()
	return true, writes.Commit(tables.Mark{Offset: h.State.Offset, Header: h.encode()})
}

func (x *erasing) touchedEntities(ctx context.Context, space *tables.Space, h *header, changes *erasure.Changes) ([]string, error) {
	entities := slices.Clone(h.Cleared)
	for owner, err := range space.Owners() {
		if err != nil {
			return nil, err
		}
		if changes.HasErased(owner) {
			entities = append(entities, owner)
		}
	}
	for _, offset := range changes.Altered {
		e, err := x.engine.Log.ByOffset(ctx, x.tenant, offset)
		if err != nil && !errors.Is(err, log.ErrNotFound) {
			return nil, err
		}
		if err == nil && offset <= h.State.Offset {
			entities = append(entities, e.EntityID)
		}
	}
	slices.Sort(entities)
	return slices.Compact(entities), nil
}

// foldCleared gives the entities that an erasure has cleared their events again. If one
// of those now halts the plugin, or they are too many, it drops every row and returns nil.
func (f *fold) foldCleared(ctx context.Context, h *header) (*header, error) {
	offsets, err := f.engine.offsetsOf(ctx, f.tenant, h.Cleared, h.State.Offset)
	if err != nil {
		return nil, err
	}
	events := func(yield func(event.Event, error) bool) {
		for _, offset := range offsets {
			if !yield(f.engine.Log.ByOffset(ctx, f.tenant, offset)) {
				return
			}
		}
	}
	writes := f.rows.space.Redo(h.Cleared)
	defer writes.Close()
	defer func() { f.state = newState(f.plugin.Binder) }()
	f.state.Met = h.State.Met
	for b, err := range f.batchesOf(ctx, events, h.State.Offset) {
		if err != nil {
			return nil, err
		}
		// These rows were there before, so a tenant at its quota gets them back too.
		done, fuel, err := f.applyEach(ctx, writes, b, b.entries, maxClearedBytes, quota{leftBytes: math.MaxUint64})
		if err != nil {
			return nil, err
		}
		f.record(b, b.entries[:done], fuel)
		if done < len(b.entries) || f.state.Halt != nil || f.state.Passed+h.State.Passed > keptLetters {
			writes.Close()
			return nil, errors.Join(f.rows.space.Drop(), f.checkpoints.dropFrom(0))
		}
	}
	h.State.addLetters(f.state.Letters)
	h.Cleared = nil
	return h, writes.Commit(tables.Mark{Offset: h.State.Offset, Header: h.encode()})
}

// offsetsOf returns those of some entities' events up to an offset, in order.
func (e *Engine) offsetsOf(ctx context.Context, tenant string, entities []string, through uint64) (offsets []uint64, _ error) {
	for _, entity := range entities {
		for found, err := range e.Log.Read(ctx, tenant, log.Filter{EntityID: entity, Through: through}) {
			if err != nil {
				return nil, err
			}
			offsets = append(offsets, found.Offset)
		}
	}
	slices.Sort(offsets)
	return offsets, nil
}
