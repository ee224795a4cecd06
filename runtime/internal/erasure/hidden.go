package erasure

import (
	"context"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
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
	policy, err := p.readPolicy(ctx)
	if err != nil {
		return err
	}
	for entity := range entities {
		h := &history{Plan: p, claims: newClaims(policy)}
		for e, err := range p.log.Read(ctx, p.tenant, log.Filter{EntityID: entity}) {
			if err != nil {
				return err
			}
			project, err := p.view.Of(ctx, &e, rules.Project)
			if err != nil {
				return err
			}
			h.fold(&e, voice{e.Standing(), e.Stamp.Source, project})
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
	claims *claims
	// kept is the last offset that stays and that a delete would hide.
	kept uint64
	// lostDelete means that a node's delete is going with no stand-in.
	lostDelete bool
}

func (h *history) fold(e *event.Event, writer voice) {
	switch {
	case slices.Contains(deleting, e.Type):
		if h.Erases(e.Offset) || log.IsStandIn(e) {
			h.standIn(e, log.Patch{Hides: h.kept, StandIn: e.Type})
			h.lostDelete = h.lostDelete || h.kept == 0 && e.Type == event.TypeNodeDeleted
		}
		return
	case slices.Contains(superseding, e.Type):
		h.supersede(e, writer)
	}
	if stays := !h.Erases(e.Offset); e.Type != event.TypeMemoryRetracted {
		h.claims.support(e, writer, stays)
		if stays && strings.HasPrefix(e.Type, "prime.") {
			h.kept = e.Offset
		}
	}
}

func (h *history) supersede(e *event.Event, writer voice) {
	var patch log.Patch
	if ended := h.claims.end(e, writer); len(ended) > 0 {
		patch.Hides, patch.Also = ended[0], ended[1:]
	}
	switch {
	case h.Erases(e.Offset) || log.IsStandIn(e):
		patch.StandIn = event.TypeMemoryRetracted
		h.standIn(e, patch)
	case patch.Hides != 0 && patch.Hides != h.claims.byID[bind.StringMember(e.Payload, "supersedes")].offset:
		h.patches[e.Offset] = log.Patch{Offset: e.Offset, Hides: patch.Hides}
	}
}

// standIn replaces an event by one that only hides others, or by nothing.
func (h *history) standIn(e *event.Event, patch log.Patch) {
	if patch.Offset = e.Offset; patch.Hides == 0 {
		delete(h.patches, e.Offset)
		h.take(e)
	} else if patch.StandInID() != e.ID {
		h.take(e)
		h.patches[e.Offset] = patch
	}
}
