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
	"github.com/memrt/memrt/runtime/internal/replay"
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
	// Versions adds to IDs what they corrected, and what has corrected or retracted them.
	Versions bool `json:"versions,omitempty"`
	// DryRun only says what would go.
	DryRun bool `json:"dry_run,omitempty"`
	// ExpectedPlan is the plan of a dry run. If other events would go by now, nothing does, and that is a
	// conflict. The runtime's own events do not count, and it is no error if nothing is left.
	ExpectedPlan string `json:"expected_plan,omitempty"`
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
	if request.ExpectedPlan != "" && request.reachesUsers(tenant) {
		return eraser.Forgotten{}, fault.Invalid("expected_plan cannot be given with project or all, which reach the tenant's users: their dry run has no plan")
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
	if request.Versions {
		if request.IDs, err = s.withVersions(ctx, tenant, request.IDs); err != nil {
			return eraser.Forgotten{}, err
		}
	}
	if request.DryRun || request.ExpectedPlan == "" {
		return s.erase(ctx, tenant, cause, &request, spooled)
	}
	// Preparing to forget changes things, so a plan that no longer holds is refused before that too.
	trial := request
	trial.DryRun = true
	if _, err := s.erase(ctx, tenant, cause, &trial, spooled); err != nil {
		return eraser.Forgotten{}, err
	}
	return s.erase(ctx, tenant, cause, &request, spooled)
}

// erase is given a request whose ids are whole.
func (s *Service) erase(ctx context.Context, tenant, cause string, request *ForgetRequest, spooled map[string]bool) (forgotten eraser.Forgotten, err error) {
	if !request.DryRun {
		if err := s.prepareToForget(ctx, tenant, request, s.selected(ctx, tenant, request, spooled)); err != nil {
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
			Events: s.selected(ctx, name, request, spooled), Entity: request.EntityID,
			Copies: func(e *event.Event) (string, iter.Seq2[event.Event, error]) { return found.of(ctx, e) },
		})
	}
	if request.reachesUsers(tenant) {
		forgotten, err = s.eraseWithUsers(ctx, tenant, requestFor)
	} else {
		forgotten, err = s.eraseAsExpected(ctx, requestFor(tenant), request.ExpectedPlan)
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

// withVersions leaves an id that names no stored event as it is.
func (s *Service) withVersions(ctx context.Context, tenant string, ids []string) (all []string, _ error) {
	view := access.View(ctx, s.Log, tenant)
	for _, id := range ids {
		e, err := view.ByID(ctx, id)
		if errors.Is(err, fault.ErrNotFound) {
			all = append(all, id)
			continue
		} else if err != nil {
			return nil, err
		}
		versions, err := replay.Versions(ctx, view, e)
		if err != nil {
			return nil, err
		}
		for i := range versions {
			if !log.IsStandIn(&versions[i]) {
				all = append(all, versions[i].ID)
			}
		}
	}
	// With no ids left, the request would select every event.
	if len(all) == 0 {
		return ids, nil
	}
	return all, nil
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

// reachesUsers is false for an id, an entity or a session, which mean something else in each user's space.
func (r *ForgetRequest) reachesUsers(tenant string) bool {
	return (r.All || r.Project != "") && !users.IsSpace(tenant)
}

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
	if r.Versions && len(r.IDs) == 0 {
		return "", fault.Invalid("versions adds to ids, so give those")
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
