package erasure

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

var (
	superseding = []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted}
	deleting    = []string{event.TypeNodeDeleted, event.TypeEdgeDeleted, event.TypeVectorDeleted}
)

// keepHidden patches the corrections, retractions and deletes that the erasure
// touches, so that nothing which they had hidden comes back.
func (p *Plan) keepHidden(ctx context.Context) error {
	entities, vanished := map[string]bool{}, map[string]bool{}
	err := p.each(ctx, log.Filter{Types: slices.Concat(superseding, deleting)}, func(e *event.Event) {
		if p.entities[e.EntityID] {
			entities[e.EntityID] = true
		}
	})
	if err != nil {
		return err
	}
	for entity := range entities {
		h := &history{Plan: p, claimOf: map[string]*claim{}, standing: map[[2]string]*claim{}}
		if err := p.each(ctx, log.Filter{EntityID: entity}, h.fold); err != nil {
			return err
		}
		if h.lostDelete {
			vanished[entity] = true
		}
	}
	if len(vanished) == 0 {
		return nil
	}
	// No stand-in can name a node of which nothing is left, so its edges go.
	// Their own deletes may then have nothing to hide.
	before := len(p.gone)
	if err := p.takeLinks(ctx, vanished); err != nil || len(p.gone) == before {
		return err
	}
	return p.keepHidden(ctx)
}

// history follows one entity's events in order.
type history struct {
	*Plan
	// claimOf holds, by id, the claim that an event supports.
	claimOf map[string]*claim
	// standing holds the claims not yet ended, by key and value.
	standing map[[2]string]*claim
	// kept is the last event that stays and that a delete would hide.
	kept *event.Event
	// lostDelete means that a node's delete is going with no stand-in.
	lostDelete bool
}

// claim is the events that one correction ends together: the observations of one
// value, the versions of one node, or any other event alone.
type claim struct {
	fact [2]string
	// kept is the last of them that stays.
	kept *event.Event
}

func (h *history) fold(e *event.Event) {
	switch {
	case slices.Contains(deleting, e.Type):
		if h.Erases(e.Offset) || isStandIn(e) {
			h.standIn(e, e.Type, h.kept)
			h.lostDelete = h.lostDelete || h.kept == nil && e.Type == event.TypeNodeDeleted
		}
		return
	case slices.Contains(superseding, e.Type):
		h.supersede(e)
	}
	if e.Type != event.TypeMemoryRetracted {
		h.support(e)
	}
}

func (h *history) supersede(e *event.Event) {
	target := bind.StringMember(e.Payload, "supersedes")
	var hidden *event.Event
	if c := h.claimOf[target]; c != nil {
		if hidden = c.kept; h.standing[c.fact] == c {
			delete(h.standing, c.fact)
		}
	}
	switch {
	case h.Erases(e.Offset) || isStandIn(e) && h.ids[target]:
		h.standIn(e, event.TypeMemoryRetracted, hidden)
	case h.ids[target] && hidden != nil:
		h.patches[e.Offset] = log.Patch{Offset: e.Offset, Hides: hidden.Offset}
	}
}

// standIn replaces an event by one that only hides another, or by nothing.
func (h *history) standIn(e *event.Event, eventType string, hidden *event.Event) {
	if hidden == nil {
		delete(h.patches, e.Offset)
		h.take(e)
		return
	}
	if patch := (log.Patch{Offset: e.Offset, Hides: hidden.Offset, StandIn: eventType}); patch.NewStandIn(hidden, e.RecordedAt).ID != e.ID {
		h.take(e)
		h.patches[e.Offset] = patch
	}
}

func (h *history) support(e *event.Event) {
	fact := [2]string{"event", e.ID}
	if e.Type == event.TypeMemoryObserved || e.Type == event.TypeMemoryCorrected {
		value := jsontext.Value(slices.Clone(bind.Member(e.Payload, "value")))
		_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false)) // Stored JSON is valid.
		fact = [2]string{"key " + bind.StringMember(e.Payload, "key"), string(value)}
	} else if slices.Contains(bind.NodeTypes(), e.Type) {
		fact = [2]string{"node"}
	}
	if h.standing[fact] == nil {
		h.standing[fact] = &claim{fact: fact}
	}
	if h.claimOf[e.ID] = h.standing[fact]; !h.Erases(e.Offset) {
		kept := *e
		if h.standing[fact].kept = &kept; strings.HasPrefix(e.Type, "prime.") {
			h.kept = &kept
		}
	}
}
