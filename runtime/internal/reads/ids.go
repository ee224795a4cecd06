package reads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// Purpose is what an id is wanted for. The more that can be lost, the less is guessed.
type Purpose int

const (
	// ToRead is also for a write that only refers to the event.
	ToRead Purpose = iota
	// ToEnd is for a correction, a retraction or an approval.
	ToEnd
	// ToErase takes a node for all its events, since each version has its text.
	ToErase
)

// maxNamed bounds the ids that a refusal lists.
const maxNamed = 5

// ResolveID is [Service.ResolveIDs] for one id, and a purpose other than [ToErase].
func (s *Service) ResolveID(ctx context.Context, tenant, given string, purpose Purpose) (string, error) {
	ids, err := s.ResolveIDs(ctx, tenant, []string{given}, purpose)
	if err != nil {
		return "", err
	}
	return ids[0], nil
}

// ResolveIDs returns the ids of the events that a caller means. Each that it gives is,
// in this order, an event's id, even a forgotten one; that of an entity with one memory,
// such as node:note:ID; or the start of one event's id. Only the last reads the log
// through, once for them all.
//
// What fits several events is [fault.ErrInvalid], and too little of one is
// [fault.ErrNotFound]. What fits none comes back as it was, for the caller to refuse.
// Events that the caller may not read do not count.
func (s *Service) ResolveIDs(ctx context.Context, tenant string, given []string, purpose Purpose) ([]string, error) {
	tenant, err := fault.Tenant(tenant)
	if err != nil || !access.MayRead(ctx) {
		return given, err
	}
	r := resolver{s, access.View(ctx, s.Log, tenant), tenant, purpose}
	if slices.ContainsFunc(given, func(id string) bool { return r.lacks(ctx, id) }) {
		s.awaitSpool(ctx, tenant, s.Deadline())
	}
	meant, starts := map[string][]string{}, map[string]*fits{}
	for _, id := range given {
		if meant[id], err = r.whole(ctx, id); err != nil {
			return nil, err
		} else if meant[id] == nil {
			starts[id] = new(fits)
		}
	}
	if err := r.findStarts(ctx, starts); err != nil {
		return nil, err
	}
	var ids []string
	for _, id := range given {
		if found := starts[id]; found != nil {
			if meant[id], err = r.completed(ctx, id, found); err != nil {
				return nil, err
			}
		}
		ids = append(ids, meant[id]...)
	}
	return ids, nil
}

type resolver struct {
	*Service
	view    *scope.View
	tenant  string
	purpose Purpose
}

func (r resolver) lacks(ctx context.Context, id string) bool {
	_, err := r.view.ByID(ctx, id)
	return id != "" && err != nil && !errors.Is(err, log.ErrForgotten)
}

// whole returns nil unless it is given all of an event's id or an entity's.
func (r resolver) whole(ctx context.Context, given string) ([]string, error) {
	_, err := r.view.ByID(ctx, given)
	if err == nil || errors.Is(err, log.ErrForgotten) || given == "" {
		return []string{given}, nil
	} else if !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	}
	if ids, err := r.ofEntity(ctx, given); ids != nil || err != nil {
		return ids, err
	}
	// A note's entity ends with the id of its first event, which is all that is left once it is forgotten.
	if _, err := r.view.ByID(ctx, ownPart(given)); errors.Is(err, log.ErrForgotten) {
		return []string{ownPart(given)}, nil
	}
	return nil, nil
}

// ownPart returns what follows the kind in an entity's id, such as ID of node:note:ID or decision:ID.
func ownPart(entityID string) string {
	_, own, _ := strings.Cut(strings.TrimPrefix(entityID, "node:"), ":")
	return own
}

// ofEntity returns an entity's one memory that still counts, or else its only event.
// A node's events are versions of one memory, so the last that had text stands for it.
func (r resolver) ofEntity(ctx context.Context, entityID string) ([]string, error) {
	var ids []string
	var offsets []uint64
	for e, err := range r.view.Read(ctx, log.Filter{EntityID: entityID, Types: []string{"*"}, Reverse: true}) {
		if err != nil {
			return nil, err
		}
		if !log.IsStandIn(&e) {
			ids, offsets = append(ids, e.ID), append(offsets, e.Offset)
		}
	}
	isNode := strings.HasPrefix(entityID, "node:")
	switch {
	case len(ids) <= 1, r.purpose == ToErase && isNode:
		return ids, nil
	case r.purpose == ToErase:
		return nil, fault.Invalid("%.200q is an entity with %d events, such as %s: give their ids, or forget it as an entity", entityID, len(ids), some(ids))
	}
	live, err := r.allowedAmong(ctx, ids, offsets, Filter{})
	switch {
	case err != nil || len(live) == 1:
		return live, err
	case len(live) > 1:
		ids = live
	case isNode:
		known, err := r.allowedAmong(ctx, ids, offsets, Filter{IncludeHidden: true, Types: []string{event.TypeNodeCreated, event.TypeNodeUpdated, event.TypeMemoryCorrected}})
		return append(known, ids...)[:1], err
	}
	return nil, fault.Invalid("%.200q is an entity with %d events, such as %s: give the id of one", entityID, len(ids), some(ids))
}

