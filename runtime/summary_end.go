package runtime

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	// typeSummaryClosed says that a session's summary was forgotten. Its steps
	// remain, and would give the same text again.
	typeSummaryClosed = "memrt.summary.closed"
	// withdrawnSummary replaces a summary when no step is left to write one from.
	withdrawnSummary = "The steps of this session were withdrawn."
)

// closeSummaries sees to it that no summary among some events is written again.
func (s *Store) closeSummaries(ctx context.Context, tenant string, events iter.Seq2[event.Event, error]) error {
	sessions := map[session]bool{}
	for e, err := range where(events, isSummary) {
		if err != nil {
			return err
		}
		sessions[sessionOf(tenant, &e)] = true
	}
	if len(sessions) == 0 {
		return nil
	}
	// A version that is being written is stored first, so the erasure finds it.
	summarising := &s.erasure.of(tenant).summarising
	summarising.Lock()
	defer summarising.Unlock()
	for n := range sessions {
		e := captureMetadata{Project: n.project, SessionID: n.id}.event(
			event.NewID(), typeSummaryClosed, sessionEntity(n.id), time.Time{}, map[string]int{"format": captureFormat})
		e.TenantID, e.Stamp = tenant, event.Stamp{Writer: callerOf(ctx).Name}
		if err := s.storeDerived(ctx, tenant, e); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) isClosed(ctx context.Context, n session) (bool, error) {
	for _, err := range where(s.log.Read(ctx, n.tenant, log.Filter{EntityID: sessionEntity(n.id), Types: []string{typeSummaryClosed}}), n.holds) {
		return err == nil, err
	}
	return false, nil
}

// followEndedSteps takes the steps that a stored batch has corrected or retracted
// out of their sessions' summaries.
func (s *Store) followEndedSteps(tenant string, batch []event.Event) {
	sessions := map[session]bool{}
	for i := range batch {
		if id, ok := supersedes(&batch[i]); ok && strings.HasPrefix(batch[i].EntityID, sessionEntity("")) {
			if step, err := s.log.ByID(s.closing, tenant, id); err == nil && step.Type == typeShaped && step.Stamp.Route == event.RouteHook {
				sessions[sessionOf(tenant, &step)] = true
			}
		}
	}
	for n := range sessions {
		s.summariseAgain(n)
	}
}

// noteWithdrawal gives an empty summary a text, if it must replace one whose steps have ended.
func (s *Store) noteWithdrawal(ctx context.Context, n session, latest *event.Event, summary *shape.Summary) error {
	filter := log.Filter{EntityID: sessionEntity(n.id), Types: []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted}, After: latest.Offset}
	for _, err := range s.log.Read(ctx, n.tenant, filter) {
		if latest.Offset != 0 {
			summary.Text, summary.Sources = withdrawnSummary, []string{latest.ID}
		}
		return err
	}
	return nil
}

// summariseAgain writes a summary from the steps that are left. The work is the
// runtime's own, so neither its stamp nor its failure is the caller's.
func (s *Store) summariseAgain(n session) {
	if err := s.summarise(withoutSpool(s.closing), n); err != nil {
		s.capture.stale.mark(n, true)
		s.options.Logger.Error("could not summarise a session", "tenant", n.tenant, "error", err)
	}
	s.capture.enriching.notify(n.tenant)
}

// judgeSummary refuses to end a version that has been replaced. That would stop
// the summary at the newer one, which would stay in recall.
func (c *claimCheck) judgeSummary(ctx context.Context, target *event.Event) error {
	latest, err := c.store.latestSummary(ctx, sessionOf(c.tenant, target))
	if err != nil || latest.Offset <= target.Offset {
		return err
	}
	return refuseTarget(ErrConflict, target.ID, "which is an earlier version of a session's summary: end the current one, %q", latest.ID)
}
