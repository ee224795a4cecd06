package ingest

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/users"
)

// Appended is the outcome of a stored batch.
type Appended struct {
	Appended   int `json:"appended"`
	Duplicates int `json:"duplicates"`
	// LastOffset is the highest offset among the batch's events.
	LastOffset uint64 `json:"last_offset"`
	// Events has an entry for each event, in the batch's order.
	Events []event.Ack `json:"events,omitempty"`
}

// Append stores a batch of one tenant's events, all or nothing, and returns
// once it is durable. An empty tenant means the one that the events name, or
// else the default. A refusal caused by one event is an [*event.Error].
func (s *Service) Append(ctx context.Context, tenant string, events ...event.Event) (Appended, error) {
	if tenant == "" && len(events) > 0 {
		tenant = events[0].TenantID
		if err := event.CheckName("tenant_id", tenant); err != nil {
			return Appended{}, err
		}
	}
	tenant, err := fault.Tenant(tenant)
	if err != nil {
		return Appended{}, err
	}
	batch, err := s.Admit(ctx, tenant, "", events)
	if err != nil {
		return Appended{}, err
	}
	appended, err := s.Store(ctx, tenant, batch)
	if appended.Appended > 0 {
		s.Appended(tenant, batch)
	}
	return appended, answerVersions(events, appended.Events, err)
}

// NewEvent is [event.New] with an id, and with metadata that is yet to be encoded.
func NewEvent(id, entityID string, payload event.Payload, metadata any) (event.Event, error) {
	e, err := event.New(entityID, payload)
	if err == nil {
		e.ID = id
		e.Metadata, err = json.Marshal(metadata)
	}
	return e, err
}

// Store appends admitted events.
func (s *Service) Store(ctx context.Context, tenant string, batch []event.Event) (Appended, error) {
	if len(batch) == 0 {
		return Appended{}, nil
	}
	acks, err := s.Eraser.AppendUnlessOrphaned(ctx, tenant, batch)
	if err != nil {
		return Appended{}, err
	}
	if id, named := users.Of(ctx); named && users.IsSpace(tenant) {
		// After the batch, so that one which is refused makes no user.
		err = users.KeepRecord(context.WithoutCancel(ctx), s.Log, tenant, id)
	}
	if err != nil {
		err = fault.New(fault.ErrOutcomeUnknown, "the events are stored, but their user is not listed until a write succeeds: %v", err)
	}
	return s.Acknowledge(tenant, acks), err
}

// Acknowledge sums up a stored batch, and has it followed.
func (s *Service) Acknowledge(tenant string, acks []event.Ack) Appended {
	result := Appended{Events: acks}
	for _, ack := range acks {
		result.LastOffset = max(result.LastOffset, ack.Offset)
		if ack.Duplicate {
			result.Duplicates++
		}
	}
	result.Appended = len(acks) - result.Duplicates
	s.appended.Add(uint64(result.Appended))
	s.duplicates.Add(uint64(result.Duplicates))
	if result.Appended > 0 {
		s.Grown(tenant)
	}
	return result
}

// StoreDerived stores an event of the runtime's own, unless it has been overtaken
// or one of its sources was forgotten while it was being made.
func (s *Service) StoreDerived(ctx context.Context, tenant string, e event.Event) error {
	if err := e.Normalize(); err != nil {
		return err
	}
	if _, err := s.Store(ctx, tenant, []event.Event{e}); !errors.Is(err, fault.ErrConflict) {
		return err
	}
	return nil
}

// widenVersions turns a batch's expected versions from the caller's into the log's.
func (s *Service) widenVersions(ctx context.Context, tenant string, batch []event.Event) (err error) {
	unseen := map[string]uint64{}
	for i := range batch {
		e := &batch[i]
		if e.ExpectedVersion == nil {
			continue
		}
		if _, counted := unseen[e.EntityID]; !counted {
			if unseen[e.EntityID], err = access.View(ctx, s.Log, tenant).Unseen(ctx, e.EntityID); err != nil {
				return err
			}
		}
		e.ExpectedVersion = new(*e.ExpectedVersion + unseen[e.EntityID])
	}
	return nil
}

// answerVersions gives the outcome of an append in the versions that its writer sent.
func answerVersions(sent []event.Event, acks []event.Ack, err error) error {
	if refusal, ok := errors.AsType[*event.Error](err); ok && refusal.Versions != nil {
		e, judged := &sent[refusal.Index], *refusal.Versions
		if unseen := judged.Expected - *e.ExpectedVersion; unseen > 0 {
			return event.Versions{Expected: *e.ExpectedVersion, Current: judged.Current - min(judged.Current, unseen)}.Conflict(refusal.Index, e.EntityID)
		}
	}
	for i := range acks {
		if expected := sent[i].ExpectedVersion; expected != nil {
			acks[i].Version = *expected + 1
		}
	}
	return err
}
