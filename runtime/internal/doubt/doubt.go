// Package doubt finds the memories that a projection wrongly holds for current,
// because it has not folded the events that end them.
//
// It may import the log, packages replay, scope and rules, and runtime/event.
package doubt

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// maxEvents bounds what one question reads of the log to find entities, and again to replay them.
const maxEvents = 100_000

// ErrTooFar means that the projection is too far behind to tell.
var ErrTooFar = errors.New("too far behind to tell which memories are current")

// Changes are the types whose only job is to end or replace something earlier.
var Changes = slices.Concat(rules.Superseding, rules.Deleting, []string{rules.NodeUpdated, event.TypeAuthoritySet})

// Unfolded is what a projection lacks of a tenant's log.
type Unfolded struct {
	Log    log.Log
	Tenant string
	// It has folded up to After and should have up to Through.
	After, Through uint64
	// Skipped holds the offsets of its dead letters.
	Skipped []uint64
}

// events yields the unfolded events of some types.
func (u Unfolded) events(ctx context.Context, types []string) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for _, offset := range u.Skipped {
			e, err := u.Log.ByOffset(ctx, u.Tenant, offset)
			wanted := err == nil && slices.Contains(types, e.Type) || err != nil && !errors.Is(err, log.ErrNotFound)
			if wanted && !yield(e, err) {
				return
			}
		}
		if u.Through > u.After && len(types) > 0 {
			u.Log.Read(ctx, u.Tenant, log.Filter{After: u.After, Through: u.Through, Types: types})(yield)
		}
	}
}

// Has reports whether an unfolded event of some types passes a test.
func (u Unfolded) Has(ctx context.Context, types []string, test func(*event.Event) bool) (bool, error) {
	for e, err := range u.events(ctx, types) {
		if err != nil || test(&e) {
			return err == nil, err
		}
	}
	return false, nil
}

// Doubted returns hidden offsets, among them all those that the unfolded events hide.
func (u Unfolded) Doubted(ctx context.Context) (*roaring64.Bitmap, error) {
	entities, err := u.touched(ctx)
	if err != nil || u.After == 0 || len(entities) == 0 {
		return roaring64.New(), err
	}
	reader := replay.Reader{Log: u.Log, Tenant: u.Tenant, Through: max(u.After, u.Through), MaxEvents: maxEvents}
	history, err := reader.Entities(ctx, entities)
	if errors.Is(err, replay.ErrTooLong) {
		return nil, ErrTooFar
	} else if err != nil {
		return nil, err
	}
	doubted := roaring64.New()
	for _, r := range history.Records {
		if r.Hidden() {
			doubted.Add(r.Offset)
		}
	}
	return doubted, nil
}

// touched returns the entities in which the unfolded events can have hidden something.
func (u Unfolded) touched(ctx context.Context) (map[string]bool, error) {
	entities, deleted, left := map[string]bool{}, map[string]bool{}, maxEvents
	var elsewhere []string // the types that they reach in other entities
	for e, err := range u.events(ctx, append([]string{event.TypeAuthoritySet}, rules.All...)) {
		left--
		if err != nil || left < 0 {
			return nil, cmp.Or(err, ErrTooFar)
		}
		switch e.Type {
		case rules.Observed:
			if replay.StampOf(&e).IsPlain() {
				continue
			}
		case event.TypeAuthoritySet:
			elsewhere = append(elsewhere, rules.Observed, rules.Corrected)
		case rules.NodeDeleted:
			elsewhere, deleted[e.EntityID] = append(elsewhere, rules.EdgeCreated), true
			fallthrough
		case rules.Corrected, rules.Retracted:
			entities[event.VectorEntity(e.EntityID)] = true
		}
		entities[e.EntityID] = true
	}
	slices.Sort(elsewhere)
	folded := Unfolded{Log: u.Log, Tenant: u.Tenant, Through: u.After}
	for e, err := range folded.events(ctx, slices.Compact(elsewhere)) {
		left--
		if err != nil || left < 0 {
			return nil, cmp.Or(err, ErrTooFar)
		}
		if e.Type != rules.EdgeCreated || scope.LinkOf(&e).HangsOn(deleted) {
			entities[e.EntityID] = true
		}
	}
	return entities, nil
}
