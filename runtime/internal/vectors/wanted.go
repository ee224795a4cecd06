package vectors

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// worthEmbedding returns the events that should have vectors. Hidden ones do, since a question about the past
// may need them. But the text of a node's update is the whole node, so a burst of them would cost its square:
// one that was replaced before its turn came is left out, unless it is in wanted, which may be nil.
func (s *Service) worthEmbedding(ctx context.Context, at projection.Point, wanted *roaring64.Bitmap) (reads.Allowed, error) {
	all, err := s.Reads.Allow(ctx, at, reads.Filter{IncludeHidden: true})
	// Another daemon could not tell this one what it wants.
	if err != nil || all.Status != health.OK || s.Log.IsShared() {
		return all, err
	}
	if count, err := s.Log.CountTypes(ctx, at.Tenant, event.TypeNodeUpdated); err != nil || count == 0 {
		return all, err
	}
	// In this order, an update that comes between the questions is not taken for a replaced one.
	updates, err := s.Reads.Allow(ctx, all.Point, reads.Filter{IncludeHidden: true, Types: []string{event.TypeNodeUpdated}})
	if err != nil {
		return all, err
	}
	live, err := s.Reads.Allow(ctx, updates.Point, reads.Filter{})
	if err != nil || live.Status != health.OK {
		return all, err
	}
	replaced := roaring64.AndNot(updates.Offsets, live.Offsets)
	if wanted != nil {
		replaced.AndNot(wanted)
	}
	all.Offsets.AndNot(replaced)
	all.Bitmap, err = all.Offsets.ToBytes()
	return all, err
}

// Want has the worker embed all of the part, hidden or not, and first.
func (p *Part) Want() {
	tenant, wanted := p.Allowed.Point.Tenant, p.Allowed.Offsets.Clone()
	p.mu.Lock()
	if before := p.wanted[tenant]; before != nil {
		wanted.Or(before)
	}
	p.wanted[tenant] = wanted
	p.mu.Unlock()
	p.Hurry(tenant)
}

func (sp *Space) wantedOf(tenant string) *roaring64.Bitmap {
	sp.mu.Lock()
	defer sp.mu.Unlock()
	return sp.wanted[tenant]
}

// satisfied forgets what was wanted, unless more has been since.
func (sp *Space) satisfied(tenant string, wanted *roaring64.Bitmap) {
	sp.mu.Lock()
	defer sp.mu.Unlock()
	if sp.wanted[tenant] == wanted {
		delete(sp.wanted, tenant)
	}
}
