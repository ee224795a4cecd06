package curation

import (
	"cmp"
	"context"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// Rules returns the rules of a project and of none that still count, the newest first. Like Approved,
// it reads only the log, so a session is told them even while the indexes are rebuilt.
func (s *Service) Rules(ctx context.Context, tenant, project string) (all []event.Event, _ error) {
	for _, project := range slices.Compact([]string{project, ""}) {
		filter := log.Filter{EntityID: captured.RulesEntity(project), Types: []string{captured.TypeRule, event.TypeMemoryCorrected}}
		own, err := s.live(ctx, tenant, filter, func(e *event.Event) bool {
			return scope.Stated(e, rules.Project) == project && (e.Type != captured.TypeRule || captured.IsRule(e))
		})
		if err != nil {
			return nil, err
		}
		all = append(all, own...)
	}
	slices.SortFunc(all, NewestFirst)
	return all, nil
}

// Approved returns the current records of a project and of none, the newest first.
func (s *Service) Approved(ctx context.Context, tenant, project string) ([]event.Event, error) {
	return s.approvedIn(ctx, tenant, func(own string) bool { return own == "" || own == project })
}

func (s *Service) approvedIn(ctx context.Context, tenant string, isWanted func(project string) bool) ([]event.Event, error) {
	filter := log.Filter{EntityID: event.RecordsEntity, Types: []string{event.TypeMemoryObserved, event.TypeMemoryCorrected}}
	return s.live(ctx, tenant, filter, func(e *event.Event) bool {
		return isWanted(scope.Stated(e, rules.Project)) && e.Standing() == event.StandingApproved
	})
}

// live returns the events of an entity that are wanted, and that nothing has ended.
func (s *Service) live(ctx context.Context, tenant string, filter log.Filter, wanted func(*event.Event) bool) (events []event.Event, _ error) {
	history := replay.Reader{Log: s.Log, Tenant: tenant, Through: s.through}
	filter.Through = s.through
	for e, err := range log.Where(access.View(ctx, s.Log, tenant).Read(ctx, filter), wanted) {
		live := false
		if err == nil {
			live, err = history.IsLive(ctx, &e)
		}
		if err != nil {
			return nil, err
		} else if live {
			events = append(events, e)
		}
	}
	slices.SortFunc(events, NewestFirst)
	return events, nil
}

// NewestFirst orders events by when they happened, since an import stores old ones late.
func NewestFirst(a, b event.Event) int {
	return cmp.Or(b.Timestamp.Compare(a.Timestamp), cmp.Compare(b.Offset, a.Offset))
}
