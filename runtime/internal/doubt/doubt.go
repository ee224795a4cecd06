// Package doubt finds the memories that a projection may wrongly hold for current,
// because it has not folded the events that end them. It reads the log, and errs
// towards doubt.
//
// It may import the log, the binder and runtime/event.
package doubt

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// maxEvents bounds what one question reads of the log.
const maxEvents = 100_000

// ErrTooFar means that the projection is too far behind to tell.
var ErrTooFar = errors.New("too far behind to tell which memories are current")

// Changes are the types whose only job is to end or replace something earlier.
var Changes = []string{
	event.TypeMemoryCorrected, event.TypeMemoryRetracted, event.TypeAuthoritySet,
	event.TypeNodeUpdated, event.TypeNodeDeleted, event.TypeEdgeDeleted, event.TypeVectorDeleted,
}

var (
	claimTypes = []string{event.TypeMemoryObserved, event.TypeMemoryCorrected}
	// endingTypes adds those that replace an event of the same entity, or outrank it.
	endingTypes = append([]string{event.TypeMemoryObserved, event.TypeNodeCreated, event.TypeEdgeCreated, event.TypeVectorStored}, Changes...)
)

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

// Doubted returns the offsets of the events that the unfolded ones may have ended.
func (u Unfolded) Doubted(ctx context.Context) (*roaring64.Bitmap, error) {
	s := &suspicion{Unfolded: u, left: maxEvents, doubted: roaring64.New(), entities: map[string]*suspect{}, deleted: map[string]uint64{}}
	if err := s.each(u.events(ctx, endingTypes), s.note); err != nil {
		return nil, err
	}
	for entityID, suspect := range s.entities {
		if err := s.doubt(ctx, log.Filter{EntityID: entityID}, suspect.endedAt); err != nil {
			return nil, err
		}
	}
	if s.policy != 0 {
		if err := s.doubt(ctx, log.Filter{Types: claimTypes}, func(*event.Event) uint64 { return s.policy }); err != nil {
			return nil, err
		}
	}
	if len(s.deleted) > 0 {
		return s.doubted, s.doubt(ctx, log.Filter{Types: []string{event.TypeEdgeCreated}}, func(e *event.Event) uint64 {
			return max(s.deleted[bind.StringMember(e.Payload, "source")], s.deleted[bind.StringMember(e.Payload, "target")])
		})
	}
	return s.doubted, nil
}

// suspicion gathers, for whatever may have been ended, the last offset that may have done so.
type suspicion struct {
	Unfolded
	left     int
	doubted  *roaring64.Bitmap
	entities map[string]*suspect
	// deleted is by node, and policy is for every claim.
	deleted map[string]uint64
	policy  uint64
}

// suspect is that for one entity: by event id, by a fact's key, and for its place in the graph.
type suspect struct {
	ids, keys map[string]uint64
	graph     uint64
}

func (s *suspicion) suspect(entityID string) *suspect {
	if s.entities[entityID] == nil {
		s.entities[entityID] = &suspect{ids: map[string]uint64{}, keys: map[string]uint64{}}
	}
	return s.entities[entityID]
}

func (s *suspicion) note(e *event.Event) {
	key := bind.StringMember(e.Payload, "key")
	switch e.Type {
	case event.TypeAuthoritySet:
		s.policy = e.Offset
	case event.TypeMemoryObserved:
		if e.Stamp.Source != "" || e.Standing() == event.StandingApproved {
			s.suspect(e.EntityID).keys[key] = e.Offset
		}
	case event.TypeMemoryCorrected, event.TypeMemoryRetracted:
		suspect := s.suspect(e.EntityID)
		suspect.ids[bind.StringMember(e.Payload, "supersedes")], suspect.keys[key] = e.Offset, e.Offset
		suspect.graph, s.suspect(event.VectorEntity(e.EntityID)).graph = e.Offset, e.Offset
	case event.TypeNodeDeleted:
		s.deleted[e.EntityID], s.suspect(event.VectorEntity(e.EntityID)).graph = e.Offset, e.Offset
		s.suspect(e.EntityID).graph = e.Offset
	default:
		s.suspect(e.EntityID).graph = e.Offset
	}
}

func (s *suspect) endedAt(e *event.Event) uint64 {
	if key, isFact := log.ClaimedKey(e); isFact {
		return max(s.ids[e.ID], s.keys[key])
	} else if slices.Contains(endingTypes, e.Type) {
		return s.graph
	}
	return s.ids[e.ID]
}

// doubt takes the folded events that pass a filter and came before what may have ended them.
func (s *suspicion) doubt(ctx context.Context, filter log.Filter, endedAt func(*event.Event) uint64) error {
	if s.After == 0 {
		return nil
	}
	filter.Through = s.After
	return s.each(s.Log.Read(ctx, s.Tenant, filter), func(e *event.Event) {
		if e.Offset < endedAt(e) {
			s.doubted.Add(e.Offset)
		}
	})
}

func (s *suspicion) each(events iter.Seq2[event.Event, error], visit func(*event.Event)) error {
	for e, err := range events {
		if err != nil {
			return err
		}
		s.left--
		if s.left < 0 {
			return ErrTooFar
		}
		visit(&e)
	}
	return nil
}
