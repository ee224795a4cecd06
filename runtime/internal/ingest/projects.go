package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// placement says whether an entity is a node, an edge or a vector, and if so whether
// it is now in the caller's projects.
func (w *projectWrite) placement(ctx context.Context, entityID string) (exists, own bool, _ error) {
	if entityID == "" {
		return false, false, nil
	}
	types := []string{event.TypeNodeCreated, event.TypeNodeUpdated, event.TypeEdgeCreated, event.TypeVectorStored}
	for e, err := range w.Log.Read(ctx, w.tenant, log.Filter{EntityID: entityID, Types: types, Reverse: true}) {
		if err == nil {
			own, err = w.view.Sees(ctx, &e)
		}
		return true, own, err
	}
	return false, false, nil
}

// checkProjects keeps a caller that is bound to projects off the nodes, edges and
// vectors of others. The events are stamped, so each is in one of its projects.
func (s *Service) checkProjects(ctx context.Context, tenant string, batch []event.Event) error {
	w := projectWrite{Service: s, tenant: tenant, caller: access.CallerOf(ctx), view: access.View(ctx, s.Log, tenant), own: map[string]bool{}}
	if len(w.caller.Projects) == 0 {
		return nil
	}
	for i := range batch {
		e := &batch[i]
		if err := w.checkID(ctx, e); err != nil {
			return fault.AtIndex(err, i)
		}
		if err := w.narrowExpectation(ctx, e); err != nil {
			return err
		}
		if err := w.checkGraph(ctx, e); err != nil {
			return fault.AtIndex(err, i)
		}
	}
	return nil
}

// projectWrite is one batch on its way through checkProjects.
type projectWrite struct {
	*Service
	tenant string
	caller access.Caller
	view   *scope.View
	// own holds the entities that are known to be the caller's.
	own map[string]bool
}

// checkID refuses a taken id without the offset that the log would give away.
func (w *projectWrite) checkID(ctx context.Context, e *event.Event) error {
	stored, err := w.Log.ByID(ctx, w.tenant, e.ID)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if seen, err := w.view.Sees(ctx, &stored); err != nil || seen {
		return err
	}
	return &event.Error{Kind: fault.ErrConflict, Field: "id", Reason: "cannot be used; give this event a new id"}
}

// narrowExpectation judges expected_offset by the events that the caller can
// see, so that it tells nothing of the others.
func (w *projectWrite) narrowExpectation(ctx context.Context, e *event.Event) error {
	if e.ExpectedOffset == nil {
		return nil
	}
	head := *e.ExpectedOffset
	for later, err := range w.Log.Read(ctx, w.tenant, log.Filter{EntityID: e.EntityID, After: head}) {
		if err != nil {
			return err
		}
		if seen, err := w.view.Sees(ctx, &later); err != nil || seen {
			return err
		}
		head = later.Offset
	}
	e.ExpectedOffset = &head
	return nil
}

func (w *projectWrite) checkGraph(ctx context.Context, e *event.Event) error {
	if e.Stamp.Route == event.RouteHook {
		return nil // Capture names its own entities, each after its project.
	}
	switch e.Type {
	case event.TypeNodeUpdated, event.TypeNodeDeleted, event.TypeEdgeDeleted, event.TypeVectorDeleted:
		return w.mustOwn(ctx, "entity_id", e.EntityID)
	case event.TypeEdgeCreated:
		for _, end := range []string{"source", "target"} {
			if err := w.mustOwn(ctx, "payload."+end, bind.StringMember(e.Payload, end)); err != nil {
				return err
			}
		}
	case event.TypeVectorStored:
		if err := w.mustNotTake(ctx, rules.NodeOfVector(e.EntityID)); err != nil {
			return err
		}
	case event.TypeNodeCreated:
		// Deleting the node would take its vector along.
		if err := w.mustNotTake(ctx, event.VectorEntity(e.EntityID)); err != nil {
			return err
		}
	case event.TypeMemoryCorrected, event.TypeMemoryRetracted:
		return w.checkEnding(ctx, e)
	default:
		return nil
	}
	if err := w.mustNotTake(ctx, e.EntityID); err != nil {
		return err
	}
	w.own[e.EntityID] = true
	return nil
}

// checkEnding keeps a node that has moved to another project from being hidden
// through one of its earlier events. checkClaims judges any other target.
func (w *projectWrite) checkEnding(ctx context.Context, e *event.Event) error {
	id, _ := log.Supersedes(e)
	target, err := w.view.ByID(ctx, id)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return nil
	case err != nil || target.Type != event.TypeNodeCreated && target.Type != event.TypeNodeUpdated:
		return err
	}
	return w.mustOwn(ctx, "entity_id", target.EntityID)
}

// mustOwn refuses another project's entity in the words for one that does not
// exist. That also keeps a write from lying in wait for a node yet to be made.
func (w *projectWrite) mustOwn(ctx context.Context, field, entityID string) error {
	if w.own[entityID] {
		return nil
	}
	_, own, err := w.placement(ctx, entityID)
	if err == nil && !own {
		return &event.Error{Kind: fault.ErrForbidden, Field: field, Reason: fmt.Sprintf(
			"is %.200q, which this caller's projects do not have: create it in one of them first", entityID)}
	}
	w.own[entityID] = true
	return err
}

func (w *projectWrite) mustNotTake(ctx context.Context, entityID string) error {
	if w.own[entityID] {
		return nil
	}
	exists, own, err := w.placement(ctx, entityID)
	if err == nil && (exists && !own || w.isOthersLandmark(entityID)) {
		return &event.Error{Kind: fault.ErrForbidden, Field: "entity_id", Reason: "cannot be used in this caller's projects: choose another"}
	}
	return err
}

// isOthersLandmark reports whether an entity is one that capture would make for a
// file or concept of another project. Those names can be worked out, so they are
// refused whether or not they exist: the answer would tell which files were touched.
func (w *projectWrite) isOthersLandmark(entityID string) bool {
	for _, nodeType := range []string{captured.FileNode, captured.ConceptNode} {
		id, ofType := strings.CutPrefix(entityID, event.NodeEntity(nodeType, ""))
		key, _, named := strings.Cut(id, "/")
		if ofType && named && len(key) == len(captured.Digest()) && strings.Trim(key, "0123456789abcdef") == "" {
			return !slices.ContainsFunc(w.caller.Projects, func(project string) bool { return captured.Digest(project) == key })
		}
	}
	return false
}
