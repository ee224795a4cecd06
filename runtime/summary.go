package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	// summaryEvery is how many steps a summary may fall behind within a turn.
	summaryEvery = 20
	// summarySteps bounds what a summary reads, so that a long session's cost stays linear.
	summarySteps = 1000
	// goalSteps is how far into a session its goal is looked for.
	goalSteps      = 50
	summaryPrefix  = "summary:"
	sessionsDomain = "sessions"
)

// summaryPayload creates a session's node. A new one replaces the one before.
type summaryPayload struct {
	ID         string `json:"id"`
	NodeType   string `json:"node_type"`
	Properties struct {
		Text   string `json:"text"`
		Domain string `json:"domain"`
	} `json:"properties"`
	Format int `json:"format"`
	shape.Summary
	Enriched      bool   `json:"enriched"`
	Model         string `json:"model,omitempty"`
	PromptVersion int    `json:"prompt_version,omitempty"`
}

func isSummary(e *event.Event) bool {
	return e.Type == event.TypeNodeCreated && strings.HasPrefix(e.ID, summaryPrefix) &&
		(e.Stamp.Route == event.RouteHook || e.Stamp.Route == event.RouteProvider)
}

// isEnriched reports whether a summary is a model's.
func isEnriched(summary *event.Event) bool { return summary.Stamp.Route == event.RouteProvider }

func sessionOf(tenant string, e *event.Event) session {
	return session{tenant, scope.Stated(e, rules.Project), scope.Stated(e, rules.Session)}
}

// staleSessions is only a hint to Sync: a session's next turn finds out for itself.
type staleSessions struct {
	mu  sync.Mutex
	set map[session]bool
}

func (x *staleSessions) mark(n session, stale bool) {
	const maxSessions = 10_000
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.set == nil || len(x.set) == maxSessions {
		x.set = map[session]bool{}
	}
	if x.set[n] = true; !stale {
		delete(x.set, n)
	}
}

func (x *staleSessions) of(tenant string) []session {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(x.set)), func(n session) bool { return n.tenant != tenant })
}

// followSessions refreshes the summaries that are due. The observations are
// stored by now, so a failure here is not theirs.
func (s *Store) followSessions(ctx context.Context, tenant string, observations []capture.Observation) {
	var order []session
	turnEnded, added := map[session]bool{}, map[session]int{}
	for _, o := range observations {
		n := session{tenant, o.Project, o.Session}
		if added[n]++; o.Kind == capture.Prompt || o.Kind == capture.SessionStart {
			continue
		}
		if _, seen := turnEnded[n]; !seen {
			order = append(order, n)
		}
		turnEnded[n] = turnEnded[n] || o.Kind != capture.ToolCall
	}
	for _, n := range order {
		s.capture.stale.mark(n, true)
		due, err := s.summaryIsDue(ctx, n, added[n])
		if err == nil && (due || turnEnded[n]) {
			err = s.summarise(ctx, n)
		}
		if err != nil {
			s.options.Logger.Error("could not summarise a session", "tenant", tenant, "error", err)
		} else if turnEnded[n] {
			s.capture.enriching.notify(tenant)
		}
	}
}

// latestSummary returns an event with no offset if the session has none.
func (s *Store) latestSummary(ctx context.Context, n session) (event.Event, error) {
	for e, err := range s.log.Read(ctx, n.tenant, log.Filter{EntityID: n.node(), Reverse: true}) {
		if err != nil || isSummary(&e) {
			return e, err
		}
	}
	return event.Event{}, nil
}

// summaryIsDue reports whether the newest steps, so many of them, have taken a
// session past a multiple of summaryEvery since its summary.
func (s *Store) summaryIsDue(ctx context.Context, n session, newest int) (bool, error) {
	latest, err := s.latestSummary(ctx, n)
	if err != nil || latest.Offset == 0 {
		return err == nil, err
	}
	steps := 0
	for _, err := range s.log.Read(ctx, n.tenant, log.Filter{EntityID: sessionEntity(n.id), Types: []string{typeShaped}, After: latest.Offset}) {
		if steps++; err != nil || steps > summarySteps {
			return err == nil, err
		}
	}
	return steps >= summaryEvery && steps%summaryEvery < newest, nil
}

