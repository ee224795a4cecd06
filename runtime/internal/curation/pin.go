package curation

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

const (
	typePin    = "memrt.pin.set"
	pinsEntity = ingest.ReservedName + "pins"
	pinFormat  = 1
	// maxPinWrites bounds the tries of one call.
	maxPinWrites = 100
)

// pinPayload is derived from its memory, and so is erased with it.
type pinPayload struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Pinned bool   `json:"pinned"`
}

// PinRequest names a memory to pin or unpin.
type PinRequest struct {
	Tenant string `json:"-"`
	ID     string `json:"id"`
}

// Pin puts a memory at the start of every session of its project, or of every project
// if it is in none. The pin passes to a correction or a later version of it.
func (s *Service) Pin(ctx context.Context, request PinRequest) (ListedMemory, error) {
	return s.setPin(ctx, request, true)
}

// Unpin takes a pin away. The memory stays.
func (s *Service) Unpin(ctx context.Context, request PinRequest) (ListedMemory, error) {
	return s.setPin(ctx, request, false)
}

func (s *Service) setPin(ctx context.Context, request PinRequest, pinned bool) (memory ListedMemory, _ error) {
	if access.IsThroughMCP(ctx) {
		return memory, fault.Forbidden("an agent cannot pin or unpin a memory: ask the user to")
	}
	at, err := s.Reads.Point(ctx, request.Tenant, timeline.AsOf{}, 0)
	if err != nil {
		return memory, err
	}
	if request.ID, err = s.Reads.ResolveID(ctx, at.Tenant, request.ID, reads.ToEnd); err != nil {
		return memory, err
	}
	// A write that another has overtaken is dropped, so the pins are read again until none is due.
	for range maxPinWrites {
		memory, due, err := s.pinsOf(at.Tenant).nextWrite(ctx, request.ID, pinned)
		if !access.MayRead(ctx) {
			memory = ListedMemory{
				ID: memory.ID, Kind: memory.Kind, Pinned: memory.Pinned, Timestamp: memory.Timestamp, Standing: memory.Standing, Project: memory.Project,
			}
		}
		if err != nil || due == nil {
			return memory, err
		}
		if err := s.Ingest.StoreDerived(ctx, at.Tenant, *due); err != nil {
			return memory, err
		}
	}
	return memory, fault.Conflict("other pins overtook this one %d times: try again", maxPinWrites)
}

// Pinned returns the pinned memories of a project and of none, the last to be pinned first.
// With no project it returns them all.
func (s *Service) Pinned(ctx context.Context, tenant, project string) (memories []event.Event, _ error) {
	pins := s.pinsOf(tenant)
	held, err := pins.held(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range slices.Backward(held) {
		own, err := access.View(ctx, s.Log, tenant).Of(ctx, &p.now, rules.Project)
		if err != nil {
			return nil, err
		}
		if (project == "" || own == "" || own == project) && !slices.ContainsFunc(memories, func(e event.Event) bool { return e.ID == p.now.ID }) {
			memories = append(memories, p.now)
		}
	}
	return memories, nil
}

// pin is the id that was pinned, and the event that is that memory now.
type pin struct {
	id  string
	now event.Event
}

// pinReader reads a tenant's pins for one call.
type pinReader struct {
	*Service
	replay replay.Reader
}

func (s *Service) pinsOf(tenant string) *pinReader {
	return &pinReader{Service: s, replay: replay.Reader{Log: s.Log, Tenant: tenant, Through: s.through}}
}

// nextWrite returns a memory as it is to be, and an event that is still needed for that. The
// event holds only while the pins are as they were read, so the same request twice stores one.
func (r *pinReader) nextWrite(ctx context.Context, id string, pinned bool) (ListedMemory, *event.Event, error) {
	head, err := r.Log.Head(ctx, r.replay.Tenant)
	if err != nil {
		return ListedMemory{}, nil, err
	}
	e, memory, err := r.target(ctx, id)
	if err != nil {
		return memory, nil, err
	}
	held, err := r.held(ctx)
	// It may have been pinned as an earlier version.
	i := slices.IndexFunc(held, func(p pin) bool { return p.now.ID == e.ID })
	memory.Pinned = pinned
	if err != nil || pinned == (i >= 0) {
		return memory, nil, err
	}
	id = e.ID
	if !pinned {
		id = held[i].id
	}
	set := captured.Metadata{Project: memory.Project}.From(id).Event(event.NewID(), typePin, pinsEntity, time.Time{}, pinPayload{pinFormat, id, pinned})
	set.TenantID, set.ExpectedOffset, set.Stamp = r.replay.Tenant, &head, event.Stamp{Writer: access.CallerOf(ctx).Name}
	return memory, &set, nil
}

// target returns what an id stands for now, if it can be pinned.
func (r *pinReader) target(ctx context.Context, id string) (e event.Event, memory ListedMemory, err error) {
	view := access.View(ctx, r.Log, r.replay.Tenant)
	e, err = view.ByID(ctx, id)
	if errors.Is(err, fault.ErrNotFound) {
		return e, memory, fault.NotFound("the tenant %q has no memory %.200q: `memrt list` shows the ids", r.replay.Tenant, id)
	} else if err != nil {
		return e, memory, err
	}
	e, live, err := r.current(ctx, e)
	if err != nil {
		return e, memory, err
	} else if !live {
		return e, memory, fault.Invalid("the memory %.200q was withdrawn, so no session is told it", id)
	}
	text, err := r.Reads.Text(ctx, r.replay.Tenant, &e)
	if err != nil {
		return e, memory, err
	} else if text == "" || e.Type == event.TypeMemoryRetracted {
		return e, memory, fault.Invalid("%.200q is no memory: this %s has no text to tell a session", id, e.Type)
	}
	memory = memoryOf(&e, KindOf(&e), text)
	memory.Project, err = view.Of(ctx, &e, rules.Project)
	return e, memory, err
}

// held returns the pins whose memories still count, in the order of their pinning.
func (r *pinReader) held(ctx context.Context) (pins []pin, _ error) {
	var ids []string
	view := access.View(ctx, r.Log, r.replay.Tenant)
	for e, err := range view.Read(ctx, log.Filter{EntityID: pinsEntity, Types: []string{typePin}, Through: r.through}) {
		if err != nil {
			return nil, err
		}
		var set pinPayload
		if err := log.Decode(&e, &set, pinFormat); err != nil {
			return nil, err
		}
		ids = slices.DeleteFunc(ids, func(id string) bool { return id == set.ID })
		if set.Pinned {
			ids = append(ids, set.ID)
		}
	}
	for _, id := range ids {
		e, err := view.ByID(ctx, id)
		live := false
		if err == nil {
			e, live, err = r.current(ctx, e)
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		} else if live {
			pins = append(pins, pin{id, e})
		}
	}
	return pins, nil
}

// current follows a memory through its corrections and versions, as far as the caller may see.
func (r *pinReader) current(ctx context.Context, e event.Event) (_ event.Event, live bool, _ error) {
	history, err := r.replay.Entity(ctx, e.EntityID)
	if err != nil {
		return e, false, err
	}
	record := history.At(e.Offset)
	for record.EndedBy != nil {
		record = record.EndedBy
	}
	switch {
	case record.Hidden() || record.Type == rules.Retracted || slices.Contains(rules.Deleting, record.Type):
		return e, false, nil
	case record.Offset > e.Offset:
		e, err = access.View(ctx, r.Log, r.replay.Tenant).ByOffset(ctx, record.Offset)
	}
	return e, err == nil, err
}
