package kafka

import (
	"bytes"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

func (p *partition) purgeAll() error {
	for tenant := range p.unpurged {
		if err := p.purge(tenant); err != nil {
			return err
		}
	}
	return nil
}

// purge has the mirror carry out a tenant's receipts, if it has any new ones.
func (p *partition) purge(tenant string) error {
	if !p.unpurged[tenant] {
		return nil
	}
	last, err := p.mirror.Purge(p.log.running, tenant)
	if err == nil && last != 0 {
		err = errors.Join(p.readPatches(tenant), p.endPatches(tenant))
	}
	if err != nil {
		return err
	}
	delete(p.unpurged, tenant)
	if last != 0 {
		p.update(func() { p.lastReceipt[tenant] = last })
		if notify := p.log.options.OnErase; notify != nil {
			notify(tenant)
		}
	}
	return nil
}

func (p *partition) readPatches(tenant string) error {
	if p.patches[tenant] == nil {
		p.patches[tenant] = map[uint64]log.Patch{}
	}
	for e, err := range p.mirror.Read(p.log.running, tenant, log.Filter{After: p.lastReceiptOf(tenant), Types: []string{log.TypeReceipt}}) {
		var receipt log.Receipt
		if err == nil {
			receipt, err = log.ReadReceipt(&e)
		}
		if err != nil {
			return err
		}
		for _, patch := range receipt.Patches {
			p.patches[tenant][patch.Offset] = patch
		}
	}
	return nil
}

// endPatches takes out what a patch had copied from an event that was erased in
// its turn. A reader that comes after compaction cannot know it, so none may keep it.
func (p *partition) endPatches(tenant string) error {
	amended := map[uint64]*event.Event{}
	var ended []uint64
	for offset, patch := range p.patches[tenant] {
		e, errPatched := p.stored(tenant, offset)
		hidden, errHidden := p.stored(tenant, patch.Hides)
		if err := errors.Join(errPatched, errHidden); err != nil {
			return err
		}
		if hidden != nil && log.IsStandIn(hidden) {
			hidden = nil
		}
		if e != nil && hidden == nil && !p.mirror.Erased(tenant, patch.Hides) {
			continue // It is a copy, and the receipt that decides is yet to come.
		}
		if e == nil || hidden == nil {
			ended = append(ended, offset)
		}
		if e == nil {
			continue
		}
		next, err := patched(e, hidden, patch)
		if err != nil {
			return err
		}
		if next == nil || next.ID != e.ID || next.Type != e.Type || !bytes.Equal(next.Payload, e.Payload) {
			amended[offset] = next
		}
	}
	if len(amended) > 0 {
		if err := p.mirror.Amend(p.log.running, tenant, amended); err != nil {
			return err
		}
	}
	for _, offset := range ended {
		delete(p.patches[tenant], offset)
	}
	return nil
}

// patched returns what is to stand in place of an event that a purge has patched. hidden is nil if it is gone.
func patched(e, hidden *event.Event, patch log.Patch) (*event.Event, error) {
	switch {
	case hidden == nil && log.IsStandIn(e):
		return nil, nil
	case hidden == nil:
		repointed, err := log.Repointed(*e, &event.Event{ID: holeID(patch.Hides)})
		return &repointed, err
	}
	return e, nil
}

// stored returns the mirror's event at an offset, or nil.
func (p *partition) stored(tenant string, offset uint64) (*event.Event, error) {
	e, err := p.mirror.ByOffset(p.log.running, tenant, offset)
	if errors.Is(err, log.ErrNotFound) {
		return nil, nil
	}
	return &e, err
}
