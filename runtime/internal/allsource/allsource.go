// Package allsource adds, to the replies of the event routes, the members that
// AllSource's SDKs read. They stand beside memrt's own, and are worked out from the log.
//
// It may import the packages reads, access and log.
package allsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// Service extends replies.
type Service struct {
	Log   log.Log
	Reads *reads.Service
}

// CreatedEvent is AllSource's answer for a stored event. It has no member "id", since
// the Python SDK takes an answer with one for a whole event.
type CreatedEvent struct {
	EventID   string    `json:"event_id"`
	Timestamp time.Time `json:"timestamp,omitzero"`
	Version   uint64    `json:"version,omitempty"`
}

// EventAck answers for a stored event. One that has been forgotten has no time or version.
type EventAck struct {
	event.Ack
	EventID   string    `json:"event_id,omitempty" doc:"The same as id."`
	Timestamp time.Time `json:"timestamp,omitzero"`
	// Data is for the SDKs that expect the envelope of AllSource's gateway.
	Data *CreatedEvent `json:"data,omitempty" doc:"For AllSource's SDKs. An event of a batch has none."`
}

// BatchAck answers for a stored batch.
type BatchAck struct {
	ingest.Appended
	Events   []EventAck     `json:"events"`
	Total    int            `json:"total" required:"false" doc:"The batch's events, with any duplicates. So are ingested and count."`
	Ingested int            `json:"ingested" required:"false"`
	Count    int            `json:"count" required:"false"`
	Data     []CreatedEvent `json:"data" required:"false" doc:"For AllSource's SDKs."`
}

// ExtendAck is [Service.ExtendBatch] for an event that came alone.
func (s *Service) ExtendAck(ctx context.Context, tenant string, sent event.Event, ack event.Ack) (EventAck, error) {
	batch, err := s.ExtendBatch(ctx, tenant, []event.Event{sent}, ingest.Appended{Events: []event.Ack{ack}})
	if err != nil {
		return EventAck{}, err
	}
	batch.Events[0].Data = &batch.Data[0]
	return batch.Events[0], nil
}

// ExtendBatch adds the time and the version of each event that was sent.
func (s *Service) ExtendBatch(ctx context.Context, tenant string, sent []event.Event, appended ingest.Appended) (BatchAck, error) {
	count := len(appended.Events)
	batch := BatchAck{appended, make([]EventAck, count), count, count, count, make([]CreatedEvent, count)}
	if count == 0 {
		return batch, nil
	}
	tenant = cmp.Or(tenant, sent[0].TenantID, event.DefaultTenant)
	stored := make([]event.Event, count)
	for i, ack := range appended.Events {
		var err error
		if stored[i], err = s.Log.ByOffset(ctx, tenant, ack.Offset); ack.Forgotten || errors.Is(err, fault.ErrNotFound) {
			stored[i] = event.Event{}
		} else if err != nil {
			return BatchAck{}, unread(err)
		}
	}
	versions, err := access.View(ctx, s.Log, tenant).Versions(ctx, stored)
	if err != nil {
		return BatchAck{}, unread(err)
	}
	for i, ack := range appended.Events {
		ack.Version = cmp.Or(ack.Version, versions[i])
		batch.Events[i] = EventAck{Ack: ack, EventID: ack.ID, Timestamp: stored[i].Timestamp}
		batch.Data[i] = CreatedEvent{ack.ID, stored[i].Timestamp, ack.Version}
	}
	return batch, nil
}

// unread drops the kind of its cause, which could tell the caller that nothing was stored.
func unread(cause error) error {
	return fmt.Errorf("the events are stored, but could not be read back for the reply: %s", cause.Error())
}

// VersionedEvent is an event in a page.
type VersionedEvent struct {
	event.Event
	Version uint64 `json:"version,omitempty" doc:"Its place among its entity's events, from 1."`
}

// EventsReply is a page of events.
type EventsReply struct {
	reads.EventsPage
	Events     []VersionedEvent `json:"events"`
	HasMore    bool             `json:"has_more" required:"false" doc:"The same as more."`
	TotalCount *uint64          `json:"total_count,omitempty" doc:"The events that match, in all pages. A request with a cursor gets none."`
}

// ExtendPage adds the version of each event, and the number that match.
func (s *Service) ExtendPage(ctx context.Context, request reads.EventsRequest, page reads.EventsPage) (EventsReply, error) {
	reply := EventsReply{EventsPage: page, Events: make([]VersionedEvent, page.Count), HasMore: page.More}
	versions, err := access.View(ctx, s.Log, cmp.Or(request.Tenant, event.DefaultTenant)).Versions(ctx, page.Events)
	if err != nil {
		return EventsReply{}, err
	}
	for i, e := range page.Events {
		reply.Events[i] = VersionedEvent{e, versions[i]}
	}
	switch {
	case request.Cursor != 0:
	case !page.More && (page.Count > 0 || request.Skip == 0):
		reply.TotalCount = new(request.Skip + uint64(page.Count))
	default:
		reply.TotalCount = new(uint64)
		*reply.TotalCount, err = s.Reads.CountEvents(ctx, request)
	}
	return reply, err
}
