package trust

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// CorrectRequest replaces a memory.
type CorrectRequest struct {
	Tenant string `json:"-"`
	// Supersedes is the id of any event that recall can return.
	Supersedes string `json:"supersedes"`
	// Value is any JSON. For a memory that is no fact, it is the new text.
	Value json.RawMessage `json:"value"`
	// Attribution's Project, Agent and SessionID are the target's by default.
	Attribution
	// ID names the event. With it, a retry stores nothing twice.
	ID string `json:"id,omitempty"`
	// ExpectedOffset refuses the correction if the entity has an event after this offset.
	ExpectedOffset *uint64 `json:"expected_offset,omitempty"`
	// IfCurrent refuses the correction if the memory has been replaced or withdrawn.
	// The entity's other events do not count.
	IfCurrent bool `json:"if_current,omitempty"`
}

// RetractRequest withdraws a memory. Its other fields are those of [CorrectRequest].
type RetractRequest struct {
	Tenant     string `json:"-"`
	Supersedes string `json:"supersedes"`
	Reason     string `json:"reason,omitempty"`
	Attribution
	ID             string  `json:"id,omitempty"`
	ExpectedOffset *uint64 `json:"expected_offset,omitempty"`
	IfCurrent      bool    `json:"if_current,omitempty"`
}

// Correct ends a memory and puts a value in its place. The old one leaves recall,
// and stays in the history. A corrected note gets its new text in the graph too.
func (s *Service) Correct(ctx context.Context, request CorrectRequest) (Claimed, error) {
	return s.CorrectWith(ctx, request, nil)
}

// CorrectWith is [Service.Correct] with more metadata for the correction.
func (s *Service) CorrectWith(ctx context.Context, request CorrectRequest, metadata map[string]any) (Claimed, error) {
	if err := checkValue(request.Value); err != nil {
		return Claimed{}, err
	}
	ending := RetractRequest{
		Tenant: request.Tenant, Supersedes: request.Supersedes, Attribution: request.Attribution,
		ID: request.ID, ExpectedOffset: request.ExpectedOffset, IfCurrent: request.IfCurrent,
	}
	return s.supersede(ctx, ending, request.Value, metadata)
}

// Retract ends a memory with nothing in its place. It leaves recall, and stays in
// the history. A retracted node is deleted from the graph too.
func (s *Service) Retract(ctx context.Context, request RetractRequest) (Claimed, error) {
	return s.supersede(ctx, request, nil, nil)
}

// supersede stores a correction to a value or, with none, a retraction.
func (s *Service) supersede(ctx context.Context, request RetractRequest, value json.RawMessage, metadata map[string]any) (Claimed, error) {
	if request.Supersedes == "" {
		return Claimed{}, fault.Invalid("supersedes is missing: give the id of the memory to end")
	}
	tenant, err := fault.Tenant(request.Tenant)
	if err = cmp.Or(err, fault.CheckText(request.Reason, request.Supersedes), request.check()); err != nil {
		return Claimed{}, err
	}
	request.ID = cmp.Or(request.ID, event.NewID())
	if request.Supersedes, err = s.resolveTarget(ctx, tenant, request.Supersedes, request.ID); err != nil {
		return Claimed{}, err
	}
	if request.IfCurrent {
		return s.endIfCurrent(ctx, tenant, request, value, metadata)
	}
	return s.end(ctx, tenant, request, value, metadata)
}

// end is given a request whose ids are whole.
func (s *Service) end(ctx context.Context, tenant string, request RetractRequest, value json.RawMessage, metadata map[string]any) (Claimed, error) {
	t, err := s.findTarget(ctx, tenant, request.Supersedes, request.ID)
	if err != nil {
		return Claimed{}, err
	}
	var payload event.Payload = event.MemoryRetracted{Key: t.key, Supersedes: request.Supersedes, Reason: request.Reason}
	if value != nil {
		payload = event.MemoryCorrected{Key: t.key, Value: value, Supersedes: request.Supersedes}
	}
	maps.Copy(t.scope, metadata)
	// The request's attribution is laid over the target's scope.
	if err := json.Unmarshal(plainjson.Of(request.within(ctx)), &t.scope); err != nil {
		return Claimed{}, err
	}
	e, err := ingest.NewEvent(request.ID, t.entityID, payload, t.scope)
	if err != nil {
		return Claimed{}, err
	}
	e.ExpectedOffset = request.ExpectedOffset
	echo, err := t.echo(e.ID, value)
	if err != nil {
		return Claimed{}, err
	}
	return s.claim(ctx, tenant, t.key, append([]event.Event{e}, echo...)...)
}

