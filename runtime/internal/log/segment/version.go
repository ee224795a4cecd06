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

// tally needs the view's receipts folded.
func (v *view) tally(entityID string) (tally, error) {
	counted := v.lookups.tallies.resume(v, entityID)
	numbers := v.lookups.withEntity(&v.rows, v.keys.hash(entityID))
	for _, number := range clip(numbers, counted.rows, v.rows.count()) {
		e, err := v.load(int(number))
		if err != nil {
			return tally{}, err
		}
		if e.EntityID != entityID || v.erasureHead != 0 && v.erasures.erased(e.Offset) {
			continue
		}
		if counted.events == 0 {
			counted.firstOffset = e.Offset
		}
		counted.events++
	}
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
