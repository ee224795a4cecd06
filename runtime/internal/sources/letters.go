package sources

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/source"
)

// SourceRequest selects a source's dead letters.
type SourceRequest struct {
	Source string
	// Record is "PARTITION:OFFSET", for the dead letter that covers that record.
	// Empty means all of them.
	Record string
	// Force has a retry admit records that later events have overtaken.
	Force bool
}

// SourceDeadLetter is a run of one partition's records that were not admitted,
// for one reason. It holds nothing of their content.
type SourceDeadLetter struct {
	Topic      string `json:"topic"`
	TopicID    string `json:"topic_id"`
	Partition  int    `json:"partition"`
	Offset     int64  `json:"offset"`
	LastOffset int64  `json:"last_offset"`
	Records    uint64 `json:"records"`
	// Kind is "refused", "lost" for offsets that the broker no longer has, "compacted"
	// for a stretch that may have had deletes, "late" for records that were admitted after
	// newer ones of their entities, or "recreated" for a whole topic.
	Kind       string    `json:"kind"`
	Reason     string    `json:"reason"`
	RecordedAt time.Time `json:"recorded_at"`
}

// SourceDeadLetters lists dead letters, by partition and offset.
type SourceDeadLetters struct {
	Letters []SourceDeadLetter `json:"dead_letters"`
}

// SourceDeadLetters lists what a source has not admitted.
func (s *Service) SourceDeadLetters(ctx context.Context, request SourceRequest) (SourceDeadLetters, error) {
	f, letters, err := s.selectLetters(ctx, request)
	if err != nil {
		return SourceDeadLetters{}, err
	}
	return f.describe(letters), nil
}

// DismissSource gives dead letters up for good, so that answers no longer report
// them. It returns those that it dismissed.
func (s *Service) DismissSource(ctx context.Context, request SourceRequest) (SourceDeadLetters, error) {
	f, letters, err := s.selectLetters(ctx, request)
	if err != nil {
		return SourceDeadLetters{}, err
	}
	for some := range slices.Chunk(letters, sourceBatchRecords) {
		var entry source.Entry
		for _, letter := range some {
			entry.Swaps = append(entry.Swaps, source.Swap{Old: letter.Key()})
		}
		if err := f.ledger.write(ctx, f.ledger.topic(), entry); err != nil {
			return SourceDeadLetters{}, err
		}
	}
	return f.describe(letters), nil
}

func (f *sourceFollower) describe(letters []source.Letter) SourceDeadLetters {
	list := make([]SourceDeadLetter, len(letters))
	for i, l := range letters {
		list[i] = SourceDeadLetter{f.client.Address().Topic, l.TopicID, l.Partition, l.Offset, l.Last, l.Records, l.Kind, l.Reason, l.At}
	}
	return SourceDeadLetters{list}
}

func (s *Service) selectLetters(ctx context.Context, request SourceRequest) (*sourceFollower, []source.Letter, error) {
	f, err := s.sourceNamed(request.Source)
	if err == nil {
		err = f.ledger.refresh(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	letters := f.ledger.letters()
	if request.Record == "" {
		return f, letters, nil
	}
	first, second, _ := strings.Cut(request.Record, ":")
	partition, errPartition := strconv.Atoi(first)
	offset, errOffset := strconv.ParseInt(second, 10, 64)
	if errPartition != nil || errOffset != nil {
		return nil, nil, fault.Invalid("a record is named as PARTITION:OFFSET, such as 2:1041, not %.80q", request.Record)
	}
	letters = slices.DeleteFunc(letters, func(l source.Letter) bool {
		return l.Kind == source.KindRecreated || l.Partition != partition || offset < l.Offset || offset > l.Last
	})
	if len(letters) == 0 {
		return nil, nil, fault.NotFound("no dead letter of the source %s covers offset %d of partition %d", f.name, offset, partition)
	}
	return f, letters, nil
}
