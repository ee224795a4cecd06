package kafka

import (
	"context"
	"errors"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	planner "github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
)

// noBasis is the basis of a batch that does not depend on what its writer had read.
const noBasis = -1

// ErrOvertaken is the verdict on a batch whose basis no longer holds. Its writer should read again.
var ErrOvertaken = errors.New("another daemon wrote first")

// AppendOn is [Log.Append] for a batch that was made from the tenant's events up to an
// offset, its basis. It is refused if an erasure has come since. A receipt is also
// refused if anything has come to rest on what it erases. So the log does between
// daemons what a lock does within one.
func (l *Log) AppendOn(ctx context.Context, tenant string, basis uint64, events []event.Event) ([]event.Ack, error) {
	return l.append(ctx, tenant, int64(basis), events)
}

// overtaken reports whether a batch's basis no longer holds. Every release must answer alike.
func (p *partition) overtaken(b *batch) (bool, error) {
	if b.basis == noBasis {
		return false, nil
	} else if !isReceipt(b.events[0]) {
		return p.lastReceiptOf(b.tenant) > uint64(b.basis), nil
	}
	erases, err := p.erasedBy(b.tenant, &b.events[0])
	if err != nil {
		return false, err
	}
	for e, err := range p.mirror.Read(p.log.running, b.tenant, log.Filter{After: uint64(b.basis)}) {
		var rests bool
		if err == nil {
			rests, err = p.restsOn(b.tenant, &e, erases)
		}
		// One erasure may have several receipts, which share an entity.
		if err != nil || rests || isReceipt(e) && e.EntityID != b.events[0].EntityID {
			return err == nil, err
		}
	}
	return false, nil
}

// erasedNames has the hashes of the ids and entities in a receipt.
type erasedNames struct {
	key           log.Key
	ids, entities map[log.Hash]bool
}

func (n *erasedNames) hasID(id string) bool         { return n.ids[n.key.Hash(id)] }
func (n *erasedNames) hasEntity(entity string) bool { return n.entities[n.key.Hash(entity)] }

func (p *partition) erasedBy(tenant string, e *event.Event) (*erasedNames, error) {
	receipt, err := log.ReadReceipt(e)
	if err != nil {
		return nil, err
	}
	names := &erasedNames{ids: map[log.Hash]bool{}, entities: map[log.Hash]bool{}}
	for _, erased := range receipt.Erased {
		names.ids[erased.ID], names.entities[erased.Entity] = true, true
	}
	keyed, err := p.mirror.History(tenant).Find(log.KeyID)
	if keyed != nil {
		names.key, err = log.ReadKey(keyed)
	}
	return names, err
}

// restsOn reports whether a plan would have had to know of an event.
func (p *partition) restsOn(tenant string, e *event.Event, erased *erasedNames) (bool, error) {
	switch e.Type {
	case event.TypeMemoryCorrected, event.TypeMemoryRetracted:
		if erased.hasEntity(e.EntityID) {
			return true, nil
		}
	case event.TypeEmbeddingDerived:
		source, err := p.mirror.History(tenant).Find(bind.StringMember(e.Payload, "source_id"))
		if source == nil {
			return false, err
		}
		// A node's update is embedded with what its earlier events said.
		return erased.hasID(source.ID) || bind.NeedsHistory(source.Type) && erased.hasEntity(source.EntityID), nil
	}
	return slices.ContainsFunc(planner.Sources(e), erased.hasID), nil
}
