package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/shell"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/provider"
)

const (
	// maxObservations bounds one call of [Store.Capture].
	maxObservations = 1000
	// captureBatchBytes is where a call's events are split into another batch.
	captureBatchBytes = event.MaxBatchBytes / 2
)

// CaptureOptions say what is done with an agent's observations.
type CaptureOptions struct {
	// RedactAppends sanitises every event, raw appends included: see [Redact].
	RedactAppends bool
	// Summariser, unless nil, rewrites each session's summary in the background.
	Summariser provider.Summariser
}

// Sync brings a tenant's summaries up to date, and has them enriched.
func (s *Service) Sync(ctx context.Context, tenant string, deadline time.Time) error {
	for _, stale := range s.stale.of(tenant) {
		if err := s.summarise(access.AsRuntime(ctx), stale); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	defer context.AfterFunc(s.Background.Closing, cancel)()
	s.enrich(ctx, tenant)
	return nil
}

// CaptureRequest reports what has happened in agents' sessions, in order.
type CaptureRequest struct {
	Tenant       string                `json:"-"`
	Observations []capture.Observation `json:"observations"`
}

// Captured counts what became of the observations.
type Captured struct {
	Captured   int `json:"captured"`
	Duplicates int `json:"duplicates"`
	// Skipped counts calls of memrt's own tools, commands that run it, and messages with no text.
	Skipped int `json:"skipped"`
	// LastOffset is the highest offset that a new observation was given.
	LastOffset uint64 `json:"last_offset"`
}

// Capture sanitises, shapes and stores observations, and returns once they are
// durable. An observation's id becomes that of the event that recall finds. If
// one is malformed none is stored, and the error is an [*event.Error] with its
// index. After any other failure, send them all again.
func (s *Service) Capture(ctx context.Context, request CaptureRequest) (result Captured, err error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return result, err
	}
	observations, err := admitObservations(access.CallerOf(ctx), request.Observations)
	if err != nil {
		return result, err
	}
	result.Skipped = len(request.Observations) - len(observations)
	for rest := observations; len(rest) > 0; {
		taken, err := s.captureSome(ctx, tenant, rest, &result)
		if err != nil {
			return result, err
		}
		rest = rest[taken:]
	}
	// Nothing sends these again, so a shutdown or a caller who leaves must not cost their summary.
	s.followSessions(context.WithoutCancel(ctx), tenant, observations)
	return result, nil
}

// admitObservations returns sanitised copies of those that are worth keeping.
func admitObservations(caller access.Caller, given []capture.Observation) (kept []capture.Observation, err error) {
	if len(given) > maxObservations {
		return nil, fault.TooLarge("there are %d observations, past the limit of %d: split them", len(given), maxObservations)
	}
	for i, o := range given {
		if err := o.Check(); err != nil {
			return nil, &event.Error{Kind: fault.ErrInvalid, Index: i, Reason: "the observation's " + err.Error()}
		}
		if strings.HasPrefix(o.ID, ingest.ReservedName) {
			return nil, &event.Error{Kind: fault.ErrInvalid, Index: i, Field: "id", Reason: fmt.Sprintf("cannot begin with %q: choose another", ingest.ReservedName)}
		}
		if !caller.Has(o.Project) {
			return nil, &event.Error{Kind: fault.ErrForbidden, Index: i, Field: "project", Reason: fmt.Sprintf(
				"must be one of %q, the projects that this caller is bound to", caller.Projects)}
		}
		if o.IsOwnCall() || shell.RunsMemrt(o.CommandLine()) {
			continue
		}
		o.Sanitise()
		if !o.IsEmpty() {
			kept = append(kept, o)
		}
	}
	return kept, nil
}

// captureSome stores as many observations as fill a batch, and returns how many.
func (s *Service) captureSome(ctx context.Context, tenant string, observations []capture.Observation, result *Captured) (int, error) {
	const maxAttempts = 8
	for attempt := 1; ; attempt++ {
		b := s.newBatch(tenant)
		taken, fresh := 0, map[string]bool{}
		for ; taken < len(observations) && b.hasRoom(); taken++ {
			o := &observations[taken]
			if known, err := b.knows(ctx, o.ID); err != nil {
				return 0, err
			} else if known {
				continue
			}
			if err := b.observe(ctx, o); err != nil {
				return 0, err
			}
			fresh[o.ID] = true
		}
		stored, err := b.commit(ctx)
		// Another call has just added the same node. The next plan leaves it out.
		if errors.Is(err, fault.ErrConflict) && attempt < maxAttempts {
			continue
		} else if err != nil {
			return 0, err
		}
		result.Duplicates += taken
		for _, ack := range stored.Events {
			if fresh[ack.ID] && !ack.Duplicate {
				result.Captured, result.Duplicates, result.LastOffset = result.Captured+1, result.Duplicates-1, ack.Offset
			}
		}
		return taken, nil
	}
}

// captureBatch gathers events that are stored together.
type captureBatch struct {
	service   *Service
	tenant    string
	events    []event.Event
	ids       map[string]bool
	sizeBytes int
}

func (s *Service) newBatch(tenant string) *captureBatch {
	return &captureBatch{service: s, tenant: tenant, ids: map[string]bool{}}
}

func (b *captureBatch) add(events ...event.Event) {
	for _, e := range events {
		b.events, b.ids[e.ID], b.sizeBytes = append(b.events, e), true, b.sizeBytes+e.Size()
	}
}

func (b *captureBatch) hasRoom() bool {
	return b.sizeBytes < captureBatchBytes && len(b.events) < event.MaxBatchEvents/2
}

// find returns nil if the batch or the log has an id, and else what [log.Log.ByID] does.
func (b *captureBatch) find(ctx context.Context, id string) error {
	if b.ids[id] {
		return nil
	}
	_, err := b.service.Log.ByID(ctx, b.tenant, id)
	return err
}

// knows reports whether an id is taken, if only by an event that was forgotten.
func (b *captureBatch) knows(ctx context.Context, id string) (bool, error) {
	switch err := b.find(ctx, id); {
	case err == nil || errors.Is(err, log.ErrForgotten):
		return true, nil
	case errors.Is(err, fault.ErrNotFound):
		return false, nil
	default:
		return false, err
	}
}

func (b *captureBatch) commit(ctx context.Context) (ingest.Appended, error) {
	admitted, err := b.service.Ingest.Admit(ctx, b.tenant, event.RouteHook, b.events)
	if err != nil {
		return ingest.Appended{}, err
	}
	return b.service.Ingest.Store(ctx, b.tenant, admitted)
}
