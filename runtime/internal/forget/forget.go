package forget

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/users"
)

// ForgetRequest selects what to erase, in exactly one way.
type ForgetRequest struct {
	Tenant   string   `json:"-"`
	IDs      []string `json:"ids,omitempty"`
	EntityID string   `json:"entity_id,omitempty"`
	// SessionID and Project select the events that are in one, by their own metadata or by inheritance.
	SessionID string `json:"session_id,omitempty"`
	Project   string `json:"project,omitempty"`
	// All selects the whole tenant. It and Project also reach the tenant's users.
	All bool `json:"all,omitempty"`
	// DryRun only says what would go.
	DryRun bool `json:"dry_run,omitempty"`
}

// Forget erases events for good, with all that was derived from them. Once it
// has returned, no answer shows them and no file in the data directory holds
// them. Projections fold again from before the first of them. A receipt without
// content stays, by which their ids are never stored again.
func (s *Service) Forget(ctx context.Context, request ForgetRequest) (eraser.Forgotten, error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return eraser.Forgotten{}, err
	}
	cause, err := request.cause()
	if err != nil {
		return eraser.Forgotten{}, err
	}
	if request.All && users.IsSpace(tenant) {
		cause = causeUser
	}
	if access.IsBound(ctx) {
		return eraser.Forgotten{}, fault.Forbidden("a caller that is bound to projects cannot forget, since what is derived may lie outside them")
	}
	if err := s.Spool.Admit(ctx, tenant); err != nil {
		return eraser.Forgotten{}, err
	}
	spooled := s.Spool.IDs(tenant)
	if request.IDs, err = s.resolve(ctx, tenant, request.IDs, spooled); err != nil {
		return eraser.Forgotten{}, err
	}
	selected := s.selected(ctx, tenant, &request, spooled)
	if !request.DryRun {
		if err := s.prepareToForget(ctx, tenant, &request, selected); err != nil {
			return eraser.Forgotten{}, err
		}
	}
	copies := &copyFinder{Service: s, tenant: tenant, named: request.names(), sessions: map[captured.Session]bool{}}
	requestFor := func(name string) eraser.Request {
		found := copies
		if name != tenant {
			found = &copyFinder{Service: s, tenant: name, sessions: map[captured.Session]bool{}}
		}
		return s.newRequest(ctx, name, cause, request.DryRun, erasure.Selection{
			Events: s.selected(ctx, name, &request, spooled), Entity: request.EntityID,
			Copies: func(e *event.Event) (string, iter.Seq2[event.Event, error]) { return found.of(ctx, e) },
		})
	}
	var forgotten eraser.Forgotten
	// An id, an entity or a session means something else in each user's space.
	if request.All || request.Project != "" {
		forgotten, err = s.eraseWithUsers(ctx, tenant, requestFor)
	} else {
		forgotten, err = s.Eraser.Erase(ctx, requestFor(tenant))
	}
	if err == nil && !request.DryRun && !request.All {
		for n := range copies.sessions {
			s.Agent.SummariseAgain(n)
		}
	}
	if err == nil && !request.DryRun && request.Project != "" && len(forgotten.Types) == 0 {
		// A project may be known, though none of its observations was stored.
		err = s.Spool.ForgetProjects(tenant, request.Project)
	}
	return forgotten, err
}

// resolve completes ids. One that is only in the spool is whole, and must not pass for the start of another.
func (s *Service) resolve(ctx context.Context, tenant string, given []string, spooled map[string]bool) ([]string, error) {
	var whole, others []string
	for _, id := range given {
		if spooled[id] {
			whole = append(whole, id)
		} else {
			others = append(others, id)
		}
	}
	resolved, err := s.Reads.ResolveIDs(ctx, tenant, others, reads.ToErase)
	return append(whole, resolved...), err
}

// prepareToForget stops whatever would bring the events, or their words, in again.
func (s *Service) prepareToForget(ctx context.Context, tenant string, request *ForgetRequest, selected iter.Seq2[event.Event, error]) error {
	// What a repair lost may be all there is of the selection.
	if err := errors.Join(s.Eraser.RemoveOldLogs(), s.Eraser.CheckHold(ctx, tenant)); err != nil {
		return err
	}
	if request.names() {
		if err := s.Agent.CloseSummaries(ctx, tenant, selected); err != nil {
			return err
		}
	}
	return s.Spool.Forget(ctx, tenant, request.matches)
}

