package trust

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/scope"
)

const maxEvidence = 100

// ProposeRequest stores a candidate lesson.
type ProposeRequest struct {
	Tenant   string           `json:"-"`
	Text     string           `json:"text"`
	Evidence []event.Evidence `json:"evidence,omitempty"`
	Attribution
	// ID names the event. With it, a retry stores nothing twice.
	ID string `json:"id,omitempty"`
}

// Propose stores a candidate lesson. Recall finds it, with its writer's standing
// and no more: only [Store.Approve] makes a record of it.
func (s *Service) Propose(ctx context.Context, request ProposeRequest) (Claimed, error) {
	if strings.TrimSpace(request.Text) == "" {
		return Claimed{}, fault.Invalid("there is nothing to propose: the text is empty")
	}
	tenant, err := fault.Tenant(request.Tenant)
	if err = cmp.Or(err, fault.CheckText(request.Text), request.check()); err != nil {
		return Claimed{}, err
	}
	id := cmp.Or(request.ID, event.NewID())
	if request.Evidence, err = s.resolveEvidence(ctx, tenant, request.Evidence); err != nil {
		return Claimed{}, err
	}
	if err := s.checkEvidence(ctx, tenant, id, request.Evidence); err != nil {
		return Claimed{}, err
	}
	e, err := ingest.NewEvent(id, "lesson:"+id, event.LessonProposed{Text: request.Text, Evidence: request.Evidence}, request.within(ctx))
	if err != nil {
		return Claimed{}, err
	}
	return s.claim(ctx, tenant, "", e)
}

// resolveEvidence returns a copy with the ids of its events completed.
func (s *Service) resolveEvidence(ctx context.Context, tenant string, evidence []event.Evidence) ([]event.Evidence, error) {
	if len(evidence) > maxEvidence {
		return nil, fault.TooLarge("evidence has %d items, past the limit of %d", len(evidence), maxEvidence)
	}
	given := make([]string, len(evidence))
	for i, item := range evidence {
		given[i] = item.EventID
	}
	ids, err := s.Reads.ResolveIDs(ctx, tenant, given, reads.ToRead)
	resolved := slices.Clone(evidence)
	for i, id := range ids {
		resolved[i].EventID = id
	}
	return resolved, err
}

// checkEvidence checks the evidence of the event forID. That of a retry may have
// been forgotten since.
func (s *Service) checkEvidence(ctx context.Context, tenant, forID string, evidence []event.Evidence) error {
	if _, err := s.Log.ByID(ctx, tenant, forID); err == nil || errors.Is(err, log.ErrForgotten) {
		return nil
	}
	for i, item := range evidence {
		err := fault.CheckText(item.EventID, item.Reference, item.Version)
		switch outside := item.Reference != ""; {
		case err != nil:
		case outside == (item.EventID != "") || outside != (item.Version != ""):
			err = fault.Invalid("give an event_id, or else a reference with its version")
		case !outside:
			_, err = s.citedEvent(ctx, tenant, item.EventID)
		}
		if err != nil {
			return fmt.Errorf("evidence[%d]: %w", i, err)
		}
	}
	return nil
}

// citedEvent returns an event that the caller names and may see.
func (s *Service) citedEvent(ctx context.Context, tenant, id string) (event.Event, error) {
	e, err := access.View(ctx, s.Log, tenant).ByID(ctx, id)
	if errors.Is(err, fault.ErrNotFound) {
		return event.Event{}, fault.NotFound("the tenant %q has no event %.200q", tenant, id)
	}
	return e, err
}

// Lesson is a candidate that nobody has approved, corrected or retracted.
type Lesson struct {
	EventID string `json:"event_id"`
	Offset  uint64 `json:"offset"`
	event.LessonProposed
	Standing event.Standing `json:"standing"`
	Writer   string         `json:"writer,omitempty"`
	Project  string         `json:"project,omitempty"`
}

// lessonOf reads a lesson. The schema of its type has admitted it.
func lessonOf(e *event.Event) (Lesson, error) {
	lesson := Lesson{EventID: e.ID, Offset: e.Offset, Standing: e.Standing(), Writer: e.Stamp.Writer, Project: scope.Stated(e, rules.Project)}
	// By exact name: encoding/json would also take a "Text", which recall never shows.
	for name, into := range map[string]any{"text": &lesson.Text, "evidence": &lesson.Evidence} {
		if member := bind.Member(e.Payload, name); member != nil {
			if err := json.Unmarshal(member, into); err != nil {
				return lesson, fault.Invalid("the lesson %.200q is malformed, so retract it: %w", e.ID, err)
			}
		}
	}
	return lesson, nil
}

// lessonEndedBy returns the id of what had corrected or retracted a lesson by an offset, or "".
func (s *Service) lessonEndedBy(ctx context.Context, tenant string, lesson *event.Event, through uint64) (string, error) {
	history, err := (&replay.Reader{Log: s.Log, Tenant: tenant, Through: through}).Entity(ctx, lesson.EntityID)
	if err != nil || history.At(lesson.Offset).EndedBy == nil {
		return "", err
	}
	return history.At(lesson.Offset).EndedBy.ID, nil
}
