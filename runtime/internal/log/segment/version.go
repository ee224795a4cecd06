package segment

import (
	"context"
	"slices"
	"sync"
)

// A tally counts an entity's events among a tenant's first rows, less those that
// the receipts up to an offset erase.
type tally struct {
	rows        int
	erasureHead uint64

	events, firstOffset uint64
}

// tallies spare a long entity from being read whole for each append to it.
type tallies struct {
	mu       sync.Mutex
	byEntity map[string]tally
}

// fewEvents is how many an entity may have and be counted afresh each time.
const fewEvents = 16

// resume returns a tally that a view can go on from.
func (t *tallies) resume(v *view, entityID string) tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	if kept := t.byEntity[entityID]; kept.rows <= v.rows.count() && kept.erasureHead == v.erasureHead {
		return kept
	}
	return tally{erasureHead: v.erasureHead}
}

func (t *tallies) keep(entityID string, counted tally) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byEntity == nil {
		t.byEntity = map[string]tally{}
	}
	t.byEntity[entityID] = counted
}

// An erasedEvent was there from its offset until that of its receipt.
type erasedEvent struct{ offset, receipt uint64 }

// Version implements [log.Log].
func (l *Log) Version(ctx context.Context, tenant, entityID string) (uint64, error) {
	if err := l.ready(ctx); err != nil {
		return 0, err
	}
	return viewing(l, tenant, func(v *view) (uint64, error) {
		v.reader = ctx
		return v.Version(entityID)
	})
}

// VersionsAt implements [log.Log].
func (l *Log) VersionsAt(ctx context.Context, tenant, entityID string, offsets []uint64) ([]uint64, error) {
	if err := l.ready(ctx); err != nil {
		return nil, err
	}
	return viewing(l, tenant, func(v *view) ([]uint64, error) {
		v.reader = ctx
		return v.versionsAt(entityID, offsets)
	})
}

// HasErased implements [log.Log].
func (l *Log) HasErased(ctx context.Context, tenant, entityID string) (bool, error) {
	if err := l.ready(ctx); err != nil {
		return false, err
	}
	return viewing(l, tenant, func(v *view) (bool, error) {
		v.reader = ctx
		erased, err := v.erasedOf(entityID)
		return len(erased) > 0, err
	})
}

// Version implements [log.History]. It is the same before and after a purge.
func (v *view) Version(entityID string) (uint64, error) {
	erased, err := v.erasedOf(entityID)
	if err != nil {
		return 0, err
	}
	counted, err := v.tally(entityID)
	if err != nil || counted.events == 0 {
		return 0, err
	}
	// Erased events count back to the last moment at which the entity had none.
	version, since := counted.events, counted.firstOffset
	for _, e := range slices.Backward(erased) {
		if e.receipt < since {
			break
		}
		version, since = version+1, min(since, e.offset)
	}
	return version, nil
}

// versionsAt counts back from the entity's present version.
func (v *view) versionsAt(entityID string, offsets []uint64) ([]uint64, error) {
	version, err := v.Version(entityID)
	if err != nil || len(offsets) == 0 {
		return nil, err
	}
	erased, err := v.erasedOf(entityID)
	if err != nil {
		return nil, err
	}
	numbers := clip(v.lookups.withEntity(&v.rows, v.keys.hash(entityID)), 0, v.rows.count())
	// With none erased, a row too many is one of another entity with the same hash.
	if len(erased) > 0 || uint64(len(numbers)) != version {
		if numbers, err = v.ofEntity(entityID, clip(numbers, v.rows.countThrough(slices.Min(offsets)), v.rows.count())); err != nil {
			return nil, err
		}
	}
	gone := make([]uint64, len(erased))
	for i, e := range erased {
		gone[i] = e.offset
	}
	slices.Sort(gone)
	versions := make([]uint64, len(offsets))
	for i, offset := range offsets {
		goneBy, _ := slices.BinarySearch(gone, offset+1)
		later := len(clip(numbers, v.rows.countThrough(offset), v.rows.count())) + len(gone) - goneBy
		versions[i] = version - min(version, uint64(later))
	}
	return versions, nil
}

// ofEntity returns those of some rows that count toward an entity's version.
func (v *view) ofEntity(entityID string, numbers []uint32) (own []uint32, _ error) {
	for _, number := range numbers {
		e, err := v.load(int(number))
		if err != nil {
			return nil, err
		}
		if e.EntityID == entityID && (v.erasureHead == 0 || !v.erasures.erased(e.Offset)) {
			own = append(own, number)
		}
	}
	return own, nil
}

// tally needs the view's receipts folded.
func (v *view) tally(entityID string) (tally, error) {
	counted := v.lookups.tallies.resume(v, entityID)
	numbers := v.lookups.withEntity(&v.rows, v.keys.hash(entityID))
	own, err := v.ofEntity(entityID, clip(numbers, counted.rows, v.rows.count()))
	if err != nil {
		return tally{}, err
	}
	if counted.events == 0 && len(own) > 0 {
		counted.firstOffset = v.rows.row(int(own[0])).offset()
	}
	counted.events += uint64(len(own))
	counted.rows = v.rows.count()
	if counted.events > fewEvents {
		v.lookups.tallies.keep(entityID, counted)
	}
	return counted, nil
}

// erasedOf returns an entity's erased events, in the order of their receipts.
func (v *view) erasedOf(entityID string) ([]erasedEvent, error) {
	if v.erasureHead == 0 {
		return nil, nil
	}
	x := v.erasures
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.catchUp(v); err != nil {
		return nil, err
	}
	return x.ofEntity[x.key.Hash(entityID)], nil
}