func (r resolver) allowedAmong(ctx context.Context, ids []string, offsets []uint64, filter Filter) (allowed []string, _ error) {
	at, err := r.Point(ctx, r.tenant, timeline.AsOf{}, 0)
	if err != nil {
		return nil, err
	}
	allow, err := r.Allow(ctx, at, filter)
	if err != nil {
		return nil, err
	}
	if allow.Status != health.OK {
		return nil, fault.Unavailable("cannot tell which of %s still counts, so give one of them: %s", some(ids), allow.Reason)
	}
	for i, offset := range offsets {
		if allow.Offsets.Contains(offset) {
			allowed = append(allowed, ids[i])
		}
	}
	return allowed, nil
}

// fits has the first few ids that begin a certain way. One is an entity's, if that is how it began.
type fits struct {
	ids  []string
	more bool
}

// add takes a part of an event, such as ID#raw, for the event itself.
func (f *fits) add(id string) {
	isPartOf := func(part, whole string) bool { return strings.HasPrefix(part, whole+"#") }
	f.ids = slices.DeleteFunc(f.ids, func(other string) bool { return isPartOf(other, id) })
	switch {
	case slices.ContainsFunc(f.ids, func(other string) bool { return other == id || isPartOf(id, other) }):
	case len(f.ids) < maxNamed:
		f.ids = append(f.ids, id)
	default:
		f.more = true
	}
}

// findStarts looks at an entity's id only if it ends with its event's. Any other is a
// name, and node:person:ada is not short for node:person:adam.
func (r resolver) findStarts(ctx context.Context, starts map[string]*fits) error {
	if len(starts) == 0 {
		return nil
	}
	var lengths []int
	for start := range starts {
		lengths = append(lengths, len(start))
	}
	slices.Sort(lengths)
	lengths = slices.Compact(lengths)
	for e, err := range r.view.Read(ctx, log.Filter{Types: []string{"*"}}) {
		if err != nil {
			return err
		}
		for _, length := range lengths {
			if found := starts[e.ID[:min(length, len(e.ID))]]; found != nil {
				found.add(e.ID)
			} else if found := starts[e.EntityID[:min(length, len(e.EntityID))]]; found != nil && ownPart(e.EntityID) == e.ID && length > len(e.EntityID)-len(e.ID) {
				found.add(e.EntityID)
			}
		}
	}
	return nil
}

// completed returns what the start of an id stands for.
func (r resolver) completed(ctx context.Context, start string, found *fits) ([]string, error) {
	switch {
	case len(found.ids) == 0:
		return []string{start}, nil
	case len(found.ids) > 1 || found.more:
		return nil, fault.Invalid("%.200q is the start of several ids, such as %s: give more of one", start, some(found.ids))
	case !r.purpose.takes(start, found.ids[0]):
		return nil, fault.NotFound("the tenant %q has no event %.200q: if you mean %.200q, give more of it", r.tenant, start, found.ids[0])
	}
	ids, err := r.whole(ctx, found.ids[0])
	if ids == nil && err == nil {
		return []string{start}, nil // It has just been forgotten.
	}
	return ids, err
}

// takes reports whether enough of an id is given that it is no slip.
func (p Purpose) takes(start, id string) bool {
	const fewestToRead, fewestToEnd = 4, 6
	if p == ToRead {
		return len(start) >= fewestToRead
	}
	// order-1 is an id that was never stored, and not the start of order-12.
	stem := strings.TrimRight(id, "0123456789")
	cutsNumber := len(start) > len(stem) && strings.TrimRight(stem, "-_:./#") != stem
	telling := strings.TrimPrefix(cmp.Or(ownPart(start), start), "hook-")
	return len(telling) >= fewestToEnd && !cutsNumber
}

func some(ids []string) string {
	quoted := make([]string, min(len(ids), maxNamed))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.200q", ids[i])
	}
	return strings.Join(quoted, ", ")
}
