package recording

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/memrt/memrt/contracts/internal/writers"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/abi"
)

// Builtin runs memrt's own writers on a throw-away store, and returns all that
// they wrote and any writer could append. It is the same every time, until a writer changes.
func Builtin(ctx context.Context) (*Recording, error) { return builtin(ctx, runtime.Options{}) }

// BuiltinDerived is [Builtin] with the runtime's own events, such as embeddings
// and approved records. No writer may append those, and deriving them takes the
// built-in plugins, compiled in cacheDir as in [runtime.Options].
func BuiltinDerived(ctx context.Context, cacheDir string) (*Recording, error) {
	return builtin(ctx, runtime.Options{CacheDir: cacheDir, Embedder: writers.Vowels{}})
}

func builtin(ctx context.Context, options runtime.Options) (_ *Recording, err error) {
	options.InMemory, options.Lazy = true, true
	store, err := runtime.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	if err := writers.Run(ctx, store); err != nil {
		return nil, err
	}
	if options.Embedder != nil {
		if err := writers.Derive(ctx, store); err != nil {
			return nil, err
		}
	}
	var events []event.Event
	for e, err := range scan(ctx, store, runtime.EventsRequest{Types: []string{"*", abi.ReservedPrefix + "*"}}) {
		if err != nil {
			return nil, err
		}
		if options.Embedder != nil || !strings.HasPrefix(e.Type, abi.ReservedPrefix) && e.EntityID != event.RecordsEntity {
			events = append(events, e)
		}
	}
	if err := stabilize(events); err != nil {
		return nil, err
	}
	return newRecording(events, Provenance{Source: SourceBuiltin}), nil
}

// Source is a log to record from: a *runtime.Store or a *client.Client.
type Source interface {
	Events(context.Context, runtime.EventsRequest) (runtime.EventsPage, error)
	Event(ctx context.Context, tenant, id string) (event.Event, error)
	Schemas(context.Context) ([]runtime.Schema, error)
}

// scan reads a log up to where it ends now, however fast it is being written.
func scan(ctx context.Context, source Source, request runtime.EventsRequest) iter.Seq2[event.Event, error] {
	const pageEvents = 2000
	return func(yield func(event.Event, error) bool) {
		request.Limit, request.Reverse = 1, true
		page, err := source.Events(ctx, request)
		if err == nil && page.Count > 0 {
			request.Limit, request.Reverse, request.AsOf = pageEvents, false, runtime.AsOfOffset(page.Events[0].Offset)
			page.More = true
		}
		for ; err == nil && page.More; request.Cursor = page.Cursor {
			page, err = source.Events(ctx, request)
			for _, e := range page.Events {
				if !yield(e, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(event.Event{}, fmt.Errorf("read the log: %w", err))
		}
	}
}

// newRecording leaves out what belongs to the log that the events came from.
func newRecording(events []event.Event, provenance Provenance) *Recording {
	r := new(Recording)
	for _, e := range events {
		kept := event.Event{ID: e.ID, Type: e.Type, EntityID: e.EntityID, Timestamp: e.Timestamp, Payload: e.Payload, Metadata: e.Metadata}
		// A writer's name is the log's, and masking does not reach a stamp's source.
		kept.Stamp = (event.Stamp{Standing: e.Stamp.Standing, Route: e.Stamp.Route})
		if provenance.Source == SourceBuiltin {
			kept.Stamp.Source = e.Stamp.Source
		}
		r.Entries = append(r.Entries, Entry{Event: kept, Provenance: provenance})
	}
	return r
}
