package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	// summaryEvery is how many steps a summary may fall behind within a turn.
	summaryEvery = 20
	// summarySteps bounds what a summary reads, so that a long session's cost stays linear.
	summarySteps = 1000
	// goalSteps is how far into a session its goal is looked for.
	goalSteps = 50
)

// staleSessions is only a hint to Sync: a session's next turn finds out for itself.
type staleSessions struct {
	mu  sync.Mutex
	set map[captured.Session]bool
}

func (x *staleSessions) mark(n captured.Session, stale bool) {
	const maxSessions = 10_000
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.set == nil || len(x.set) == maxSessions {
		x.set = map[captured.Session]bool{}
	}
	x.set[n] = true
	if !stale {
		delete(x.set, n)
	}
}

func (x *staleSessions) of(tenant string) []captured.Session {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(x.set)), func(n captured.Session) bool { return n.Tenant != tenant })
}

// followSessions refreshes the summaries that are due. The observations are
// stored by now, so a failure here is not theirs.
func (s *Service) followSessions(ctx context.Context, tenant string, observations []capture.Observation) {
	var order []captured.Session
	turnEnded, added := map[captured.Session]bool{}, map[captured.Session]int{}
	for _, o := range observations {
		n := captured.Session{Tenant: tenant, Project: o.Project, ID: o.Session}
		added[n]++
		if o.Kind == capture.Prompt || o.Kind == capture.SessionStart {
			continue
		}
		if _, seen := turnEnded[n]; !seen {
			order = append(order, n)
		}
		turnEnded[n] = turnEnded[n] || o.Kind != capture.ToolCall
	}
	for _, n := range order {
		s.stale.mark(n, true)
		due, err := s.summaryIsDue(ctx, n, added[n])
		if err == nil && (due || turnEnded[n]) {
			err = s.summarise(ctx, n)
		}
		if err != nil {
			s.Background.Logger.Error("could not summarise a session", "tenant", tenant, "error", err)
		} else if turnEnded[n] {
			s.enriching.notify(tenant)
		}
	}
}

// summaryIsDue reports whether the newest steps, so many of them, have taken a
// session past a multiple of summaryEvery since its summary.
func (s *Service) summaryIsDue(ctx context.Context, n captured.Session, newest int) (bool, error) {
	latest, err := captured.LatestSummary(ctx, s.Log, n)
	if err != nil || latest.Offset == 0 {
		return err == nil, err
	}
	steps := 0
	for _, err := range s.Log.Read(ctx, n.Tenant, log.Filter{EntityID: captured.Entity(n.ID), Types: []string{captured.TypeShaped}, After: latest.Offset}) {
		steps++
		if err != nil || steps > summarySteps {
			return err == nil, err
		}
	}
	return steps >= summaryEvery && steps%summaryEvery < newest, nil
}

// isOverruled reports whether anyone has corrected, retracted, changed, deleted
// or forgotten a session's summary. It is then theirs, and is never written again.
func (s *Service) isOverruled(ctx context.Context, n captured.Session) (bool, error) {
	types := []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted, event.TypeNodeUpdated, event.TypeNodeDeleted}
	for _, err := range s.Log.Read(ctx, n.Tenant, log.Filter{EntityID: n.Node(), Types: types}) {
		return err == nil, err
	}
	return s.isClosed(ctx, n)
}

// steps returns a session's goal and its latest steps, the oldest first, less
// any that were corrected or retracted. last is the newest one's event.
func (s *Service) steps(ctx context.Context, n captured.Session) (steps []shape.Step, last event.Event, err error) {
	filter, oldest := log.Filter{EntityID: captured.Entity(n.ID), Types: []string{captured.TypeShaped}, Reverse: true}, uint64(0)
	history, err := (&replay.Reader{Log: s.Log, Tenant: n.Tenant}).Entity(ctx, filter.EntityID)
	if err != nil {
		return nil, last, err
	}
	each := func(limit int, visit func(*event.Event, shape.Step) bool) error {
		for e, err := range s.Log.Read(ctx, n.Tenant, filter) {
			limit--
			if err != nil || limit < 0 {
				return err
			}
			if step, ok := captured.StepOf(&e); ok && n.Holds(&e) && !history.At(e.Offset).Hidden() && !visit(&e, step) {
				break
			}
		}
		return nil
	}
	err = each(summarySteps, func(e *event.Event, step shape.Step) bool {
		steps, oldest = append(steps, step), e.Offset
		if len(steps) == 1 {
			last = *e
		}
		return true
	})
	filter.Reverse = false
	if err == nil {
		err = each(goalSteps, func(e *event.Event, step shape.Step) bool {
			if e.Offset < oldest && step.SetsGoal() {
				steps = append(steps, step)
			}
			return e.Offset < oldest && !step.SetsGoal()
		})
	}
	slices.Reverse(steps)
	return steps, last, err
}

// summarise writes a session's plain summary, unless that would say nothing new.
func (s *Service) summarise(ctx context.Context, n captured.Session) error {
	summarising := s.summarisingIn(n.Tenant)
	summarising.RLock()
	defer summarising.RUnlock()
	s.stale.mark(n, false)
	head, err := s.Log.Head(ctx, n.Tenant)
	if err != nil {
		return err
	}
	latest, err := captured.LatestSummary(ctx, s.Log, n)
	if err != nil {
		return err
	}
	if overruled, err := s.isOverruled(ctx, n); err != nil || overruled {
		return err
	}
	steps, last, err := s.steps(ctx, n)
	payload := captured.SummaryPayload{ID: n.Key(), NodeType: captured.SessionNode, Format: captured.Format, Summary: shape.Summarise(steps)}
	if err == nil && payload.Text == "" {
		err = s.noteWithdrawal(ctx, n, &latest, &payload.Summary)
	}
	if err != nil || payload.Text == "" || saysTheSame(&latest, &payload.Summary) {
		return err
	}
	payload.Properties.Text, payload.Properties.Domain = payload.Text, captured.SessionsDomain
	m := captured.Metadata{Project: n.Project, SessionID: n.ID, Agent: bind.StringMember(last.Metadata, "agent"), Origin: event.StandingAgent}
	id, b := fmt.Sprintf("%s%s:%d", captured.SummaryPrefix, n.Key(), head), s.newBatch(n.Tenant)
	if known, err := b.knows(ctx, id); err != nil || known {
		return err
	}
	summary := m.From(payload.Sources...).Event(id, event.TypeNodeCreated, n.Node(), last.Timestamp, payload)
	// A correction, or a newer summary, that comes meanwhile must not be replaced.
	summary.ExpectedOffset = &head
	b.add(summary)
	for _, concept := range payload.Concepts {
		if err := b.link(ctx, m.From(id), last.Timestamp, "about", captured.ConceptNode, concept, "concepts"); err != nil {
			return err
		}
	}
	if _, err = b.commit(ctx); errors.Is(err, fault.ErrConflict) {
		s.stale.mark(n, true)
		return nil
	}
	return err
}

func saysTheSame(stored *event.Event, summary *shape.Summary) bool {
	var old shape.Summary
	return json.Unmarshal(stored.Payload, &old) == nil && samejson.Equal(plainjson.Of(old), plainjson.Of(summary))
}
