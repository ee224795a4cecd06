package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// defaultTopicRecords is how many of a topic's records a sample is picked from.
const defaultTopicRecords = 10_000

// FromTopic records a sample of the events that a topic's records become under
// their mapping. Those of every tenant count, unless the options name one.
func FromTopic(ctx context.Context, request runtime.SampleRequest, options Options) (_ *Recording, err error) {
	request.Limit = cmp.Or(request.Limit, defaultTopicRecords)
	sampled, err := runtime.SampleSource(ctx, request)
	if err != nil {
		return nil, err
	}
	store, err := runtime.Open(ctx, runtime.Options{InMemory: true, Lazy: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	refused := map[string]int{}
	for _, r := range sampled {
		switch {
		case r.Reason != "":
			refused[r.Reason]++
		case r.Event != nil && cmp.Or(options.Tenant, r.Event.TenantID) == r.Event.TenantID:
			_, err := store.Append(ctx, "", asSent(*r.Event))
			if _, ok := errors.AsType[*event.Error](err); ok {
				refused["the event conflicts with another of the sample, or refers to one outside it"]++
			} else if err != nil {
				return nil, err
			}
		}
	}
	var notes []string
	for _, reason := range slices.Sorted(maps.Keys(refused)) {
		notes = append(notes, fmt.Sprintf("The sample leaves out %d of %d records: %s.", refused[reason], len(sampled), reason))
	}
	options.Tenant = ""
	r, err := record(ctx, store, options, Provenance{Source: SourceTopic, Writer: request.Source.Address.Topic})
	if errors.Is(err, errNoEvents) && len(notes) > 0 {
		return nil, fmt.Errorf("%w in the topic %s. %s", err, request.Source.Address.Topic, notes[0])
	} else if err != nil {
		return nil, fmt.Errorf("the topic %s: %w", request.Source.Address.Topic, err)
	}
	r.Notes = append(notes, r.Notes...)
	return r, nil
}

// asSent frees an event of its tenant, and of an offset that only a whole log could meet.
func asSent(e event.Event) event.Event {
	e.TenantID, e.ExpectedOffset, e.ExpectedVersion = "", nil, nil
	return e
}
