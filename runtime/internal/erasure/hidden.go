package erasure

import (
	"context"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/claims"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/replay"
)

// keepHidden patches the corrections, retractions and deletes that the erasure
// touches, so that nothing which they had hidden comes back.
func (p *Plan) keepHidden(ctx context.Context) error {
	entities := map[string]bool{}
	err := p.each(ctx, log.Filter{Types: slices.Concat(rules.Superseding, rules.Deleting)}, func(e *event.Event) {
		if p.entities[e.EntityID] {
			entities[e.EntityID] = true
		}
	})
	if err != nil {
		return err
	}
	history, err := (&replay.Reader{Log: p.log, Tenant: p.tenant}).Entities(ctx, entities)
	if err != nil {
		return err
	}
	vanished, err := p.patch(ctx, history)
	if err != nil || len(vanished) == 0 {
		return err
	}
	// No stand-in can name a node of which nothing is left, so its edges go.
	// Their own deletes may then have nothing to hide.
	before := len(p.gone)
	if err := p.takeLinks(ctx, vanished); err != nil || len(p.gone) == before {
		return err
	}
	return p.keepHidden(ctx)
}

// patch returns the nodes whose delete is going with no stand-in.
func (p *Plan) patch(ctx context.Context, history *replay.History) (vanished map[string]bool, err error) {
	vanished = map[string]bool{}
	// The last version that stays, of each entity and of each life of a node.
	ofEntity, ofLife := map[string]uint64{}, map[*replay.Record]uint64{}
	for _, r := range history.Records {
		replaced := p.Erases(r.Offset) || r.IsStandIn()
		switch {
		case slices.Contains(rules.Versions, r.Type) && !p.Erases(r.Offset):
			ofEntity[r.EntityID], ofLife[r.Created] = r.Offset, r.Offset
		case slices.Contains(rules.Deleting, r.Type) && replaced:
			if ofEntity[r.EntityID] == 0 && r.Type == rules.NodeDeleted {
				vanished[r.EntityID] = true
			}
			err = p.standIn(ctx, r, log.Patch{Offset: r.Offset, Hides: ofEntity[r.EntityID], StandIn: r.Type})
		case slices.Contains(rules.Superseding, r.Type):
			patch := log.Patch{Offset: r.Offset}
			if hidden := p.toHide(history.Claims, r, ofLife); len(hidden) > 0 {
				patch.Hides, patch.Also = hidden[0], hidden[1:]
			}
			if replaced {
				patch.StandIn = rules.Retracted
				err = p.standIn(ctx, r, patch)
			} else if patch.Hides != 0 && patch.Hides != r.Named.Offset {
				p.patches[r.Offset] = log.Patch{Offset: r.Offset, Hides: patch.Hides}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return vanished, nil
}

// toHide returns the offsets that stay and that a correction or retraction must go on naming.
func (p *Plan) toHide(ledger *claims.Ledger, by *replay.Record, ofLife map[*replay.Record]uint64) []uint64 {
	switch target := by.Named; {
	case target == nil:
	case ledger.FindEntry(target.ID) != 0:
		return p.supportEnded(ledger, by)
	case !p.Erases(target.Offset):
		return []uint64{target.Offset}
	case target.Created != nil && ofLife[target.Created] != 0:
		return []uint64{ofLife[target.Created]}
	}
	return nil
}

// supportEnded returns an offset that stays for each backing that an event ended,
// and first the nearest to its own target.
func (p *Plan) supportEnded(ledger *claims.Ledger, by *replay.Record) []uint64 {
	target, named := by.Named, ledger.FindEntry(by.Named.ID)
	stays := !p.Erases(target.Offset)
	covered := map[claims.Backing]bool{ledger.BackingOf(named): stays}
	var near, far []uint64
	for _, r := range by.Ended { // The newest come first.
		entry := ledger.FindEntry(r.ID)
		if p.Erases(r.Offset) || covered[ledger.BackingOf(entry)] {
			continue
		}
		covered[ledger.BackingOf(entry)] = true
		if ledger.Project(entry) == ledger.Project(named) {
			near = append(near, r.Offset)
		} else {
			far = append(far, r.Offset)
		}
	}
	others := slices.Concat(far, near)
	slices.Reverse(others)
	// A target that had already ended leads to the rest of its claim only while
	// other support links them, which may be erased.
	stale := target.EndedBy != nil && target.EndedBy.Offset < by.Offset
	if stays && (target.EndedBy == by || stale && len(others) == 0) {
		return append([]uint64{target.Offset}, others...)
	}
	return others
}

// standIn replaces an event by one that only hides others, or by nothing.
func (p *Plan) standIn(ctx context.Context, r *replay.Record, patch log.Patch) error {
	switch {
	case patch.Hides == 0:
		delete(p.patches, r.Offset)
	case patch.StandInID() == r.ID:
		return nil
	default:
		p.patches[r.Offset] = patch
	}
	_, err := p.takeOffset(ctx, r.Offset)
	return err
}
