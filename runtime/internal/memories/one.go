package memories

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/trust"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/sdk/abi"
)

// MemoryLookup names one of a user's memories, by the id of any of its versions.
type MemoryLookup struct {
	Tenant, UserID, ID string
}

// MemoryHistory is a memory's past, and what it rests on.
type MemoryHistory struct {
	// Versions has the memory as it was added, and then each correction or retraction.
	Versions []UserMemory `json:"versions" nullable:"false"`
	// Sources has the memories that they were made from, such as the message behind a fact.
	Sources []UserMemory  `json:"sources" nullable:"false"`
	Status  health.Health `json:"status"`
	Reason  string        `json:"reason,omitempty"`
}

// CorrectMemoryRequest gives a memory new text, or a fact a new value.
type CorrectMemoryRequest struct {
	Tenant string `json:"-"`
	UserID string `json:"user_id"`
	ID     string `json:"-"`
	Text   string `json:"text"`
	// Origin is whose word the new text is: "user", "tool" or "agent". A message keeps its own by default.
	Origin string `json:"origin,omitempty"`
	// IfCurrent refuses the correction if the version that ID names has been replaced or withdrawn.
	IfCurrent bool `json:"if_current,omitempty"`
}

// Memory returns the latest version of one of a user's memories.
func (s *Service) Memory(ctx context.Context, lookup MemoryLookup) (UserMemory, error) {
	versions, err := s.versions(ctx, lookup)
	if err != nil {
		return UserMemory{}, err
	}
	tracer, err := s.tracer(ctx, lookup.Tenant)
	if err != nil {
		return UserMemory{}, err
	}
	return s.trace(ctx, tracer, latest(versions))
}

// MemoryHistory returns every version of one of a user's memories, and its sources.
func (s *Service) MemoryHistory(ctx context.Context, lookup MemoryLookup) (MemoryHistory, error) {
	versions, err := s.versions(ctx, lookup)
	if err != nil {
		return MemoryHistory{}, err
	}
	tracer, err := s.tracer(ctx, lookup.Tenant)
	if err != nil {
		return MemoryHistory{}, err
	}
	history := MemoryHistory{Sources: []UserMemory{}, Status: tracer.Coverage.Status, Reason: tracer.Coverage.Reason}
	var sources []string
	for i := range versions {
		m, err := s.trace(ctx, tracer, &versions[i])
		if err != nil {
			return MemoryHistory{}, err
		}
		history.Versions = append(history.Versions, m)
		for _, id := range m.DerivedFrom {
			if !slices.Contains(sources, id) {
				sources = append(sources, id)
			}
		}
	}
	for _, id := range sources {
		e, _, err := tracer.Find(ctx, id)
		if err != nil {
			return MemoryHistory{}, err
		} else if e == nil {
			continue
		}
		m, err := s.trace(ctx, tracer, e)
		if err != nil {
			return MemoryHistory{}, err
		}
		history.Sources = append(history.Sources, m)
	}
	return history, nil
}

// CorrectMemory replaces one of a user's memories with a new version, which keeps its role, session
// and metadata. The old one leaves searches, and stays in the history. The same text again changes nothing.
func (s *Service) CorrectMemory(ctx context.Context, request CorrectMemoryRequest) (UserMemory, error) {
	lookup, text := MemoryLookup{request.Tenant, request.UserID, request.ID}, redact.Text(request.Text)
	if strings.TrimSpace(text) == "" {
		return UserMemory{}, fault.Invalid("text is missing or empty: give the new text, or delete the memory")
	}
	for {
		head, err := s.Log.Basis(ctx, request.Tenant)
		if err != nil {
			return UserMemory{}, err
		}
		versions, err := s.versions(ctx, lookup)
		if err != nil {
			return UserMemory{}, err
		}
		old := latest(versions)
		if old.Type != event.TypeMemoryCorrected || old.Standing() == event.StandingModel || bind.StringMember(old.Payload, "value") != text {
			correction := trust.CorrectRequest{
				Tenant: request.Tenant, Supersedes: old.ID, Value: plainjson.Of(request.Text), ExpectedOffset: &head,
				Attribution: trust.Attribution{Origin: request.Origin},
			}
			if request.IfCurrent {
				correction.Supersedes, correction.IfCurrent = request.ID, true
			}
			_, err = s.Trust.CorrectWith(ctx, correction, carriedOver(old))
		}
		if err == nil {
			return s.corrected(ctx, lookup, text)
		} else if !s.wasOvertaken(ctx, request.Tenant, head, err) {
			return UserMemory{}, err
		}
	}
}

