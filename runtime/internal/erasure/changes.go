package erasure

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Changes says where a tenant's log reads otherwise than it did under an earlier receipt.
type Changes struct {
	// Receipt is the last that they cover.
	Receipt uint64
	// Offsets are those of the events that are gone, patched or have another recall text, in order.
	Offsets []uint64
	// Altered are those among them that may still hold an event.
	Altered []uint64

	key      log.Key
	entities map[log.Hash]bool
}

// ChangesSince returns what the receipts after one of them have done to a tenant's log.
func ChangesSince(ctx context.Context, l log.Log, tenant string, receipt uint64) (*Changes, error) {
	last, err := l.Purge(ctx, tenant)
	c := &Changes{Receipt: last, entities: map[log.Hash]bool{}}
	if err != nil || last <= receipt {
		return c, err
	}
	keyEvent, err := l.ByID(ctx, tenant, log.KeyID)
	if err == nil {
		c.key, err = log.ReadKey(&keyEvent)
	}
	if err != nil {
		return nil, err
	}
	var earlier []log.Patch
	for e, err := range l.Read(ctx, tenant, log.Filter{Through: last, Types: []string{log.TypeReceipt}}) {
		if err == nil && e.Offset > receipt {
			err = c.add(&e)
		} else if err == nil {
			earlier, err = appendPatches(earlier, &e)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(c.Offsets)
	// A stand-in goes, unnamed, with what it hides.
	for _, patch := range earlier {
		if c.Has(patch.Hides) || slices.ContainsFunc(patch.Also, c.Has) {
			c.Altered = append(c.Altered, patch.Offset)
		}
	}
	if err := c.addUpdates(ctx, l, tenant); err != nil {
		return nil, err
	}
	c.Offsets = append(c.Offsets, c.Altered...)
	slices.Sort(c.Offsets)
	return c, nil
}

func (c *Changes) add(e *event.Event) error {
	receipt, err := log.ReadReceipt(e)
	for _, erased := range receipt.Erased {
		c.Offsets, c.entities[erased.Entity] = append(c.Offsets, erased.Offset), true
	}
	for _, patch := range receipt.Patches {
		c.Altered = append(c.Altered, patch.Offset)
	}
	return err
}

// appendPatches reads a receipt's patches alone, which are a small part of it.
func appendPatches(patches []log.Patch, e *event.Event) ([]log.Patch, error) {
	member := bind.Member(e.Payload, "patches")
	if member == nil {
		return patches, nil
	}
	var more []log.Patch
	err := json.Unmarshal(member, &more)
	return append(patches, more...), err
}

// addUpdates adds the updates of nodes that have lost an event, since an update's text is made from its node's history.
func (c *Changes) addUpdates(ctx context.Context, l log.Log, tenant string) error {
	if len(c.Offsets) == 0 {
		return nil
	}
	for e, err := range l.Read(ctx, tenant, log.Filter{After: c.Offsets[0], Through: c.Receipt, Types: []string{event.TypeNodeUpdated}}) {
		if err != nil {
			return err
		}
		if c.HasErased(e.EntityID) {
			c.Altered = append(c.Altered, e.Offset)
		}
	}
	return nil
}

// Has reports whether the event at an offset has changed.
func (c *Changes) Has(offset uint64) bool { return c.Touches(offset-1, offset) }

// Touches reports whether any event in (after, through] has changed.
func (c *Changes) Touches(after, through uint64) bool {
	i, _ := slices.BinarySearch(c.Offsets, after+1)
	return i < len(c.Offsets) && c.Offsets[i] <= through
}

// HasErased reports whether an entity has lost an event.
func (c *Changes) HasErased(entityID string) bool {
	return len(c.entities) > 0 && c.entities[c.key.Hash(entityID)]
}
