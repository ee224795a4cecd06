package agent

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	// typeSummaryClosed says that a session's summary was forgotten. Its steps
	// remain, and would give the same text again.
	typeSummaryClosed = "memrt.summary.closed"
)

// CloseSummaries sees to it that no summary among some events is written again.
func (s *Service) CloseSummaries(ctx context.Context, tenant string, events iter.Seq2[event.Event, error]) error {
	sessions := map[captured.Session]bool{}
	for e, err := range log.Where(events, captured.IsSummary) {
		if err != nil {
			return err
		}
		sessions[captured.SessionOf(tenant, &e)] = true
	}
	if len(sessions) == 0 {
		return nil
	}
	// A version that is being written is stored first, so the erasure finds it.
	summarising := s.summarisingIn(tenant)
	summarising.Lock()
	defer summarising.Unlock()
	for n := range sessions {
		e := captured.Metadata{Project: n.Project, SessionID: n.ID}.Event(
			event.NewID(), typeSummaryClosed, captured.Entity(n.ID), time.Time{}, map[string]int{"format": captured.Format})
		e.TenantID, e.Stamp = tenant, event.Stamp{Writer: access.CallerOf(ctx).Name}
		if err := s.Ingest.StoreDerived(ctx, tenant, e); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) isClosed(ctx context.Context, n captured.Session) (bool, error) {
	for _, err := range log.Where(s.Log.Read(ctx, n.Tenant, log.Filter{EntityID: captured.Entity(n.ID), Types: []string{typeSummaryClosed}}), n.Holds) {
		return err == nil, err
	}
	return false, nil
}

// FollowEndedSteps takes the steps that a stored batch has corrected or retracted
// out of their sessions' summaries, and withdraws the rules that end with it.
func (s *Service) FollowEndedSteps(tenant string, batch []event.Event) {
	sessions := map[captured.Session]bool{}
	for i := range batch {
		if err := s.withdrawRules(s.Background.Closing, tenant, &batch[i]); err != nil {
			s.Background.Logger.Error("could not withdraw the rules that go with a memory", "tenant", tenant, "error", err)
		}
		if id, ok := log.Supersedes(&batch[i]); ok && strings.HasPrefix(batch[i].EntityID, captured.Entity("")) {
			if step, err := s.Log.ByID(s.Background.Closing, tenant, id); err == nil && step.Type == captured.TypeShaped && step.Stamp.Route == event.RouteHook {
				sessions[captured.SessionOf(tenant, &step)] = true
			}
		}
	}
	for n := range sessions {
		s.SummariseAgain(n)
	}
}

// noteWithdrawal gives an empty summary a text, if it must replace one whose steps have ended.
func (s *Service) noteWithdrawal(ctx context.Context, n captured.Session, latest *event.Event, summary *shape.Summary) error {
	filter := log.Filter{EntityID: captured.Entity(n.ID), Types: []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted}, After: latest.Offset}
	for _, err := range s.Log.Read(ctx, n.Tenant, filter) {
		if latest.Offset != 0 {
			summary.Text, summary.Sources = captured.WithdrawnSummary, []string{latest.ID}
		}
		return err
	}
	return nil
}

// SummariseAgain writes a summary from the steps that are left. The work is the
// runtime's own, so neither its stamp nor its failure is the caller's.
func (s *Service) SummariseAgain(n captured.Session) {
	if err := s.summarise(s.Background.Closing, n); err != nil {
		s.stale.mark(n, true)
		s.Background.Logger.Error("could not summarise a session", "tenant", n.Tenant, "error", err)
	}
	s.enriching.notify(n.Tenant)
}