// isOverruled reports whether anyone has corrected, retracted, changed, deleted
// or forgotten a session's summary. It is then theirs, and is never written again.
func (s *Store) isOverruled(ctx context.Context, n session) (bool, error) {
	types := []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted, event.TypeNodeUpdated, event.TypeNodeDeleted}
	for _, err := range s.log.Read(ctx, n.tenant, log.Filter{EntityID: n.node(), Types: types}) {
		return err == nil, err
	}
	return s.isClosed(ctx, n)
}

// steps returns a session's goal and its latest steps, the oldest first, less
// any that were corrected or retracted. last is the newest one's event.
func (s *Store) steps(ctx context.Context, n session) (steps []shape.Step, last event.Event, err error) {
	ended, oldest := map[string]bool{}, uint64(0)
	filter := log.Filter{EntityID: sessionEntity(n.id), Types: []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted}}
	for e, err := range s.log.Read(ctx, n.tenant, filter) {
		if err != nil {
			return nil, last, err
		}
		id, _ := supersedes(&e)
		ended[id] = true
	}
	each := func(limit int, visit func(*event.Event, shape.Step) bool) error {
		for e, err := range s.log.Read(ctx, n.tenant, filter) {
			if limit--; err != nil || limit < 0 {
				return err
			}
			if step, ok := stepOf(&e); ok && n.holds(&e) && !ended[e.ID] && !visit(&e, step) {
				break
			}
		}
		return nil
	}
	filter.Types, filter.Reverse = []string{typeShaped}, true
	err = each(summarySteps, func(e *event.Event, step shape.Step) bool {
		if steps, oldest = append(steps, step), e.Offset; len(steps) == 1 {
			last = *e
		}
		return true
	})
	if filter.Reverse = false; err == nil {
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
func (s *Store) summarise(ctx context.Context, n session) error {
	summarising := &s.erasure.of(n.tenant).summarising
	summarising.RLock()
	defer summarising.RUnlock()
	s.capture.stale.mark(n, false)
	head, err := s.log.Head(ctx, n.tenant)
	if err != nil {
		return err
	}
	latest, err := s.latestSummary(ctx, n)
	if err != nil {
		return err
	}
	if overruled, err := s.isOverruled(ctx, n); err != nil || overruled {
		return err
	}
	steps, last, err := s.steps(ctx, n)
	payload := summaryPayload{ID: n.key(), NodeType: sessionNode, Format: captureFormat, Summary: shape.Summarise(steps)}
	if err == nil && payload.Text == "" {
		err = s.noteWithdrawal(ctx, n, &latest, &payload.Summary)
	}
	if err != nil || payload.Text == "" || saysTheSame(&latest, &payload.Summary) {
		return err
	}
	payload.Properties.Text, payload.Properties.Domain = payload.Text, sessionsDomain
	m := captureMetadata{Project: n.project, SessionID: n.id, Agent: bind.StringMember(last.Metadata, "agent"), Origin: event.StandingAgent}
	id, b := fmt.Sprintf("%s%s:%d", summaryPrefix, n.key(), head), s.newBatch(n.tenant)
	if known, err := b.knows(ctx, id); err != nil || known {
		return err
	}
	summary := m.derivedFrom(payload.Sources...).event(id, event.TypeNodeCreated, n.node(), last.Timestamp, payload)
	// A correction, or a newer summary, that comes meanwhile must not be replaced.
	summary.ExpectedOffset = &head
	b.add(summary)
	for _, concept := range payload.Concepts {
		if err := b.link(ctx, m.derivedFrom(id), last.Timestamp, "about", conceptNode, concept, "concepts"); err != nil {
			return err
		}
	}
	if _, err = b.commit(ctx); errors.Is(err, ErrConflict) {
		s.capture.stale.mark(n, true)
		return nil
	}
	return err
}

func saysTheSame(stored *event.Event, summary *shape.Summary) bool {
	var old shape.Summary
	return json.Unmarshal(stored.Payload, &old) == nil && samejson.Equal(plainJSON(old), plainJSON(summary))
}
