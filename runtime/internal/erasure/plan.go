// Package erasure works out all that must go when some events are forgotten,
// and what must stand in for them, and writes that down as receipts.
//
// It may import the log, the binder, packages replay, scope, users and rules, runtime/event and sdk/abi.
package erasure

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/sdk/abi"
)

// receiptEvents keeps a receipt, with a patch for each event, within an event's size.
const receiptEvents = 20_000

// Selection is what a caller asks to forget.
type Selection struct {
	Events iter.Seq2[event.Event, error]
	// Entity, unless empty, also takes the edges and the vector that name it.
	Entity string
	// KeepDerived spares what names these events in derived_from. Their
	// embeddings and recorded recalls go all the same.
	KeepDerived bool
	// Copies, unless nil, is told once of each event that is taken. It returns nil,
	// or events that repeat that one without naming it, which go too. Events that
	// have the same copies give them the same name, so that they are read once.
	Copies func(*event.Event) (name string, copies iter.Seq2[event.Event, error])
}

// Plan is an erasure that has changed nothing yet.
type Plan struct {
	// Selected counts the events asked for, and Derived those that go with them.
	Selected, Derived int
	// Types counts both kinds by event type.
	Types map[string]int
	// Projects has the projects that both kinds state.
	Projects map[string]bool

	log    log.Log
	tenant string
	key    log.Key
	view   *scope.View

	gone     map[uint64]log.Erased
	written  []Written
	ids      map[string]bool
	entities map[string]bool
	patches  map[uint64]log.Patch
	// copies is that of the last selection, and found has what it gave that is not taken yet.
	copies func(*event.Event) (string, iter.Seq2[event.Event, error])
	named  map[string]bool
	found  []iter.Seq2[event.Event, error]
}

// Make plans an erasure from the tenant's log as it is now.
func Make(ctx context.Context, l log.Log, tenant string, key log.Key, selections []Selection) (*Plan, error) {
	p := &Plan{
		Types: map[string]int{}, Projects: map[string]bool{}, named: map[string]bool{}, log: l, tenant: tenant, key: key, view: scope.NewView(l, tenant, nil),
		gone: map[uint64]log.Erased{}, ids: map[string]bool{}, entities: map[string]bool{}, patches: map[uint64]log.Patch{},
	}
	spared, named := map[string]bool{}, map[string]bool{}
	for _, selection := range selections {
		if selection.Entity != "" {
			named[selection.Entity] = true
		}
		p.copies = selection.Copies
		for e, err := range selection.Events {
			if err != nil {
				return nil, err
			}
			// A stand-in has nothing of its own to forget, and goes with what it hides.
			if e.Type != log.TypeKey && e.Type != log.TypeReceipt && !log.IsStandIn(&e) {
				spared[e.ID] = selection.KeepDerived && (spared[e.ID] || !p.ids[e.ID])
				p.take(&e)
			}
		}
	}
	p.Selected = len(p.gone)
	if len(named) > 0 {
		if err := p.takeLinks(ctx, named); err != nil {
			return nil, err
		}
	}
	if len(p.gone) == 0 {
		return p, nil
	}
	err := p.followDerivation(ctx, spared)
	for before := 0; err == nil && before != len(p.gone); {
		before = len(p.gone)
		err = p.takeStrays(ctx)
		if err == nil && before != len(p.gone) {
			err = p.followDerivation(ctx, spared)
		}
	}
	if err == nil {
		err = p.keepHidden(ctx)
	}
	if err == nil {
		err = p.takeEmbeddings(ctx)
	}
	if err == nil && users.IsSpace(tenant) {
		err = p.takeUser(ctx)
	}
	p.Derived = len(p.gone) - p.Selected
	return p, err
}

func (p *Plan) take(e *event.Event) {
	if !p.Erases(e.Offset) {
		p.gone[e.Offset], p.ids[e.ID], p.entities[e.EntityID] = p.key.Erased(e), true, true
		p.Types[e.Type]++
		p.note(e)
		p.Projects[scope.Stated(e, rules.Project)] = true
		if p.copies != nil {
			if name, copies := p.copies(e); copies != nil && !p.named[name] {
				p.found, p.named[name] = append(p.found, copies), true
			}
		}
	}
}

func (p *Plan) takeOffset(ctx context.Context, offset uint64) (id string, _ error) {
	e, err := p.log.ByOffset(ctx, p.tenant, offset)
	if err == nil {
		p.take(&e)
	}
	return e.ID, err
}

// Erases reports whether the event at an offset is to go.
func (p *Plan) Erases(offset uint64) bool {
	_, gone := p.gone[offset]
	return gone
}

// each visits the tenant's events that pass a filter.
func (p *Plan) each(ctx context.Context, filter log.Filter, visit func(*event.Event)) error {
	for e, err := range p.log.Read(ctx, p.tenant, filter) {
		if err != nil {
			return err
		}
		visit(&e)
	}
	return nil
}

// Sources returns the ids that an event says it was derived from.
func Sources(e *event.Event) []string {
	listed := bind.Member(e.Metadata, event.DerivedFrom)
	if len(listed) == 0 {
		return nil
	} else if listed[0] == '"' {
		return []string{bind.StringMember(e.Metadata, event.DerivedFrom)}
	}
	var ids []string
	_ = json.Unmarshal(listed, &ids) // Metadata is free-form. It still reads the strings of a mixed list.
	return ids
}

