package reads

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/doubt"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/meter"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
)

// Question is a query with its arguments.
type Question struct {
	Query     string          `json:"query"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// QueryRequest asks one of a plugin's queries.
type QueryRequest struct {
	Tenant string
	// Plugin is a name, or an [abi.Role.Holder].
	Plugin, Query string
	// Arguments is a JSON object. Empty means {}.
	Arguments json.RawMessage
	AsOf      timeline.AsOf
	// Wait bounds the wait for the projection to catch up. Zero means Options.Wait.
	Wait time.Duration
}

// maxArgumentBytes bounds the JSON arguments of a query.
const maxArgumentBytes = 1 << 20

// Query asks one of a plugin's queries. The answer covers every event that was
// acknowledged before the call, or else its status and reason say what it lacks.
func (s *Service) Query(ctx context.Context, request QueryRequest) (Answer, error) {
	if len(request.Arguments) > maxArgumentBytes {
		return Answer{}, fault.TooLarge("the arguments are %d bytes, past the limit of %d MiB", len(request.Arguments), maxArgumentBytes>>20)
	}
	at, err := s.Point(ctx, request.Tenant, request.AsOf, request.Wait)
	if err != nil {
		return Answer{}, err
	}
	name := s.Setup.For(at.Tenant).Resolve(request.Plugin)
	s.WakeNamed(name, at)
	return s.answerFrom(name, at.Tenant, func(p *projection.Plugin) (Answer, error) {
		answer, err := s.AskScoped(ctx, p, at, Question{request.Query, request.Arguments})
		if err != nil || answer.Result == nil || !s.Setup.CountsHistory(name, at.Tenant) {
			return answer, err
		}
		return s.withExpiry(ctx, p, at, answer)
	})
}

// withExpiry says from when an answer counts. What has expired is gone from the past too.
func (s *Service) withExpiry(ctx context.Context, plugin *projection.Plugin, at projection.Point, answer Answer) (_ Answer, err error) {
	if at.Exact {
		at, err = s.Present(ctx, at)
	}
	if err == nil {
		answer.CountsFrom, err = s.ExpiredBefore(ctx, at.Tenant, max(at.Offset, answer.Offset), plugin.Patterns())
	}
	if !answer.CountsFrom.IsZero() {
		answer.Note = fmt.Sprintf("%s counts from %s, since a retention rule has erased the older events of a type that it reads",
			plugin.Name(), answer.CountsFrom.Format(time.RFC3339))
	}
	return answer, err
}

// AskScoped asks a plugin, with the allow bitmap if the query honours one.
func (s *Service) AskScoped(ctx context.Context, plugin *projection.Plugin, at projection.Point, q Question) (Answer, error) {
	declared := plugin.Manifest.Query(q.Query)
	if declared != nil && access.IsBound(ctx) && !declared.Scoped && (!declared.Allow || setup.TellsOfWholeTenant(plugin.Manifest, q.Query)) {
		return Answer{}, fault.Forbidden("%s %s answers for the whole tenant, and this caller is bound to the projects %q: "+
			"use recall or context, which keep to them, or a token that is bound to no project", plugin.Name(), q.Query, access.CallerOf(ctx).Projects)
	}
	if declared == nil || !declared.Allow {
		answer, err := s.ask(ctx, plugin, at, q, nil)
		if err != nil {
			return answer, err
		}
		changes := slices.DeleteFunc(slices.Clone(doubt.Changes), func(eventType string) bool {
			return !slices.ContainsFunc(plugin.Manifest.Reads, func(read abi.Read) bool { return read.EventType == eventType })
		})
		return s.UnlessChanged(ctx, at, answer, changes, func(*event.Event) bool { return true })
	}
	allow, err := s.Allow(ctx, at, Filter{})
	if err != nil || allow.Status == health.Unavailable {
		return allow.Answer, err
	}
	if declared.Arm {
		if allow, err = s.AllowFor(ctx, plugin, allow, Filter{}); err != nil {
			return Answer{}, err
		}
	}
	answer, err := s.ask(ctx, plugin, allow.Point, q, allow.Bitmap)
	return answer.LimitedBy(allow.Answer), err
}

func (s *Service) unfolded(at projection.Point, answer Answer) doubt.Unfolded {
	return doubt.Unfolded{Log: s.Log, Tenant: at.Tenant, After: answer.Offset, Through: at.Offset, Skipped: answer.skipped}
}

// UnlessChanged withdraws an answer that lacks a change, since it may give what has ended as current.
func (s *Service) UnlessChanged(ctx context.Context, at projection.Point, answer Answer, types []string, matters func(*event.Event) bool) (Answer, error) {
	if answer.Status != health.Partial {
		return answer, nil
	}
	behind := s.unfolded(at, answer)
	behind.Skipped = nil // A dead letter is never folded, so the plugin would never answer again.
	changed, err := behind.Has(ctx, types, matters)
	if changed {
		answer.Result, answer.Status = nil, health.Unavailable
		answer.Reason = health.Join(answer.Reason, "it lacks a correction or deletion, so it could give an ended value as current")
	}
	return answer, err
}

// ask sends one question to a plugin.
func (s *Service) ask(ctx context.Context, plugin *projection.Plugin, at projection.Point, q Question, allow []byte) (Answer, error) {
	if declared := plugin.Manifest.Query(q.Query); declared != nil && declared.Scoped {
		var err error
		if q.Arguments, err = keptToProjects(q.Arguments, access.CallerOf(ctx)); err != nil {
			return Answer{}, err
		}
	}
	request, err := plugin.QueryRequest(q.Query, q.Arguments, allow)
	if err != nil && plugin.Manifest.Query(q.Query) == nil {
		return Answer{}, fault.NotFound("%w", err)
	} else if err != nil {
		return Answer{}, fault.Invalid("%w", err)
	}
	answer, err := s.Engine.Query(ctx, plugin, at, request)
	if _, refused := errors.AsType[bind.Refusal](err); refused {
		return Answer{}, fault.Invalid("%s %s: %w", plugin.Name(), q.Query, err)
	}
	if err != nil {
		return Answer{}, err
	}
	if err := meter.Add(ctx, int64(len(answer.Result))); err != nil {
		return Answer{}, err
	}
	reason := answer.Reason
	if reason != "" && access.IsBound(ctx) {
		// The engine's own words may quote an event of another project.
		reason = plugin.Name() + " is behind, halted or skipping events: `memrt status` says which, to a caller that sees the whole tenant"
	}
	reason = health.Join(reason, s.Caveat(ctx, at, plugin.Manifest.Reads...))
	return Answer{
		Result: answer.Result, Offset: answer.Offset, Status: health.Of(answer.Result != nil, reason),
		Reason: reason, Lag: answer.Lag, DeadLetters: answer.DeadLetters, Halted: answer.Halted, skipped: answer.Skipped,
	}, nil
}

// keptToProjects returns a scoped query's arguments, with only projects that the caller may see.
func keptToProjects(arguments json.RawMessage, caller access.Caller) (json.RawMessage, error) {
	if len(caller.Projects) == 0 {
		return arguments, nil
	}
	var members map[string]json.RawMessage
	if len(bytes.TrimSpace(arguments)) > 0 && json.Unmarshal(arguments, &members) != nil {
		return nil, fault.Invalid("the arguments must be a JSON object")
	}
	var projects []string
	if given := members["projects"]; given != nil && json.Unmarshal(given, &projects) != nil {
		return nil, fault.Invalid("projects must be a list of strings")
	} else if projects == nil {
		projects = slices.Clone(caller.Projects)
	}
	projects = slices.DeleteFunc(projects, func(project string) bool { return project == "" })
	for _, project := range projects {
		if !caller.Has(project) {
			return nil, fault.Forbidden("projects has %.80q, but this caller is bound to %q", project, caller.Projects)
		}
	}
	kept := map[string]json.RawMessage{}
	maps.Copy(kept, members)
	kept["projects"] = plainjson.Of(projects)
	return plainjson.Of(kept), nil
}

// Holder names the plugin that has a role for a point's tenant.
func (s *Service) Holder(role abi.Role, at projection.Point) string {
	return s.Setup.For(at.Tenant).Holders[role]
}

// Consult is ConsultNamed for the holder of a role.
func (s *Service) Consult(ctx context.Context, role abi.Role, at projection.Point, query string, arguments any, allow []byte, result any) (Answer, error) {
	return s.ConsultNamed(ctx, s.Holder(role, at), at, query, arguments, allow, result)
}

// ConsultNamed asks a plugin on the runtime's own behalf, and decodes its result.
// Whatever is wrong with that plugin makes the answer unavailable, not an error.
func (s *Service) ConsultNamed(ctx context.Context, name string, at projection.Point, query string, arguments any, allow []byte, result any) (Answer, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return Answer{}, fault.Invalid("%w", err)
	}
	answer, err := s.AskNamed(ctx, name, at, Question{query, encoded}, allow)
	if _, plugins := errors.AsType[*fault.Error](err); plugins {
		return Answer{Status: health.Unavailable, Reason: err.Error()}, nil
	}
	if err != nil || answer.Status == health.Unavailable {
		return answer, err
	}
	if err := decodeResult(answer.Result, result); err != nil {
		answer.Status, answer.Reason = health.Unavailable, fmt.Sprintf("%s %s gave an answer of the wrong shape: %v", name, query, err)
	}
	answer.Result = nil
	return answer, nil
}

// PlainResult is a result that has a quick way to read the layout which the SDK writes.
type PlainResult interface {
	// ReadPlain reports false, having changed nothing, if the layout is another.
	ReadPlain(*plainjson.Reader) bool
}

func decodeResult(data []byte, result any) error {
	if plain, ok := result.(PlainResult); ok && plain.ReadPlain(plainjson.NewReader(data)) {
		return nil
	}
	return json.Unmarshal(data, result)
}

// AskNamed sends one question, as it is, to the plugin that serves a tenant under a name.
func (s *Service) AskNamed(ctx context.Context, name string, at projection.Point, q Question, allow []byte) (Answer, error) {
	return s.answerFrom(name, at.Tenant, func(p *projection.Plugin) (Answer, error) { return s.ask(ctx, p, at, q, allow) })
}

// answerFrom has a plugin's old version answer while the new one is far behind.
// Whatever that cannot answer, such as a new query or argument, waits for the new one.
func (s *Service) answerFrom(name, tenant string, ask func(*projection.Plugin) (Answer, error)) (answer Answer, _ error) {
	err := s.Setup.Use(name, tenant, func(p *setup.Installed) (err error) {
		if old := s.Setup.Outgoing(p, tenant); old != nil {
			if answer, err = ask(old); err == nil && answer.Status != health.Unavailable {
				answer.Status, answer.Reason = health.Partial, health.Join(answer.Reason, fmt.Sprintf(
					"%s was upgraded, and its old version answers until the new one has caught up; `memrt sync` waits for that", name))
				return nil
			}
		}
		answer, err = ask(p.Plugin)
		return err
	})
	return answer, err
}
