package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/users"
)

const (
	minRequestsPerSecond = 0.001
	maxRequestsPerSecond = 1_000_000
	minPluginMemoryBytes = 16 << 20
	maxPluginMemoryBytes = 4 << 30
	minTableBytes        = 1 << 20
)

// ErrRateLimited means that a tenant has made more requests than its limit
// allows. The error also fits errors.As with a [*RateError].
var ErrRateLimited = errors.New("rate limited")

// RateError says when a refused request may be made again.
type RateError struct {
	RetryAfter time.Duration
}

func (e *RateError) Error() string {
	return fmt.Sprintf("the tenant is past its limit on requests: try again in %s", e.RetryAfter)
}

// Unwrap returns [ErrRateLimited].
func (*RateError) Unwrap() error { return ErrRateLimited }

// Limits bound what one tenant may use. Zero means no limit of the tenant's own.
type Limits struct {
	// RequestsPerSecond is shared by all the tenant's tokens, on each daemon.
	RequestsPerSecond float64 `json:"requests_per_second,omitempty"`
	// Burst is how many may come at once. The default is one second's worth.
	Burst int `json:"burst,omitempty"`
	// PluginMemoryBytes stands in for [Options.PluginMemoryBytes].
	PluginMemoryBytes uint64 `json:"plugin_memory_bytes,omitempty"`
	// TableBytes is the quota of all its plugins' tables together, which is otherwise 64 GiB.
	TableBytes uint64 `json:"table_bytes,omitempty"`
}

// TenantLimits are the limits of a tenant.
type TenantLimits struct {
	Tenant string `json:"tenant"`
	Limits
}

// limited is a tenant's limits, with what is left of its rate.
type limited struct {
	Limits
	// bucket is nil if the rate is free.
	bucket *rate.Limiter
}

func newLimited(limits Limits) *limited {
	l := &limited{Limits: limits}
	if limits.RequestsPerSecond > 0 {
		l.bucket = rate.NewLimiter(rate.Limit(limits.RequestsPerSecond), cmp.Or(limits.Burst, int(math.Ceil(limits.RequestsPerSecond))))
	}
	return l
}

func (a *state) limitsOf(tenant string) limited {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return *cmp.Or(a.limits[users.Tenant(tenant)], &limited{})
}

func (l *Limits) check() error {
	switch perSecond, memory := l.RequestsPerSecond, l.PluginMemoryBytes; {
	case perSecond != 0 && (math.IsNaN(perSecond) || perSecond < minRequestsPerSecond || perSecond > maxRequestsPerSecond):
		return fault.Invalid("the rate is %v, but it must be from %v to %d requests a second", perSecond, minRequestsPerSecond, maxRequestsPerSecond)
	case l.Burst < 0 || l.Burst > 0 && perSecond == 0:
		return fault.Invalid("the burst is %d, but it must be positive and come with a rate", l.Burst)
	case memory != 0 && (memory < minPluginMemoryBytes || memory > maxPluginMemoryBytes):
		return fault.Invalid("a plugin's memory is %d bytes, but it must be from %d MiB to %d GiB", memory, minPluginMemoryBytes>>20, maxPluginMemoryBytes>>30)
	case l.TableBytes != 0 && l.TableBytes < minTableBytes:
		return fault.Invalid("the tables' quota is %d bytes, but it must be at least %d MiB", l.TableBytes, minTableBytes>>20)
	}
	return nil
}

// Limits returns a tenant's limits.
func (s *Service) Limits(ctx context.Context, tenant string) (TenantLimits, error) {
	tenant, err := fault.Tenant(tenant)
	if err == nil {
		err = s.Refresh(ctx)
	}
	return TenantLimits{tenant, s.state.limitsOf(tenant).Limits}, err
}

// SetLimits replaces all of a tenant's limits. A change to its plugins' memory
// or tables loads them again, so one that had run out of either goes on.
func (s *Service) SetLimits(ctx context.Context, request TenantLimits) (_ TenantLimits, err error) {
	if request.Tenant, err = fault.Tenant(request.Tenant); err != nil {
		return TenantLimits{}, err
	}
	if err := request.check(); err != nil {
		return TenantLimits{}, err
	}
	return request, s.record(ctx, typeLimitsSet, "limits", record{Limits: &request})
}

// CountRequest takes one request from the rate of the caller's tenant, or returns a
// [*RateError]. The owner and admins of the whole store have no limit.
func (s *Service) CountRequest(ctx context.Context) error {
	bucket := s.state.limitsOf(TokenOf(ctx).Tenant).bucket
	if bucket == nil || bucket.Allow() {
		return nil
	}
	seconds := math.Ceil((1 - bucket.Tokens()) / float64(bucket.Limit()))
	return &RateError{RetryAfter: time.Duration(max(1, seconds)) * time.Second}
}

// PluginMemoryBytes returns a tenant's own limit on a projection's memory, or 0.
func (s *Service) PluginMemoryBytes(tenant string) uint64 {
	return s.state.limitsOf(tenant).PluginMemoryBytes
}

// TableBytes returns a tenant's own quota for its tables, or 0.
func (s *Service) TableBytes(tenant string) uint64 { return s.state.limitsOf(tenant).TableBytes }

func (s *Service) tellOfPluginLimits() {
	s.state.mu.Lock()
	tenants := s.state.resized
	s.state.resized = nil
	s.state.mu.Unlock()
	for _, tenant := range tenants {
		s.PluginLimitChanged(tenant)
	}
}