// corrected tells a caller that may not read only the text that it gave.
func (s *Service) corrected(ctx context.Context, lookup MemoryLookup, text string) (UserMemory, error) {
	m, err := s.Memory(ctx, lookup)
	if err == nil && !access.MayRead(ctx) {
		m.Text, m.SessionID, m.Metadata, m.DerivedFrom = text, "", nil, nil
	}
	return m, err
}

// carriedOver returns what a correction keeps of a memory's metadata, so that the same filters find it.
// That of a fact or a node says who made it and how, which is not true of its correction.
func carriedOver(old *event.Event) map[string]any {
	if cmp.Or(bind.StringMember(old.Payload, "key"), event.TextKey) != event.TextKey || slices.Contains(bind.NodeTypes(), old.Type) {
		return nil
	}
	role, _ := said(old)
	carried := map[string]any{users.MarkKey: mark{Format: markFormat, Role: role}}
	for key, value := range users.Metadata(old) {
		carried[key] = value
	}
	if origin := bind.StringMember(old.Metadata, "origin"); origin != "" && role != "" {
		carried["origin"] = origin
	}
	return carried
}

// wasOvertaken reports whether a write failed because another came after the head that it had read.
func (s *Service) wasOvertaken(ctx context.Context, space string, head uint64, failure error) bool {
	if !errors.Is(failure, fault.ErrConflict) {
		return false
	}
	now, err := s.Log.Basis(ctx, space)
	return err == nil && now > head
}

// find returns the very version that a lookup names.
func (s *Service) find(ctx context.Context, lookup MemoryLookup) (event.Event, error) {
	if err := s.Reads.Eraser.Enforce(ctx, lookup.Tenant); err != nil {
		return event.Event{}, err
	}
	e, err := access.View(ctx, s.Log, lookup.Tenant).ByID(ctx, lookup.ID)
	if errors.Is(err, fault.ErrNotFound) || err == nil && strings.HasPrefix(e.Type, abi.ReservedPrefix) {
		return event.Event{}, fault.NotFound("this user has no memory %.200q", lookup.ID)
	}
	return e, err
}

// versions returns those of a memory, oldest first.
func (s *Service) versions(ctx context.Context, lookup MemoryLookup) ([]event.Event, error) {
	e, err := s.find(ctx, lookup)
	if err != nil {
		return nil, err
	}
	versions, err := replay.Versions(ctx, access.View(ctx, s.Log, lookup.Tenant), e)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 {
		return nil, fault.NotFound("this user has no memory %.200q", lookup.ID) // It has just been forgotten.
	}
	return versions, nil
}

// latest returns the last version that is no retraction.
func latest(versions []event.Event) *event.Event {
	for i := len(versions) - 1; i > 0; i-- {
		if versions[i].Type != event.TypeMemoryRetracted {
			return &versions[i]
		}
	}
	return &versions[0]
}

func (s *Service) tracer(ctx context.Context, space string) (*fate.Tracer, error) {
	at, err := s.Reads.Point(ctx, space, timeline.AsOf{}, 0)
	if err != nil {
		return nil, err
	}
	return fate.Trace(ctx, s.Reads, at)
}

// trace describes a memory with what has become of it.
func (s *Service) trace(ctx context.Context, tracer *fate.Tracer, e *event.Event) (UserMemory, error) {
	m, err := s.describe(ctx, tracer.At.Tenant, e)
	if e.Type == event.TypeMemoryRetracted {
		m.State = fate.StateRetracted
	} else if err == nil {
		m.State, _, err = tracer.Fate(ctx, e)
	}
	return m, err
}
