package kafka

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// reaching is current, but asks no broker if the mirror has the tenant's events up to an offset.
func (l *Log) reaching(ctx context.Context, tenant string, offset uint64) (_ *partition, done func(), _ error) {
	p, done, err := l.partition(ctx, l.PartitionOf(tenant))
	if err != nil {
		return nil, done, err
	}
	if now, _ := p.observe(); now.caughtUp && offset != 0 {
		if head, err := p.mirror.Head(ctx, tenant); err != nil || head >= offset {
			return p, done, err
		}
	}
	return p, done, p.currentOrStale(ctx)
}

// withoutPosition makes an event read back as it would from any other log.
func withoutPosition(e event.Event, err error) (event.Event, error) {
	e.Position = 0
	return e, err
}

// Head implements [log.Log].
func (l *Log) Head(ctx context.Context, tenant string) (uint64, error) {
	p, done, err := l.current(ctx, tenant)
	defer done()
	if err != nil {
		return 0, err
	}
	return p.mirror.Head(ctx, tenant)
}

// Purge implements [log.Log]. A mirror carries out each receipt as it comes, and the broker's copy goes in the background.
func (l *Log) Purge(ctx context.Context, tenant string) (uint64, error) {
	p, done, err := l.current(ctx, tenant)
	defer done()
	if err != nil {
		return 0, err
	}
	return p.lastReceiptOf(tenant), nil
}

func (p *partition) lastReceiptOf(tenant string) uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastReceipt[tenant]
}

// Read implements [log.Log].
func (l *Log) Read(ctx context.Context, tenant string, filter log.Filter) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		p, done, err := l.reaching(ctx, tenant, filter.Through)
		defer done()
		if err != nil {
			yield(event.Event{}, err)
			return
		}
		for e, err := range p.mirror.Read(ctx, tenant, filter) {
			if !yield(withoutPosition(e, err)) {
				return
			}
		}
	}
}

// ByID implements [log.Log].
func (l *Log) ByID(ctx context.Context, tenant, id string) (event.Event, error) {
	p, done, err := l.current(ctx, tenant)
	defer done()
	if err != nil {
		return event.Event{}, err
	}
	return withoutPosition(p.mirror.ByID(ctx, tenant, id))
}

// ByOffset implements [log.Log].
func (l *Log) ByOffset(ctx context.Context, tenant string, offset uint64) (event.Event, error) {
	p, done, err := l.reaching(ctx, tenant, offset)
	defer done()
	if err != nil {
		return event.Event{}, err
	}
	return withoutPosition(p.mirror.ByOffset(ctx, tenant, offset))
}

// Count implements [log.Log].
func (l *Log) Count(ctx context.Context, tenant string, after, through uint64) (uint64, error) {
	if through <= after {
		return 0, l.ready(ctx)
	}
	p, done, err := l.reaching(ctx, tenant, through)
	defer done()
	if err != nil {
		return 0, err
	}
	return p.mirror.Count(ctx, tenant, after, through)
}

// CountTypes implements [log.Log].
func (l *Log) CountTypes(ctx context.Context, tenant string, patterns ...string) (uint64, error) {
	p, done, err := l.current(ctx, tenant)
	defer done()
	if err != nil {
		return 0, err
	}
	return p.mirror.CountTypes(ctx, tenant, patterns...)
}

// TypesAfter implements [log.Log].
func (l *Log) TypesAfter(ctx context.Context, tenant string, after uint64) ([]string, error) {
	p, done, err := l.reaching(ctx, tenant, after+1)
	defer done()
	if err != nil {
		return nil, err
	}
	return p.mirror.TypesAfter(ctx, tenant, after)
}

// Version implements [log.Log].
func (l *Log) Version(ctx context.Context, tenant, entityID string) (uint64, error) {
	p, done, err := l.current(ctx, tenant)
	defer done()
	if err != nil {
		return 0, err
	}
	return p.mirror.Version(ctx, tenant, entityID)
}

// VersionsAt implements [log.Log].
func (l *Log) VersionsAt(ctx context.Context, tenant, entityID string, offsets []uint64) ([]uint64, error) {
	p, done, err := l.current(ctx, tenant)
	defer done()
	if err != nil {
		return nil, err
	}
	return p.mirror.VersionsAt(ctx, tenant, entityID, offsets)
}

// HasErased implements [log.Log].
func (l *Log) HasErased(ctx context.Context, tenant, entityID string) (bool, error) {
	p, done, err := l.current(ctx, tenant)
	defer done()
	if err != nil {
		return false, err
	}
	return p.mirror.HasErased(ctx, tenant, entityID)
}

// OffsetAt implements [log.Log].
func (l *Log) OffsetAt(ctx context.Context, tenant string, t time.Time) (uint64, error) {
	p, done, err := l.current(ctx, tenant)
	defer done()
	if err != nil {
		return 0, err
	}
	return p.mirror.OffsetAt(ctx, tenant, t)
}

// Wait implements [log.Log].
func (l *Log) Wait(ctx context.Context, tenant string, after uint64) error {
	p, done, err := l.partition(ctx, l.PartitionOf(tenant))
	defer done()
	if err != nil {
		return err
	}
	defer p.need()()
	return p.mirror.Wait(ctx, tenant, after)
}

// Tenants implements [log.Log]. It mirrors every partition that is not empty: see [Log.TenantsOf].
func (l *Log) Tenants(ctx context.Context) ([]string, error) {
	var all []string
	for number := range l.Partitions() {
		if l.partitions[number].Load() == nil && l.seemsEmpty(ctx, number) {
			continue
		}
		tenants, err := l.TenantsOf(ctx, number)
		if err != nil {
			return nil, err
		}
		all = append(all, tenants...)
	}
	slices.Sort(all)
	return all, nil
}

// seemsEmpty is also true while the log is stale, when a partition with no mirror has nothing to show.
func (l *Log) seemsEmpty(ctx context.Context, number int) bool {
	if now, _ := l.partitions[0].Load().observe(); now.trouble != nil {
		return true
	}
	end, err := l.client.End(ctx, number)
	return err == nil && end <= 1 // Its origin.
}

// TenantsOf returns the sorted tenants of one partition, less the system tenant, once its mirror has caught up.
func (l *Log) TenantsOf(ctx context.Context, number int) ([]string, error) {
	p, done, err := l.partition(ctx, number)
	defer done()
	if err == nil {
		err = p.currentOrStale(ctx)
	}
	if err != nil {
		return nil, err
	}
	return p.tenants(), nil
}

func (p *partition) tenants() []string {
	return slices.DeleteFunc(p.mirror.AllTenants(), func(name string) bool { return name == book || name == log.SystemTenant })
}