// names reports whether the request is about certain memories, and not a scope.
func (r *ForgetRequest) names() bool { return len(r.IDs) > 0 || r.EntityID != "" }

// cause names the way that the request selects.
func (r *ForgetRequest) cause() (string, error) {
	var causes []string
	for cause, given := range map[string]bool{
		"event": len(r.IDs) > 0, log.CauseEntity: r.EntityID != "", "session": r.SessionID != "", "project": r.Project != "", causeTenant: r.All,
	} {
		if given {
			causes = append(causes, cause)
		}
	}
	if len(causes) != 1 {
		return "", fault.Invalid("say what to forget with exactly one of ids, entity_id, session_id, project and all")
	}
	if len(r.IDs) > event.MaxBatchEvents {
		return "", fault.TooLarge("there are %d ids, past the limit of %d: split them", len(r.IDs), event.MaxBatchEvents)
	}
	return causes[0], nil
}

// matches judges an event that inherits no scope.
func (r *ForgetRequest) matches(e *event.Event) bool {
	switch {
	case r.EntityID != "":
		return e.EntityID == r.EntityID
	case r.SessionID != "":
		return scope.Stated(e, rules.Session) == r.SessionID
	case r.Project != "":
		return scope.Stated(e, rules.Project) == r.Project
	default:
		return r.All || slices.Contains(r.IDs, e.ID)
	}
}

// selected yields what a request names. An id that is forgotten already, or is
// only in the spool, is no error.
func (s *Service) selected(ctx context.Context, tenant string, r *ForgetRequest, spooled map[string]bool) iter.Seq2[event.Event, error] {
	if len(r.IDs) == 0 {
		return func(yield func(event.Event, error) bool) {
			// Each reading works out inheritance anew, as another erasure may have come between.
			switch view := access.View(ctx, s.Log, tenant); {
			case r.Project != "":
				view.Within(ctx, rules.Project, r.Project)(yield)
			case r.SessionID != "":
				view.Within(ctx, rules.Session, r.SessionID)(yield)
			default:
				view.Read(ctx, log.Filter{EntityID: r.EntityID})(yield)
			}
		}
	}
	return func(yield func(event.Event, error) bool) {
		for _, id := range r.IDs {
			e, err := s.Log.ByID(ctx, tenant, id)
			switch {
			case errors.Is(err, log.ErrForgotten), errors.Is(err, fault.ErrNotFound) && spooled[id]:
				continue
			case errors.Is(err, fault.ErrNotFound):
				err = fault.NotFound("the tenant %q has no event %.200q, so nothing was forgotten", tenant, id)
			case eraser.IsReceipt(&e) || log.IsStandIn(&e):
				err = fault.Invalid("%.200q is part of the record of an erasure, and holds no content to forget", id)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// copyFinder knows where the runtime has repeated an event's words in others
// that are not derived from it.
type copyFinder struct {
	*Service
	tenant string
	// named means that the request names memories. One for a scope stays within it.
	named bool
	// sessions has those whose summaries go.
	sessions map[captured.Session]bool
}

func (f *copyFinder) of(ctx context.Context, e *event.Event) (name string, _ iter.Seq2[event.Event, error]) {
	switch {
	case captured.IsSummary(e):
		// Versions share most of their text, and one that was left would come back into recall.
		f.sessions[captured.SessionOf(f.tenant, e)] = true
		return "versions of " + e.EntityID, log.Where(f.Log.Read(ctx, f.tenant, log.Filter{EntityID: e.EntityID}), captured.IsSummary)
	case f.named && captured.IsImportedNote(e):
		// The versions are the wordings of one section.
		return "versions of " + e.EntityID, f.Log.Read(ctx, f.tenant, log.Filter{EntityID: e.EntityID})
	case f.named && (e.Stamp.Route == event.RouteApproval || captured.IsRule(e)):
		// A record is derived only from the lesson or the revision whose text it has, and a rule from its prompt.
		sources := erasure.Sources(e)
		return "sources of " + e.ID, func(yield func(event.Event, error) bool) {
			for _, id := range sources {
				if source, err := f.Log.ByID(ctx, f.tenant, id); !errors.Is(err, fault.ErrNotFound) && !yield(source, err) {
					return
				}
			}
		}
	default:
		return "", nil
	}
}
