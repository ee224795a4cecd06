package runtime

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/doubt"
	"github.com/memrt/memrt/runtime/internal/meter"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/sdk/abi"
)

// Question is a query with its arguments.
type Question struct {
	Query     string          `json:"query"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Health says how far an answer can be relied on.
type Health string

// Anything but OK comes with a reason.
const (
	// OK means that the answer covers every acknowledged event.
	OK Health = "ok"
	// Partial means that the answer is behind, or leaves out dead letters.
	Partial Health = "partial"
	// Unavailable means that there is no answer.
	Unavailable Health = "unavailable"
)

// QueryRequest asks one of a plugin's queries.
type QueryRequest struct {
	Tenant        string
	Plugin, Query string
	// Arguments is a JSON object. Empty means {}.
	Arguments json.RawMessage
	AsOf      AsOf
	// Wait bounds the wait for the projection to catch up. Zero means Options.Wait.
	Wait time.Duration
}

// Answer is a query's result, and how far to trust it.
type Answer struct {
	// Result is null if Status is Unavailable.
	Result json.RawMessage `json:"result"`
	// Offset is how far into the log the answer reaches.
	Offset uint64 `json:"offset"`
	Status Health `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Lag counts the acknowledged events that the answer does not reach.
	Lag         uint64 `json:"lag"`
	DeadLetters uint64 `json:"dead_letters"`
	// Halted means that a projection has stopped, and will not catch up by itself.
	Halted bool `json:"halted,omitempty"`

	// skipped holds the offsets of the latest dead letters.
	skipped []uint64
}

// maxArgumentBytes bounds the JSON arguments of a query.
const maxArgumentBytes = 1 << 20

// Query asks one of a plugin's queries. The answer covers every event that was
// acknowledged before the call, or else its status and reason say what it lacks.
func (s *Store) Query(ctx context.Context, request QueryRequest) (Answer, error) {
	if len(request.Arguments) > maxArgumentBytes {
		return Answer{}, fail(ErrTooLarge, "the arguments are %d bytes, past the limit of %d MiB", len(request.Arguments), maxArgumentBytes>>20)
	}
	at, err := s.point(ctx, request.Tenant, request.AsOf, request.Wait)
	if err != nil {
		return Answer{}, err
	}
	s.wake(request.Plugin, at)
	return withPlugin(s, request.Plugin, at.Tenant, func(p *installed) (Answer, error) {
		return s.queryScoped(ctx, p.Plugin, at, Question{request.Query, request.Arguments})
	})
}

// queryScoped asks a plugin, with the catalog's bitmap if the query honours one.
func (s *Store) queryScoped(ctx context.Context, plugin *projection.Plugin, at projection.Point, q Question) (Answer, error) {
	declared := plugin.Manifest.Query(q.Query)
	if declared != nil && len(callerOf(ctx).Projects) > 0 && !declared.Scoped && (!declared.Allow || looksPastAllow(plugin.Name(), q.Query)) {
		return Answer{}, fail(ErrForbidden, "%s %s answers for the whole tenant, and this caller is bound to the projects %q: "+
			"use recall or context, which keep to them, or a token that is bound to no project", plugin.Name(), q.Query, callerOf(ctx).Projects)
	}
	if declared == nil || !declared.Allow {
		answer, err := s.ask(ctx, plugin, at, q, nil)
		if err != nil {
			return answer, err
		}
		changes := slices.DeleteFunc(slices.Clone(doubt.Changes), func(eventType string) bool {
			return !slices.ContainsFunc(plugin.Manifest.Reads, func(read abi.Read) bool { return read.EventType == eventType })
		})
		return s.unlessChanged(ctx, at, answer, changes, func(*event.Event) bool { return true })
	}
	allow, err := s.allow(ctx, at, narrowing{})
	if err != nil || allow.Status == Unavailable {
		return allow.Answer, err
	}
	answer, err := s.ask(ctx, plugin, allow.point, q, allow.bitmap)
	return answer.limitedBy(allow.Answer), err
}

func (s *Store) unfolded(at projection.Point, answer Answer) doubt.Unfolded {
	return doubt.Unfolded{Log: s.log, Tenant: at.Tenant, After: answer.Offset, Through: at.Offset, Skipped: answer.skipped}
}

// unlessChanged withdraws an answer that lacks a change, since it may give what has ended as current.
func (s *Store) unlessChanged(ctx context.Context, at projection.Point, answer Answer, types []string, matters func(*event.Event) bool) (Answer, error) {
	if answer.Status != Partial {
		return answer, nil
	}
	behind := s.unfolded(at, answer)
	behind.Skipped = nil // A dead letter is never folded, so the plugin would never answer again.
	changed, err := behind.Has(ctx, types, matters)
	if changed {
		answer.Result, answer.Status = nil, Unavailable
		answer.Reason = joinReasons(answer.Reason, "it lacks a correction or deletion, so it could give an ended value as current")
	}
	return answer, err
}

// looksPastAllow names the built-in queries that take the bitmap and still tell of
// what is outside it: similar starts from any event, and index can count the
// nodes that have no text, and so no project.
func looksPastAllow(plugin, query string) bool {
	return plugin == vectorPlugin && query == "similar" || plugin == domainPlugin && query == "index"
}

