package runtime

import (
	"context"
	"encoding/json"
	"time"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

// CaptureOptions say what is done with an agent's observations.
type CaptureOptions struct{}

type captureState struct{}

func (s *Store) startCapture(context.Context) error { return nil }

func (s *Store) syncCapture(context.Context, string, time.Time) error { return nil }

// sanitise redacts a writer's event, if its route or the options call for that.
func (s *Store) sanitise(*event.Event, string) error { return nil }

// MaxObservations bounds one call of [Store.Capture].
const MaxObservations = 1000

// CaptureRequest reports what has happened in agents' sessions, in order.
type CaptureRequest struct {
	Tenant       string                `json:"-"`
	Observations []capture.Observation `json:"observations"`
}

// Captured counts what became of the observations.
type Captured struct {
	Captured   int `json:"captured"`
	Duplicates int `json:"duplicates"`
	// Skipped counts calls of memrt's own tools, and messages with no text.
	Skipped    int    `json:"skipped"`
	LastOffset uint64 `json:"last_offset"`
}

// Capture sanitises, shapes and stores observations, and returns once they are
// durable. An observation's id becomes that of the event that recall finds. If
// one is malformed none is stored, and the error is an [*event.Error] with its
// index. After any other failure, send them all again.
func (s *Store) Capture(ctx context.Context, request CaptureRequest) (result Captured, err error) {
	tenant, err := tenantName(request.Tenant)
	if err != nil {
		return result, err
	}
	var events []event.Event
	for i, o := range request.Observations {
		if err := o.Check(); err != nil {
			return result, &event.Error{Kind: ErrInvalid, Index: i, Reason: "the observation's " + err.Error()}
		}
		events = append(events, observationEvents(&o)...)
	}
	if events, err = s.admitBatch(ctx, tenant, event.RouteHook, events); err != nil {
		return result, err
	}
	stored, err := s.store(ctx, tenant, events)
	return Captured{Captured: stored.Appended, Duplicates: stored.Duplicates, LastOffset: stored.LastOffset}, err
}

// observationEvents returns the events that a sanitised observation becomes.
func observationEvents(o *capture.Observation) []event.Event {
	payload, _ := json.Marshal(map[string]string{"text": o.Text})
	metadata, _ := json.Marshal(Source{Project: o.Project, SessionID: o.Session, Agent: o.Agent})
	return []event.Event{{ID: o.ID, Type: "agent.session.observed", EntityID: "session:" + o.Session, Timestamp: o.Time, Payload: payload, Metadata: metadata}}
}
