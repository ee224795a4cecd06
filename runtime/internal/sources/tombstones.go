package sources

import (
	"context"
	"fmt"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/source"
)

// catchUpWait bounds a retry's wait for the source, as sync's is by default.
const catchUpWait = 30 * time.Minute

// endsRow judges one of Debezium's tombstones, by the last event that its topic gave the entity.
func (r *resolver) endsRow(ctx context.Context, it *item) (bool, error) {
	for last, err := range r.newestFirst(ctx, it.EntityID) {
		if err != nil {
			return false, err
		}
		if source.PlaceOf(&last).TopicID == it.Place.TopicID {
			return it.Ends(&last, it.from.topic), nil
		}
	}
	return false, nil
}

// remaining is the records that a partition has, between two offsets.
type remaining struct {
	offsets    *roaring64.Bitmap
	start, end int64
}

func (r remaining) lacks(offset int64) bool {
	return r.start <= offset && offset < r.end && !r.offsets.Contains(uint64(offset))
}

// findDeletes admits the deletes that compaction removed from some partitions before they were read.
// A key's last record is compacted away only by a delete. So once the source has caught up, an entity
// is deleted if the topic lacks the record of its last event. It reports whether all were admitted.
func (r *sourceRetry) findDeletes(ctx context.Context, letters []source.Letter) (done bool, _ error) {
	partitions := map[int]remaining{}
	for _, letter := range letters {
		left, err := r.scanPartition(ctx, letter.Partition)
		if err != nil {
			return false, fault.Unavailable("read the source %s again: %w", r.name, err)
		}
		partitions[letter.Partition] = left
	}
	began := time.Now()
	if err := r.follower.service.Sync(ctx, began.Add(catchUpWait)); err != nil {
		return false, err
	}
	if r.follower.view.Load().currentAt.Before(began) {
		return false, fault.Unavailable("the source %s must catch up before its missed deletes can be found: see `memrt source list`", r.name)
	}
	for _, other := range r.follower.ledger.letters() {
		if _, scanned := partitions[other.Partition]; scanned && other.Kind == source.KindRefused {
			r.explain(other.Partition, other.Offset, &source.Refusal{Reason: fmt.Sprintf(
				"a refused record may be its key's last, so missed deletes cannot be found: first retry or dismiss %d:%d", other.Partition, other.Offset)})
			return false, nil
		}
	}
	tenants, err := r.follower.tenants(ctx)
	done = true
	for i := 0; i < len(tenants) && err == nil; i++ {
		var all bool
		all, err = r.deleteMissed(ctx, tenants[i], partitions)
		done = done && all
	}
	return done, err
}

func (r *sourceRetry) scanPartition(ctx context.Context, partition int) (left remaining, _ error) {
	policy, err := r.readCleanup(ctx)
	if err != nil {
		return left, err
	}
	left.offsets = roaring64.New()
	for more := true; more; {
		page, err := r.fetch(ctx, r.topic, partition, left.end)
		if err != nil {
			return left, err
		}
		if page.lost && policy.expires {
			left.start = page.next // Age took these, and no delete.
		}
		for _, record := range page.records {
			left.offsets.Add(uint64(record.Offset))
		}
		more, left.end = page.lost || left.end < page.next && page.next < page.end, max(left.end, page.next)
	}
	return left, nil
}

func (r *sourceRetry) deleteMissed(ctx context.Context, tenant string, partitions map[int]remaining) (all bool, _ error) {
	s, heads, judged := r.follower.service, map[string]uint64{}, map[string]bool{}
	var items []item
	for e, err := range s.Log.Read(ctx, tenant, log.Filter{Reverse: true}) {
		if err != nil {
			return false, err
		}
		if judged[e.EntityID] {
			continue
		}
		heads[e.EntityID] = max(heads[e.EntityID], e.Offset)
		place := source.PlaceOf(&e)
		if e.Stamp.Writer != r.caller().Name || place.TopicID != r.topic.ID {
			continue
		}
		judged[e.EntityID] = true
		if partitions[place.Partition].lacks(place.Offset) {
			items = append(items, r.missedDelete(tenant, &e, place, heads[e.EntityID]))
		}
		delete(heads, e.EntityID)
	}
	var deletes []*item
	for i := range items {
		if items[i].Mapped != nil {
			deletes = append(deletes, &items[i])
		}
	}
	if err := s.admitInOrder(ctx, tenant, deletes); err != nil {
		return false, err
	}
	all = true
	for _, it := range items {
		if it.refusal != nil {
			r.explain(it.from.partition, it.offset, it.refusal)
			all = false
		} else if it.Mapped != nil {
			r.result.Deleted++
		}
	}
	return all, nil
}

func (r *sourceRetry) missedDelete(tenant string, last *event.Event, place source.Place, head uint64) item {
	it := item{from: &stretch{reading: r.reading, partition: place.Partition}, offset: place.Offset}
	it.Mapped, it.refusal = r.mapping.MissedDelete(last)
	if it.Mapped != nil {
		// The key may come back meanwhile.
		it.TenantID, it.ExpectedOffset = tenant, &head
	}
	return it
}