// resolveTarget completes the id of the memory that the event byID is to end. By a
// retry, an entity's memory is no longer the one that the first try ended.
func (s *Service) resolveTarget(ctx context.Context, tenant, given, byID string) (string, error) {
	id, err := s.Reads.ResolveID(ctx, tenant, given, reads.ToEnd)
	if id == given {
		return id, err
	}
	if stored, missing := access.View(ctx, s.Log, tenant).ByID(ctx, byID); missing == nil && strings.HasPrefix(stored.EntityID, given) {
		if ended, ok := log.Supersedes(&stored); ok {
			return ended, nil
		}
	}
	return id, err
}

// claimTarget is what a correction takes from the memory that it ends.
type claimTarget struct {
	entityID, key string
	// scope becomes the metadata. Its values are raw, since a project need not be a string.
	scope map[string]any
	// liveNode means that the memory is that of a node which the graph still has.
	liveNode bool
}

// findTarget finds a memory for the event byID to end.
func (s *Service) findTarget(ctx context.Context, tenant, targetID, byID string) (claimTarget, error) {
	t, caller := claimTarget{scope: map[string]any{}}, access.CallerOf(ctx)
	view := access.View(ctx, s.Log, tenant)
	// A retry is built from what it stored, because its target may be gone.
	if _, err := s.Log.ByID(ctx, tenant, byID); errors.Is(err, log.ErrForgotten) {
		t.entityID = "forgotten"
		if len(caller.Projects) > 0 {
			t.scope["project"] = caller.Projects[0]
		}
		return t, nil
	}
	switch stored, err := view.ByID(ctx, byID); {
	case err == nil:
		t.entityID, t.key = stored.EntityID, bind.StringMember(stored.Payload, "key")
		return t, t.inherit(ctx, view, &stored)
	case !errors.Is(err, fault.ErrNotFound):
		return t, err
	}
	target, err := view.ByID(ctx, targetID)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return t, fault.NotFound("the event %.200q was forgotten, so there is nothing to end: observe the value instead", targetID)
	case errors.Is(err, fault.ErrNotFound):
		return t, fault.NotFound("the tenant %q has no event %.200q: give the id of a memory, as recall or facts shows it", tenant, targetID)
	case err != nil:
		return t, err
	}
	t.entityID = target.EntityID
	t.key, _ = log.ClaimedKey(&target)
	if t.key == event.TextKey && strings.HasPrefix(t.entityID, "node:") {
		if t.liveNode, err = s.isOfLiveNode(ctx, view, &target); err != nil {
			return t, err
		}
	}
	return t, t.inherit(ctx, view, &target)
}

// isOfLiveNode reports whether an event speaks of its node as the graph has it now.
func (s *Service) isOfLiveNode(ctx context.Context, view *scope.View, target *event.Event) (bool, error) {
	history, err := (&replay.Reader{Log: s.Log, Tenant: target.TenantID}).Entity(ctx, target.EntityID)
	if err != nil {
		return false, err
	}
	created := history.Created(target.EntityID)
	if created == nil || history.At(target.Offset).Created != created {
		return false, nil
	}
	_, err = view.ByOffset(ctx, created.Offset)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (t *claimTarget) inherit(ctx context.Context, view *scope.View, from *event.Event) error {
	var heir event.Event
	if err := view.Restate(ctx, &heir, from); err != nil {
		return err
	}
	for key := range rules.Keys {
		if value := bind.Member(heir.Metadata, key.String()); value != nil {
			t.scope[key.String()] = json.RawMessage(value)
		}
	}
	return nil
}

// echo returns the event, if any, that tells the graph of a correction or retraction.
func (t *claimTarget) echo(claimID string, value json.RawMessage) ([]event.Event, error) {
	var payload event.Payload
	switch {
	case t.liveNode && value == nil:
		payload = event.NodeDeleted{}
	case t.liveNode && strings.HasPrefix(t.entityID, event.NodeEntity(graph.NoteType, "")):
		payload = event.NodeUpdated{Properties: map[string]any{"text": value}}
		t.scope[event.DerivedFrom] = []string{claimID}
	default:
		return nil, nil
	}
	e, err := ingest.NewEvent(fmt.Sprintf("graph-%.12x", sha256.Sum256([]byte(claimID))), t.entityID, payload, t.scope)
	return []event.Event{e}, err
}
