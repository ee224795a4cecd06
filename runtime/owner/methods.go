package owner

import (
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// Append makes the missing ids first, so that every attempt sends the same events.
func (s *shared) Append(ctx context.Context, tenant string, events ...event.Event) (runtime.Appended, error) {
	named := slices.Clone(events)
	for i := range named {
		if named[i].ID == "" {
			named[i].ID = event.NewID()
		}
	}
	result, err := call(ctx, s, repeatable, func(m Memory, ctx context.Context, batch []event.Event) (runtime.Appended, error) {
		return m.Append(ctx, tenant, batch...)
	}, named)

	// Only an attempt whose answer was lost can have stored an id that was made here.
	for i, ack := range result.Events {
		if ack.Duplicate && events[i].ID == "" {
			result.Events[i].Duplicate = false
			result.Duplicates--
			result.Appended++
		}
	}
	return result, err
}

// Events waits no longer in all than it was asked to, however many owners it outlives.
func (s *shared) Events(ctx context.Context, request runtime.EventsRequest) (runtime.EventsPage, error) {
	until := time.Now().Add(request.Wait)
	return call(ctx, s, following, func(m Memory, ctx context.Context, r *runtime.EventsRequest) (runtime.EventsPage, error) {
		defer func() { r.Wait = max(0, time.Until(until)) }()
		return m.Events(ctx, *r)
	}, &request)
}

func (s *shared) Event(ctx context.Context, tenant, id string) (event.Event, error) {
	return ask(ctx, s, func(m Memory, ctx context.Context) (event.Event, error) { return m.Event(ctx, tenant, id) })
}

func (s *shared) Remember(ctx context.Context, request runtime.RememberRequest) (runtime.Remembered, error) {
	if request.ID == "" {
		request.ID = event.NewID()
	}
	return call(ctx, s, repeatable, Memory.Remember, request)
}

func (s *shared) Query(ctx context.Context, request runtime.QueryRequest) (runtime.Answer, error) {
	return call(ctx, s, repeatable, Memory.Query, request)
}

func (s *shared) Recall(ctx context.Context, request runtime.RecallRequest) (runtime.Recalled, error) {
	return call(ctx, s, repeatable, Memory.Recall, request)
}

func (s *shared) Expand(ctx context.Context, request runtime.ExpandRequest) (runtime.Expanded, error) {
	return call(ctx, s, repeatable, Memory.Expand, request)
}

func (s *shared) Context(ctx context.Context, request runtime.ContextRequest) (runtime.Context, error) {
	return call(ctx, s, repeatable, Memory.Context, request)
}

func (s *shared) Evaluate(ctx context.Context, request runtime.EvalRequest) (runtime.Evaluation, error) {
	return call(ctx, s, repeatable, Memory.Evaluate, request)
}

func (s *shared) Status(ctx context.Context, request runtime.StatusRequest) (runtime.Status, error) {
	return call(ctx, s, repeatable, Memory.Status, request)
}

func (s *shared) Sync(ctx context.Context, request runtime.StatusRequest) (runtime.Status, error) {
	return call(ctx, s, repeatable, Memory.Sync, request)
}

func (s *shared) Verify(ctx context.Context) (runtime.Verified, error) {
	return ask(ctx, s, Memory.Verify)
}

func (s *shared) Activity(ctx context.Context) ([]runtime.Work, error) {
	return ask(ctx, s, Memory.Activity)
}

func (s *shared) Install(ctx context.Context, request runtime.InstallRequest) (runtime.Installed, error) {
	return call(ctx, s, repeatable, Memory.Install, request)
}

func (s *shared) Rollback(ctx context.Context, name string) (runtime.Installed, error) {
	return call(ctx, s, single, Memory.Rollback, name)
}

func (s *shared) Rebuild(ctx context.Context, name string) (runtime.Installed, error) {
	return call(ctx, s, repeatable, Memory.Rebuild, name)
}

func (s *shared) Remove(ctx context.Context, name string) (runtime.Plugin, error) {
	return call(ctx, s, single, Memory.Remove, name)
}

func (s *shared) Plugins(ctx context.Context) ([]runtime.Plugin, error) {
	return ask(ctx, s, Memory.Plugins)
}

func (s *shared) Inspect(ctx context.Context, request runtime.ProjectionRequest) (runtime.Inspection, error) {
	return call(ctx, s, repeatable, Memory.Inspect, request)
}

func (s *shared) PluginLog(ctx context.Context, request runtime.ProjectionRequest) (runtime.PluginLog, error) {
	return call(ctx, s, repeatable, Memory.PluginLog, request)
}

func (s *shared) DeadLetters(ctx context.Context, request runtime.ProjectionRequest) (runtime.DeadLetters, error) {
	return call(ctx, s, repeatable, Memory.DeadLetters, request)
}

func (s *shared) Skip(ctx context.Context, request runtime.DeadLetterRequest) (runtime.ProjectionStatus, error) {
	return call(ctx, s, single, Memory.Skip, request)
}

func (s *shared) Retry(ctx context.Context, request runtime.DeadLetterRequest) (runtime.ProjectionStatus, error) {
	return call(ctx, s, single, Memory.Retry, request)
}

func (s *shared) Diff(ctx context.Context, request runtime.DiffRequest) (runtime.Diff, error) {
	return call(ctx, s, repeatable, Memory.Diff, request)
}

func (s *shared) SetSchema(ctx context.Context, request runtime.SchemaRequest) (runtime.Schema, error) {
	return call(ctx, s, repeatable, Memory.SetSchema, request)
}

func (s *shared) RemoveSchema(ctx context.Context, eventType string) (runtime.Schema, error) {
	return call(ctx, s, single, Memory.RemoveSchema, eventType)
}

func (s *shared) Schemas(ctx context.Context) ([]runtime.Schema, error) {
	return ask(ctx, s, Memory.Schemas)
}

func (s *shared) Impact(ctx context.Context, request runtime.ImpactRequest) (runtime.Impact, error) {
	return call(ctx, s, repeatable, Memory.Impact, request)
}
