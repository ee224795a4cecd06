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
// If more than a few records cannot be read, the recording has a Fault.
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
	r.Fault = faultOf(request.Source.Address.Topic, sampled)
	return r, nil
}

// faultOf says why the records that could be read do not stand for their topic, or is empty.
// A stray bad record is no fault, since a topic may keep it for good.
func faultOf(topic string, sampled []runtime.SampledRecord) string {
	const strayOneIn, brokenAfter = 100, 3
	sampled = slices.DeleteFunc(slices.Clone(sampled), func(r runtime.SampledRecord) bool { return r.Event == nil && r.Reason == "" })
	var last runtime.SampledRecord
	var unread, inRow int
	var broken string
	for i, r := range sampled {
		if r.Reason != "" {
			last, unread, inRow = r, unread+1, inRow+1
		}
		endsPartition := i+1 == len(sampled) || sampled[i+1].Partition != r.Partition
		if r.Reason != "" && endsPartition && inRow >= brokenAfter {
			broken = fmt.Sprintf("The last %d records of partition %d of the topic %s cannot be read: %s.", inRow, r.Partition, topic, r.Reason)
		}
		if r.Reason == "" || endsPartition {
			inRow = 0
		}
	}
	if unread > max(1, len(sampled)/strayOneIn) {
		broken = fmt.Sprintf("%d of %d records of the topic %s cannot be read, such as %d:%d: %s.", unread, len(sampled), topic, last.Partition, last.Offset, last.Reason)
	}
	if broken == "" {
		return ""
	}
	return broken + " Each would be a dead letter. Mend the writer or the mapping, which 'memrt source try' tests."
}

// asSent frees an event of its tenant, and of an offset that only a whole log could meet.
func asSent(e event.Event) event.Event {
	e.TenantID, e.ExpectedOffset, e.ExpectedVersion = "", nil, nil
	return e
}