// followDerivation takes what was made from the events taken, and so on. Of what
// was made from the spared, it takes only the runtime's own.
func (p *Plan) followDerivation(ctx context.Context, spared map[string]bool) error {
	derived := map[string][]uint64{}
	err := p.each(ctx, log.Filter{Borrow: true}, func(e *event.Event) {
		for _, source := range Sources(e) {
			if !spared[source] || strings.HasPrefix(e.Type, abi.ReservedPrefix) {
				derived[source] = append(derived[source], e.Offset)
			}
		}
	})
	for queue := slices.Collect(maps.Keys(p.ids)); len(queue) > 0 && err == nil; queue = queue[1:] {
		for _, offset := range derived[queue[0]] {
			if p.Erases(offset) {
				continue
			}
			id, err := p.takeOffset(ctx, offset)
			if err != nil {
				return err
			}
			queue = append(queue, id)
		}
		queue, err = p.takeCopies(queue)
	}
	return err
}

// takeCopies takes the copies of what has been taken, and appends their ids.
func (p *Plan) takeCopies(ids []string) ([]string, error) {
	for ; len(p.found) > 0; p.found = p.found[1:] {
		for e, err := range p.found[0] {
			if err != nil {
				return ids, err
			}
			if !p.Erases(e.Offset) {
				p.take(&e)
				ids = append(ids, e.ID)
			}
		}
	}
	return ids, nil
}

// takeStrays takes the events of the graph that would lose the project which they
// inherit. They would be shown to others, and be missed when it is forgotten.
func (p *Plan) takeStrays(ctx context.Context) error {
	after := p.view.Without(p.Erases)
	types := []string{event.TypeNodeUpdated, event.TypeNodeDeleted, event.TypeEdgeCreated, event.TypeVectorStored, event.TypeVectorDeleted}
	for e, err := range p.log.Read(ctx, p.tenant, log.Filter{After: slices.Min(slices.Collect(maps.Keys(p.gone))), Types: types}) {
		if err != nil {
			return err
		} else if p.Erases(e.Offset) {
			continue
		}
		now, err := p.view.Of(ctx, &e, rules.Project)
		if err != nil {
			return err
		} else if now == "" {
			continue
		}
		if then, err := after.Of(ctx, &e, rules.Project); err != nil {
			return err
		} else if then != now {
			p.take(&e)
		}
	}
	return nil
}

// takeLinks takes the edges and vectors that name any of some entities.
func (p *Plan) takeLinks(ctx context.Context, entities map[string]bool) error {
	return p.each(ctx, log.Filter{Types: []string{event.TypeEdgeCreated, event.TypeVectorStored}}, func(e *event.Event) {
		if link := scope.LinkOf(e); link.HangsOn(entities) {
			p.take(e)
		}
	})
}

// takeEmbeddings takes the vectors of what is gone. A node's update is embedded
// with the properties that earlier events gave it, so those vectors go too, and
// are made again from what is left.
func (p *Plan) takeEmbeddings(ctx context.Context) error {
	tainted, changed := map[string]bool{}, map[string]bool{}
	after := slices.Min(slices.Collect(maps.Keys(p.gone))) - 1
	return p.each(ctx, log.Filter{Borrow: true, After: after, Types: append(bind.NodeTypes(), event.TypeEmbeddingDerived)}, func(e *event.Event) {
		if e.Type != event.TypeEmbeddingDerived {
			changed[e.EntityID] = p.Erases(e.Offset) || changed[e.EntityID] && bind.NeedsHistory(e.Type)
			tainted[e.ID] = changed[e.EntityID]
		} else if source := bind.StringMember(e.Payload, "source_id"); p.ids[source] || tainted[source] {
			p.take(e)
		}
	})
}

// takeUser takes the record of whose a space is, if nothing else of that user's is to be left.
func (p *Plan) takeUser(ctx context.Context) error {
	for e, err := range p.log.Read(ctx, p.tenant, log.Filter{Borrow: true, Types: []string{"*"}}) {
		if err != nil || !p.Erases(e.Offset) {
			return err
		}
	}
	return p.each(ctx, log.Filter{Types: []string{users.TypeRecord}}, p.take)
}

// Receipts returns the events that record the plan, under an erasure's id. Each
// is whole by itself, since a reader may carry it out before the next is stored.
func (p *Plan) Receipts(id, cause string) ([]event.Event, error) {
	offsets := slices.AppendSeq(slices.Collect(maps.Keys(p.gone)), maps.Keys(p.patches))
	slices.Sort(offsets)
	// The newest first: a correction is then patched before its target goes.
	slices.Reverse(offsets)
	var events []event.Event
	for part := range slices.Chunk(slices.Compact(offsets), receiptEvents) {
		receipt := log.Receipt{First: part[len(part)-1], Cause: cause}
		for _, offset := range slices.Backward(part) {
			if erased, gone := p.gone[offset]; gone {
				receipt.Erased = append(receipt.Erased, erased)
			}
			if patch, patched := p.patches[offset]; patched {
				receipt.Patches = append(receipt.Patches, patch)
			}
		}
		e, err := receipt.Event(fmt.Sprintf("%s:%d", id, len(events)+1), Entity(id))
		if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, nil
}

// Entity returns the entity of an erasure's receipts.
func Entity(id string) string { return "memrt:erasure:" + id }
