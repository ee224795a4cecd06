package reads

import (
	"context"
	"time"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
)

// Recurring marks a point as one that later calls will ask about again.
func Recurring(at projection.Point) projection.Point {
	at.Recurring = true
	return at
}

// Through returns the last offset to read from the log for a point, which is 0, the head, unless it is in the past.
func Through(at projection.Point) uint64 {
	if at.Exact {
		return at.Offset
	}
	return 0
}

// IsBeforeAll reports whether a point is in the past of the first event, which [Through] cannot say.
func IsBeforeAll(at projection.Point) bool { return at.Exact && at.Offset == 0 }

// Present moves a point to the head of the log. Embeddings are recorded after
// their sources, so even a question about the past asks the vectors of today,
// and its allow bitmap keeps them to the events of then.
func (s *Service) Present(ctx context.Context, at projection.Point) (_ projection.Point, err error) {
	at.Exact = false
	at.Offset, err = s.Log.Head(ctx, at.Tenant)
	return at, err
}

// Caveat says why a tenant's log may lack events that others have been given. What
// waits in a source or the spool is no part of the past, but what a stale copy lacks may be.
func (s *Service) Caveat(ctx context.Context, at projection.Point, reads ...abi.Read) string {
	stale := s.Log.Caveat(at.Tenant)
	if stale != "" && !access.SeesStore(ctx) {
		stale = access.WithCause(ctx, "the answer may be stale, as it comes from this daemon's copy of the log", nil)
	}
	if at.Exact {
		return stale
	}
	spooled := s.Spool.Caveat(at.Tenant)
	if spooled != "" && !access.SeesStore(ctx) {
		spooled = access.WithCause(ctx, "observations from hooks may be waiting", nil)
	}
	return health.Join(health.Join(stale, s.Sources.Caveat(ctx, at.Tenant, reads...)), spooled)
}

// Wake is WakeNamed for the holder of a role.
func (s *Service) Wake(role abi.Role, at projection.Point) { s.WakeNamed(s.Holder(role, at), at) }

// WakeNamed starts a projection catching up, so that it does so while another is asked.
func (s *Service) WakeNamed(name string, at projection.Point) {
	if p := s.Setup.Current().Plugins[name]; p != nil && p.Release.Serves(at.Tenant) && !at.Exact {
		s.Engine.Wake(p.Plugin, at.Tenant, at.Offset)
	}
}

// Point resolves which state of a tenant a request is about.
func (s *Service) Point(ctx context.Context, tenant string, asOf timeline.AsOf, wait time.Duration) (at projection.Point, err error) {
	at.Exact, at.Deadline = !asOf.IsZero(), s.DeadlineAfter(wait)
	if at.Tenant, err = fault.Tenant(tenant); err != nil {
		return at, err
	}
	s.awaitSpool(ctx, at.Tenant, at.Deadline)
	at.Offset, err = timeline.Of(s.Log, at.Tenant).Offset(ctx, asOf)
	if err != nil {
		return at, err
	}
	return at, s.Eraser.Enforce(ctx, at.Tenant)
}
