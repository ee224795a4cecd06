package spooler

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/memrt/memrt/internal/places"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// IDs returns the ids of a tenant's observations in the spool.
func (s *Service) IDs(tenant string) map[string]bool {
	ids := map[string]bool{}
	if !s.Directory.InMemory {
		for entry, err := range s.spool().Of(tenant).Entries() {
			if err == nil && spooledFor(&entry, tenant) { // Removing them meets the same error.
				ids[entry.Observation.ID] = true
			}
		}
	}
	return ids
}

// ForgetProjectNames removes what hooks keep of each project that a plan leaves empty.
func (s *Service) ForgetProjectNames(ctx context.Context, tenant string, plan *erasure.Plan) error {
	if s.Directory.InMemory {
		return nil
	}
	emptied := map[string]bool{}
	for _, project := range append(s.spool().Projects(), places.For(s.Directory.Path, "", tenant).Projects()...) {
		if plan.Projects[project] {
			emptied[project] = true
		}
	}
	for e, err := range s.Log.Read(ctx, tenant, log.Filter{Reverse: true}) {
		if err != nil {
			return err
		}
		if len(emptied) == 0 {
			break
		}
		if !plan.Erases(e.Offset) {
			delete(emptied, scope.Stated(&e, rules.Project))
		}
	}
	return s.ForgetProjects(tenant, slices.Collect(maps.Keys(emptied))...)
}

// ForgetProjects removes the names of some projects, and which checkouts and sessions were theirs.
func (s *Service) ForgetProjects(tenant string, projects ...string) error {
	if s.Directory.InMemory {
		return nil
	}
	return errors.Join(s.spool().RemoveProjects(projects), places.For(s.Directory.Path, "", tenant).Forget(projects))
}

// Forget removes the spooled observations of a tenant that would become
// an event that matches. A rejected file that cannot be read goes too, since
// nothing shows that it does not match.
func (s *Service) Forget(ctx context.Context, tenant string, match func(*event.Event) bool) error {
	if s.Directory.InMemory {
		return nil
	}
	turn := s.laneOf(tenant).turn
	if err := turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer turn.Release(1)
	return s.spool().Remove(func(entry *spool.Entry) bool {
		if entry.Unreadable {
			return !entry.IsBeingWritten()
		}
		return spooledFor(entry, tenant) &&
			slices.ContainsFunc(agent.ObservationEvents(&entry.Observation), func(e event.Event) bool { return match(&e) })
	})
}
