package sources

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/runtime/internal/source"
)

// Bounds on a sample.
const (
	maxSampleRecords = 100_000
	maxSampleBytes   = 128 << 20
)

// SampleRequest asks what some of a topic's records would become.
type SampleRequest struct {
	Source SourceOptions
	// Limit is how many records to read, spread over the partitions. The default
	// is 20, and the most 100,000. They are the newest, unless the mapping has a
	// start of "earliest" or a time.
	Limit int
	// Schemas are checked as well as the built-in ones.
	Schemas []plugins.Schema
}

// SampledRecord is what became of one record: an event, a refusal, or neither
// for a record that the mapping skips.
type SampledRecord struct {
	Partition int          `json:"partition"`
	Offset    int64        `json:"offset"`
	Event     *event.Event `json:"event,omitempty"`
	Reason    string       `json:"reason,omitempty"`
	// Detail may quote the record.
	Detail string `json:"detail,omitempty"`
	// Decoded means that the value was read by a registry's schema, and Message is its name if it is Protobuf.
	Decoded bool   `json:"-"`
	Message string `json:"-"`
}

// SampleSource is the dry run of a mapping. It needs no store and writes nothing,
// so it cannot see a conflict with what a store holds. The records come by
// partition and offset, and end early if they pass 128 MiB.
func SampleSource(ctx context.Context, request SampleRequest) ([]SampledRecord, error) {
	limit := cmp.Or(request.Limit, 20)
	if limit < 0 || limit > maxSampleRecords {
		return nil, fault.Invalid("a sample has from 1 to %d records, not %d", maxSampleRecords, limit)
	}
	t, err := openSourceTopic(request.Source)
	if err != nil {
		return nil, err
	}
	defer t.client.Close()
	s := sourceSample{sourceTopic: t, schemas: maps.Clone(schema.Builtins()), sampled: []SampledRecord{}}
	for _, registered := range request.Schemas {
		if s.schemas[registered.EventType] == nil {
			s.schemas[registered.EventType] = schema.New(registered.Schema)
		}
	}
	newest := t.mapping.Start.Latest || !request.Source.Mapping.Has("start")
	if err := s.take(ctx, limit, newest); err != nil {
		return nil, fault.Unavailable("sample the source %s: %w", t.name, err)
	}
	return s.sampled, nil
}

type sourceSample struct {
	*sourceTopic
	topic   source.Topic
	schemas map[string]*schema.Schema
	sampled []SampledRecord
	bytes   int
}

func (s *sourceSample) take(ctx context.Context, limit int, newest bool) (err error) {
	var partitions int
	if s.topic, partitions, err = s.identify(ctx); err != nil {
		return err
	}
	s.mapping.Start.Latest = false
	starts, err := s.starts(ctx, partitions)
	if err != nil {
		return err
	}
	ends, err := s.ends(ctx, partitions)
	if err != nil {
		return err
	}
	for p, share := range shares(limit, starts, ends) {
		// The last offsets may be only markers and aborted records, so it looks ever further back.
		var records []source.Record
		for from, end, span := starts[p], ends[p], int64(share); share > 0; end, span = from, 4*span {
			if newest {
				from = max(starts[p], end-span)
			}
			earlier, err := s.read(ctx, p, from, end, share-len(records), newest)
			if err != nil {
				return err
			}
			records = append(earlier, records...)
			if len(records) == share || from == starts[p] || s.bytes > maxSampleBytes {
				break
			}
		}
		for _, r := range records {
			sampled, err := s.try(ctx, r)
			if err != nil {
				return err
			}
			s.sampled = append(s.sampled, sampled)
		}
	}
	return nil
}

// shares splits a limit evenly, and gives what a short partition leaves to the others.
func shares(limit int, starts, ends []int64) []int {
	order, shares := make([]int, len(ends)), make([]int, len(ends))
	for p := range order {
		order[p] = p
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ends[a]-starts[a], ends[b]-starts[b]) })
	for i, p := range order {
		shares[p] = int(min(int64(limit/(len(order)-i)), max(ends[p]-starts[p], 0)))
		limit -= shares[p]
	}
	return shares
}

// read returns the first or the last few records of a stretch.
func (s *sourceSample) read(ctx context.Context, p int, from, end int64, most int, last bool) (records []source.Record, _ error) {
	for from < end && (last || len(records) < most) && s.bytes <= maxSampleBytes {
		page, err := s.fetch(ctx, s.topic, p, from)
		if err != nil || page.next <= from {
			return records, err
		}
		for _, r := range page.records {
			if r.Offset < end && (last || len(records) < most) {
				records, s.bytes = append(records, r), s.bytes+len(r.Value)
			}
		}
		from = page.next
	}
	return records[max(len(records)-most, 0):], nil
}

func (s *sourceSample) try(ctx context.Context, r source.Record) (SampledRecord, error) {
	sampled := SampledRecord{Partition: r.Partition, Offset: r.Offset}
	mapped, refusal, err := s.mapRecord(ctx, s.topic, &r)
	if mapped != nil && !mapped.IfLive {
		if err := ingest.Try(&mapped.Event, s.caller(), event.RouteSource, s.schemas); err != nil {
			refusal = source.Explain(err)
		} else {
			sampled.Event, sampled.Decoded, sampled.Message = &mapped.Event, mapped.Decoded, mapped.Message
		}
	}
	if refusal != nil {
		sampled.Reason, sampled.Detail = refusal.Reason, refusal.Detail
	}
	return sampled, err
}
