package sources

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/source"
)

// maxSourceRefusals bounds the refusals that a retry explains.
const maxSourceRefusals = 20

var overtaken = &source.Refusal{Reason: "held back, since its entity has a later event, which it would undo: " +
	"dismiss it, store the events again in order with `memrt source reread`, or retry with --force to store it last"}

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
	// Admitted includes those that the log had already, and those that the mapping now skips.
	Admitted uint64 `json:"admitted"`
	Refused  uint64 `json:"refused"`
	// HeldBack counts those whose entity has a later event. They stay dead letters.
	HeldBack uint64 `json:"held_back"`
	// Deleted counts the entities that were given a delete which compaction had removed.
	Deleted uint64 `json:"deleted"`
	// Lost counts those that the broker no longer has. They stay dead letters.
	Lost uint64 `json:"lost"`
	// Refusals explains the first few that were refused again or held back.
	Refusals []SourceRefusal `json:"refusals,omitempty"`
}

// RetrySource fetches refused records again, and admits those that the present mapping and
// schemas let in. They come after whatever was admitted meanwhile, so one whose entity has a
// later event is held back. It also admits the deletes that compaction removed unread.
func (s *Service) RetrySource(ctx context.Context, request SourceRequest) (SourceRetried, error) {
	f, letters, err := s.selectLetters(ctx, request)
	if err != nil {
		return SourceRetried{}, err
	}
	r := sourceRetry{reading: f.presentReading(), follower: f, force: request.Force}
	var compacted []source.Letter
	for _, letter := range letters {
		switch {
		case letter.TopicID == r.topic.ID && letter.Kind == source.KindCompacted:
			compacted = append(compacted, letter)
		case letter.TopicID == r.topic.ID && letter.Kind == source.KindRefused:
			if err := r.retry(ctx, letter); err != nil {
				return SourceRetried{}, err
			}
		case letter.Kind == source.KindLate:
			r.explain(letter.Partition, letter.Offset, &source.Refusal{Reason: letter.Reason})
		default:
			r.result.Lost += letter.Records
		}
	}
	if r.reread.Number > 0 && r.result.Admitted > 0 && !f.isRereading() {
		r.reread.Unfinished = false
		err = f.eraseReplaced(ctx, r.reading)
	}
	if err == nil && len(compacted) > 0 {
		err = r.retryCompacted(ctx, compacted)
	}
	return r.result, err
}

// sourceRetry is one call of RetrySource.
type sourceRetry struct {
	*reading
	follower *sourceFollower
	force    bool
	result   SourceRetried
	// page is what is left of the last fetch, which often has the next letter's records too.
	page      sourcePage
	partition int
}

// retry replaces a letter by what is left of it.
func (r *sourceRetry) retry(ctx context.Context, letter source.Letter) error {
	items, err := r.refetch(ctx, letter)
	if err != nil {
		return fault.Unavailable("fetch the dead letters of the source %s again: %w", r.name, err)
	}
	for i := 0; i < len(items) && !r.force && err == nil; i++ {
		err = r.holdBack(ctx, &items[i])
	}
	if err == nil {
		err = r.follower.service.admitItems(ctx, items)
	}
	if err != nil {
		return err
	}
	var left source.Runs
	for _, it := range items {
		left.Add(it.place(), it.refusal)
		if it.refusal == nil {
			r.result.Admitted++
		} else {
			r.explain(letter.Partition, it.offset, it.refusal)
		}
	}
	if found := uint64(len(items)); found < letter.Records {
		lost := lostLetter(r.topic, letter.Partition, letter.Offset, letter.Last+1, "the broker deleted or compacted refused records of this stretch before they were retried")
		lost.Records = letter.Records - found
		left.Letters, r.result.Lost = append(left.Letters, lost), r.result.Lost+lost.Records
	}
	if rest := left.Letters; len(rest) == 1 && rest[0].Key() == letter.Key() && rest[0].Reason == letter.Reason {
		return nil
	}
	return r.follower.ledger.write(ctx, r.topic, source.Entry{
		Swaps: []source.Swap{{Old: letter.Key(), New: left.Letters}}, Families: r.follower.newFamilies(items),
	})
}

func (r *sourceRetry) retryCompacted(ctx context.Context, letters []source.Letter) error {
	if done, err := r.findDeletes(ctx, letters); !done || err != nil {
		return err
	}
	var entry source.Entry
	for _, letter := range letters {
		entry.Swaps = append(entry.Swaps, source.Swap{Old: letter.Key()})
	}
	return r.follower.ledger.write(ctx, r.topic, entry)
}

func (r *sourceRetry) explain(partition int, offset int64, refusal *source.Refusal) {
	if refusal == overtaken {
		r.result.HeldBack++
	} else {
		r.result.Refused++
	}
	if len(r.result.Refusals) < maxSourceRefusals {
		r.result.Refusals = append(r.result.Refusals, SourceRefusal{partition, offset, refusal.Reason, refusal.Detail})
	}
}

// holdBack refuses a record that would be stored after a later event of its entity. It
// leaves one alone that the log has, or that the store has its own reason to refuse.
func (r *sourceRetry) holdBack(ctx context.Context, it *item) error {
	if it.Mapped == nil {
		return nil
	}
	s := r.follower.service
	if later, err := s.hasLater(ctx, it); !later || err != nil {
		return err
	}
	stored, _, err := s.lastVersion(ctx, it.TenantID, it.ID, r.reread.Number)
	switch {
	case errors.Is(err, log.ErrForgotten), err == nil && (!it.isReread() || source.PlaceOf(&stored).Reread == r.reread.Number):
		return nil
	case err != nil && !errors.Is(err, log.ErrNotFound):
		return err
	}
	if _, err = s.admitRun(ctx, it.TenantID, []*item{it}); err == nil {
		it.refusal = overtaken
	} else if !isRefusal(err) {
		return err
	}
	return nil
}

// hasLater looks back as far as the entity's last event from the record's own partition.
func (s *Service) hasLater(ctx context.Context, it *item) (bool, error) {
	for e, err := range s.Log.Read(ctx, it.TenantID, log.Filter{EntityID: it.EntityID, Types: []string{"*"}, Reverse: true, Borrow: true}) {
		if err != nil {
			return false, err
		}
		if later := it.Precedes(&e); later || source.PlaceOf(&e).Beside(it.Place) {
			return later, nil
		}
	}
	return false, nil
}

// refetch maps those of a letter's records that the broker still has. Letters come in order.
func (r *sourceRetry) refetch(ctx context.Context, letter source.Letter) (items []item, err error) {
	if r.partition != letter.Partition {
		r.page, r.partition = sourcePage{}, letter.Partition
	}
	from := &stretch{reading: r.reading, partition: r.partition}
	for next := letter.Offset; next <= letter.Last; next = r.page.next {
		if next >= r.page.next {
			if r.page, err = r.fetch(ctx, r.topic, r.partition, next); err != nil || r.page.next <= next {
				return items, err
			}
		}
		for ; len(r.page.records) > 0 && r.page.records[0].Offset <= letter.Last; r.page.records = r.page.records[1:] {
			if record := &r.page.records[0]; record.Offset >= next {
				it := item{from: from, offset: record.Offset, writtenAt: record.Time, retried: true}
				if it.Mapped, it.refusal, err = r.mapRecord(ctx, r.topic, record); err != nil {
					return nil, err
				}
				items = append(items, it)
			}
		}
	}
	return items, nil
}
