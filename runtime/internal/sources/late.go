package sources

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/source"
)

// A source that is passed over, added or read again by itself stores its backlog after the others'
// records. Where that puts a record after a newer one of its entity, a dead letter says so.

const storedLate = "these records, and perhaps later ones, were stored after newer events of their entities: `memrt source reread %s` puts them in order"

// markSuspects picks the records that are worth a look at their entity: those of a
// delayed source that are older than something which their tenant may have.
func (m *merger) markSuspects(ctx context.Context, items []item) {
	for i := range items {
		it := &items[i]
		if it.Mapped == nil || it.writtenAt.IsZero() {
			continue
		}
		newest, known := m.newest[it.TenantID]
		if !known {
			newest = m.service.lastRecordedAt(ctx, it.TenantID)
		}
		it.mayBeLate = it.writtenAt.Before(newest) && (it.from.turn.delayed || it.isReread())
		m.newest[it.TenantID] = later(newest, it.writtenAt)
	}
}

// lastRecordedAt is zero for a tenant with no events, and now for one that cannot be read.
func (s *Service) lastRecordedAt(ctx context.Context, tenant string) time.Time {
	for e, err := range s.Log.Read(ctx, tenant, log.Filter{Reverse: true, Borrow: true}) {
		if err != nil {
			return time.Now()
		}
		return e.RecordedAt
	}
	return time.Time{}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// lastRecord is the last event that a source gave an entity.
type lastRecord struct {
	source.Place
	// writtenMs is about its time in Kafka, which an event with a timestamp of its own does not keep.
	writtenMs int64
}

// markIfLate says in an event's metadata that its entity has a newer record from another partition.
func (r *resolver) markIfLate(ctx context.Context, it *item) error {
	last, err := r.lastRecordOf(ctx, it)
	newestMs := last.OvertakenMs
	if !last.Beside(it.Place) {
		newestMs = max(newestMs, last.writtenMs)
	}
	if err != nil || last.TopicID == "" || newestMs <= it.writtenAt.UnixMilli() {
		return err
	}
	// After a crash, records are read again that were stored in their turn.
	switch stored, err := r.Log.ByID(ctx, r.tenant, it.ID); {
	case errors.Is(err, log.ErrForgotten), err == nil && (!it.CameAs(&stored) || source.PlaceOf(&stored).OvertakenMs == 0):
	case err == nil || errors.Is(err, log.ErrNotFound):
		it.MarkOvertaken(it.from.topic, newestMs)
	default:
		return err
	}
	return nil
}

// lastRecordOf leaves out the events that a reread has yet to meet, and will store again if it must.
func (r *resolver) lastRecordOf(ctx context.Context, it *item) (last lastRecord, _ error) {
	if last, known := r.last[it.EntityID]; known {
		return last, nil
	}
	for e, err := range r.Log.Read(ctx, r.tenant, log.Filter{EntityID: it.EntityID, Reverse: true, Borrow: true}) {
		if err != nil {
			return last, err
		}
		if e.RecordedAt.Before(it.writtenAt) {
			break
		}
		if e.Stamp.Route == event.RouteSource && !e.RecordedAt.Before(r.rereadSince[e.Stamp.Writer]) {
			last = lastRecord{source.PlaceOf(&e), min(e.Timestamp.UnixMilli(), e.RecordedAt.UnixMilli())}
			break
		}
	}
	r.last[it.EntityID] = last
	return last, nil
}

// rereadsUnderWay returns when each began, by the writer of its source's events.
func (s *Service) rereadsUnderWay() map[string]time.Time {
	began := map[string]time.Time{}
	for _, f := range s.followers {
		if reread := f.presentReading().reread; reread.Unfinished {
			began[f.caller().Name] = reread.At
		}
	}
	return began
}

// addLateLetters gives each stretch a letter for its late records, unless its partition has one open.
func addLateLetters(items []item) {
	letters := map[*stretch]*source.Letter{}
	for _, it := range items {
		if it.Mapped == nil || it.refusal != nil || it.Place.OvertakenMs == 0 {
			continue
		}
		if letters[it.from] == nil {
			letters[it.from] = &source.Letter{TopicID: it.from.topic.ID, Partition: it.from.partition, Offset: it.offset, Kind: source.KindLate}
		}
		letters[it.from].Last = it.offset
		letters[it.from].Records++
	}
	for s, letter := range letters {
		if !s.turn.ledger.hasOpen(source.KindLate, s.topic, s.partition) {
			letter.Reason = fmt.Sprintf(storedLate, strings.Join(s.turn.mergedWith(), " "))
			s.gaps = append(s.gaps, *letter)
		}
	}
}

// mergedWith names the sources that share a tenant with this one, which is among them.
func (f *sourceFollower) mergedWith() (names []string) {
	for _, other := range f.service.followers {
		if other.sharesTenant(f) {
			names = append(names, other.name)
		}
	}
	return names
}
