// Package replay says what has become of the events of a few entities, by folding
// them from the log through the rules that the catalog uses. It asks no plugin, so
// it is right when the catalog is behind, halted or replaced.
//
// It may import the log, the binder, packages scope and rules, and runtime/event.
package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// ErrTooLong means that a [Reader] has reached its limit.
var ErrTooLong = errors.New("too many events to replay")

// Reader replays one tenant's log. It keeps what it has read, so it is for one
// call and one goroutine.
type Reader struct {
	Log    log.Log
	Tenant string
	// Through is the last offset to read, and 0 the head.
	Through uint64
	// MaxEvents, unless 0, bounds what it reads in all.
	MaxEvents int

	count    int
	changes  []PolicyChange
	entities map[string]*History
}

// PolicyChange is one memrt.authority.set event.
type PolicyChange struct {
	rules.Authority
	Offset uint64 `json:"-"`
}

// PolicyChanges returns them all, in order. One that cannot be read has no format.
func (r *Reader) PolicyChanges(ctx context.Context) ([]PolicyChange, error) {
	if r.changes != nil {
		return r.changes, nil
	}
	changes := []PolicyChange{}
	for e, err := range r.Log.Read(ctx, r.Tenant, log.Filter{Through: r.Through, Types: []string{event.TypeAuthoritySet}}) {
		if err != nil {
			return nil, err
		}
		change := PolicyChange{Offset: e.Offset}
		if json.Unmarshal(e.Payload, &change) != nil {
			change.Format = 0
		}
		changes = append(changes, change)
	}
	r.changes = changes
	return changes, nil
}

// Entity replays one entity, and so cannot see an edge or a vector go with its node.
func (r *Reader) Entity(ctx context.Context, entityID string) (_ *History, err error) {
	// Starting a history costs about as much as reading historyEvents.
	const keptEntities, historyEvents = 64, 50
	if r.entities == nil || len(r.entities) > keptEntities {
		r.entities = map[string]*History{}
	}
	if r.entities[entityID] == nil {
		r.count += historyEvents
		r.entities[entityID], err = r.Entities(ctx, map[string]bool{entityID: true})
	}
	return r.entities[entityID], err
}

// IsLive reports whether nothing in an event's own entity hides it.
func (r *Reader) IsLive(ctx context.Context, e *event.Event) (bool, error) {
	history, err := r.Entity(ctx, e.EntityID)
	return err == nil && !history.At(e.Offset).Hidden(), err
}

// Entities replays some entities together.
func (r *Reader) Entities(ctx context.Context, entityIDs map[string]bool) (*History, error) {
	var records []*Record
	for entityID := range entityIDs {
		own, err := r.read(ctx, entityID)
		if err != nil {
			return nil, err
		}
		records = append(records, own...)
	}
	if len(records) == 0 {
		return fold(nil, nil), nil
	}
	slices.SortFunc(records, func(a, b *Record) int { return cmp.Compare(a.Offset, b.Offset) })
	changes, err := r.PolicyChanges(ctx)
	if err != nil {
		return nil, err
	}
	return fold(records, changes), nil
}

// read returns the events of an entity that can end others, and those that they name.
func (r *Reader) read(ctx context.Context, entityID string) (records []*Record, _ error) {
	byID := map[string]*Record{}
	add := func(e *event.Event) *Record {
		record := &Record{Event: ruled(e)}
		records, byID[e.ID] = append(records, record), record
		return record
	}
	for e, err := range r.Log.Read(ctx, r.Tenant, log.Filter{EntityID: entityID, Types: rules.All, Through: r.Through}) {
		r.count++
		if err != nil {
			return nil, err
		} else if r.MaxEvents != 0 && r.count > r.MaxEvents {
			return nil, ErrTooLong
		}
		record := add(&e)
		record.Named = byID[record.Supersedes]
		if record.Named != nil || record.Supersedes == "" {
			continue
		}
		named, err := r.Log.ByID(ctx, r.Tenant, record.Supersedes)
		if err == nil && named.EntityID == entityID && named.Offset < e.Offset {
			record.Named = add(&named)
		} else if err != nil && !errors.Is(err, log.ErrNotFound) {
			return nil, err
		}
	}
	return records, nil
}

// ruled copies what the rules read of an event, and so does not keep the rest in memory.
func ruled(e *event.Event) rules.Event {
	read := rules.Event{Link: scope.LinkOf(e), ID: e.ID, Offset: e.Offset, Stamp: StampOf(e)}
	if e.Type == rules.Observed || slices.Contains(rules.Superseding, e.Type) {
		read.Key = bind.StringMember(e.Payload, "key")
		read.Value = slices.Clone(bind.Member(e.Payload, "value"))
		read.Project = slices.Clone(bind.Member(e.Metadata, rules.Project.String()))
	}
	if read.IsStandIn() {
		_ = json.Unmarshal(bind.Member(e.Payload, "also_offsets"), &read.Also) // It is absent if there are none.
	}
	return read
}

// StampOf returns an event's stamp as a plugin reads it.
func StampOf(e *event.Event) rules.Stamp {
	return rules.Stamp{Standing: string(e.Standing()), Source: e.Stamp.Source, Route: e.Stamp.Route}
}
