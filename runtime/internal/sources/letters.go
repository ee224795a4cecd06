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

// maxSourceRefusals bounds the refusals that a retry explains.
const maxSourceRefusals = 20

// SourceRequest selects a source's dead letters.
type SourceRequest struct {
	Source string
	// Record is "PARTITION:OFFSET", for the dead letter that covers that record.
	// Empty means all of them.
	Record string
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
	// Kind is "refused", "lost" for offsets that the broker no longer has, or
	// "recreated" for a whole topic.
	Kind       string    `json:"kind"`
	Reason     string    `json:"reason"`
	RecordedAt time.Time `json:"recorded_at"`
}

// SourceDeadLetters lists dead letters, by partition and offset.
type SourceDeadLetters struct {
	Letters []SourceDeadLetter `json:"dead_letters"`
}

// SourceRefusal explains why one record is not admitted. It is never stored.
type SourceRefusal struct {
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset"`
	Reason    string `json:"reason"`
	// Detail may quote the record.
	Detail string `json:"detail,omitempty"`
}

// SourceRetried counts the records of a retry.
type SourceRetried struct {
	// Admitted includes those that the log had already, and tombstones that are now skipped.
	Admitted uint64 `json:"admitted"`
	Refused  uint64 `json:"refused"`
	// Lost counts those that the broker no longer has. They stay dead letters.
	Lost uint64 `json:"lost"`
	// Refusals explains the first few that were refused again.
	Refusals []SourceRefusal `json:"refusals,omitempty"`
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

// RetrySource fetches refused records again, and admits those that the present
// mapping and schemas let in. They come after whatever was admitted meanwhile.
func (s *Service) RetrySource(ctx context.Context, request SourceRequest) (SourceRetried, error) {
	f, letters, err := s.selectLetters(ctx, request)
	if err != nil {
		return SourceRetried{}, err
	}
	r := sourceRetry{sourceFollower: f, topic: f.ledger.topic()}
	for _, letter := range letters {
		if letter.Kind != source.KindRefused || letter.TopicID != r.topic.ID {
			r.result.Lost += letter.Records
			continue
		}
		left, err := r.retry(ctx, letter)
		unchanged := len(left) == 1 && left[0].Key() == letter.Key() && left[0].Reason == letter.Reason
		if err == nil && !unchanged {
			err = f.ledger.write(ctx, r.topic, source.Entry{Swaps: []source.Swap{{Old: letter.Key(), New: left}}})
		}
		if err != nil {
			return SourceRetried{}, err
		}
	}
	return r.result, nil
}

// sourceRetry is one call of RetrySource.
type sourceRetry struct {
	*sourceFollower
	topic  source.Topic
	result SourceRetried
	// page is what is left of the last fetch, which often has the next letter's records too.
	page      sourcePage
	partition int
}

// retry returns what is left of a letter.
func (r *sourceRetry) retry(ctx context.Context, letter source.Letter) (left []source.Letter, _ error) {
	records, err := r.refetch(ctx, letter)
	if err != nil {
		return nil, fault.Unavailable("fetch the dead letters of the source %s again: %w", r.name, err)
	}
	refusals, err := r.service.admitRecords(ctx, r.sourceTopic, r.topic, records)
	if err != nil {
		return nil, err
	}
	for i, refusal := range refusals {
		if refusal == nil {
			r.result.Admitted++
			continue
		}
		r.result.Refused++
		if len(r.result.Refusals) < maxSourceRefusals {
			r.result.Refusals = append(r.result.Refusals, SourceRefusal{letter.Partition, records[i].Offset, refusal.Reason, refusal.Detail})
		}
	}
	left = source.Letters(r.topic, records, refusals)
	if found := uint64(len(records)); found < letter.Records {
		lost := lostLetter(r.topic, letter.Partition, letter.Offset, letter.Last+1, "the broker deleted or compacted refused records of this stretch before they were retried")
		lost.Records = letter.Records - found
		left, r.result.Lost = append(left, lost), r.result.Lost+lost.Records
	}
	return left, nil
}

// refetch returns those of a letter's records that the broker still has. Letters come in order.
func (r *sourceRetry) refetch(ctx context.Context, letter source.Letter) (records []source.Record, err error) {
	if r.partition != letter.Partition {
		r.page, r.partition = sourcePage{}, letter.Partition
	}
	for from := letter.Offset; from <= letter.Last; from = r.page.next {
		if from >= r.page.next {
			if r.page, err = r.fetch(ctx, r.topic, r.partition, from); err != nil || r.page.next <= from {
				return records, err
			}
		}
		for ; len(r.page.records) > 0 && r.page.records[0].Offset <= letter.Last; r.page.records = r.page.records[1:] {
			if record := r.page.records[0]; record.Offset >= from {
				records = append(records, record)
			}
		}
	}
	return records, nil
}