// ask sends one question to a plugin.
func (s *Store) ask(ctx context.Context, plugin *projection.Plugin, at projection.Point, q Question, allow []byte) (Answer, error) {
	if declared := plugin.Manifest.Query(q.Query); declared != nil && declared.Scoped {
		var err error
		if q.Arguments, err = keptToProjects(q.Arguments, callerOf(ctx)); err != nil {
			return Answer{}, err
		}
	}
	request, err := plugin.QueryRequest(q.Query, q.Arguments, allow)
	if err != nil && plugin.Manifest.Query(q.Query) == nil {
		return Answer{}, &failure{ErrNotFound, err}
	} else if err != nil {
		return Answer{}, &failure{ErrInvalid, err}
	}
	answer, err := s.engine.Query(ctx, plugin, at, request)
	if _, refused := errors.AsType[bind.Refusal](err); refused {
		return Answer{}, fail(ErrInvalid, "%s %s: %w", plugin.Name(), q.Query, err)
	}
	if err != nil {
		return Answer{}, err
	}
	if err := meter.Add(ctx, int64(len(answer.Result))); err != nil {
		return Answer{}, err
	}
	reason := answer.Reason
	if reason != "" && len(callerOf(ctx).Projects) > 0 {
		// The engine's own words may quote an event of another project.
		reason = plugin.Name() + " is behind, halted or skipping events: `memrt status` says which, to a caller that sees the whole tenant"
	}
	reason = joinReasons(reason, s.caveat(ctx, at))
	return Answer{
		Result: answer.Result, Offset: answer.Offset, Status: health(answer.Result != nil, reason),
		Reason: reason, Lag: answer.Lag, DeadLetters: answer.DeadLetters, Halted: answer.Halted, skipped: answer.Skipped,
	}, nil
}

// keptToProjects returns a scoped query's arguments, with only projects that the caller may see.
func keptToProjects(arguments json.RawMessage, caller Caller) (json.RawMessage, error) {
	if len(caller.Projects) == 0 {
		return arguments, nil
	}
	var members map[string]json.RawMessage
	if len(bytes.TrimSpace(arguments)) > 0 && json.Unmarshal(arguments, &members) != nil {
		return nil, fail(ErrInvalid, "the arguments must be a JSON object")
	}
	var projects []string
	if given := members["projects"]; given != nil && json.Unmarshal(given, &projects) != nil {
		return nil, fail(ErrInvalid, "projects must be a list of strings")
	} else if projects == nil {
		projects = slices.Clone(caller.Projects)
	}
	projects = slices.DeleteFunc(projects, func(project string) bool { return project == "" })
	if others := idsBeyond(projects, caller.Projects); len(others) > 0 {
		return nil, fail(ErrForbidden, "projects has %.80q, but this caller is bound to %q", others[0], caller.Projects)
	}
	kept := map[string]json.RawMessage{}
	maps.Copy(kept, members)
	kept["projects"] = plainJSON(projects)
	return plainJSON(kept), nil
}

// caveat says why a tenant's log may lack events that others have been given. What
// waits in a source or the spool is no part of the past, but what a stale copy lacks may be.
func (s *Store) caveat(ctx context.Context, at projection.Point) string {
	stale := s.logCaveat(at.Tenant)
	if stale != "" && !seesStore(ctx) {
		stale = withCause(ctx, "the answer may be stale, as it comes from this daemon's copy of the log", nil)
	}
	if at.Exact {
		return stale
	}
	spooled := s.spoolCaveat()
	if spooled != "" && !seesStore(ctx) {
		spooled = withCause(ctx, "observations from hooks may be waiting", nil)
	}
	return joinReasons(joinReasons(stale, s.sourceCaveat(at.Tenant)), spooled)
}

func joinReasons(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "; " + b
}

// consult asks a plugin on the runtime's own behalf, and decodes its result.
// Whatever is wrong with that plugin makes the answer unavailable, not an error.
func (s *Store) consult(ctx context.Context, name string, at projection.Point, query string, arguments any, allow []byte, result any) (Answer, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return Answer{}, fail(ErrInvalid, "%w", err)
	}
	answer, err := withPlugin(s, name, at.Tenant, func(p *installed) (Answer, error) {
		return s.ask(ctx, p.Plugin, at, Question{query, encoded}, allow)
	})
	if _, plugins := errors.AsType[*failure](err); plugins {
		return Answer{Status: Unavailable, Reason: err.Error()}, nil
	}
	if err != nil || answer.Status == Unavailable {
		return answer, err
	}
	if err := json.Unmarshal(answer.Result, result); err != nil {
		answer.Status, answer.Reason = Unavailable, fmt.Sprintf("%s %s gave an answer of the wrong shape: %v", name, query, err)
	}
	answer.Result = nil
	return answer, nil
}

func health(answered bool, reason string) Health {
	switch {
	case !answered:
		return Unavailable
	case reason != "":
		return Partial
	default:
		return OK
	}
}

// limitedBy returns the answer, marked with what is lacking in another that it rests on.
func (a Answer) limitedBy(other Answer) Answer {
	if other.Status == OK || strings.Contains(a.Reason, other.Reason) {
		return a
	}
	a.Reason, a.Halted = joinReasons(a.Reason, other.Reason), a.Halted || other.Halted
	a.Status = health(a.Status != Unavailable, a.Reason)
	a.Offset, a.Lag, a.DeadLetters = min(a.Offset, other.Offset), max(a.Lag, other.Lag), a.DeadLetters+other.DeadLetters
	return a
}

// wake starts a projection catching up, so that it does so while another is asked.
func (s *Store) wake(name string, at projection.Point) {
	if p := s.setup.Load().plugins[name]; p != nil && p.release.Serves(at.Tenant) && !at.Exact {
		s.engine.Wake(p.Plugin, at.Tenant, at.Offset)
	}
}
