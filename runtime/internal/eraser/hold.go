package eraser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// UnfinishedErasure is an erasure that could not be finished. Its tenant cannot
// be read until it is, and the store goes on trying.
type UnfinishedErasure struct {
	Tenant string `json:"tenant"`
	// Reason says what is in the way, and how to remove it.
	Reason string `json:"reason"`
}

// UnfinishedErasures lists the erasures that hold up a tenant.
func (s *Service) UnfinishedErasures() (list []UnfinishedErasure) {
	for tenant, cause := range s.holds.Range {
		list = append(list, UnfinishedErasure{tenant.(string), cause.(error).Error()})
	}
	slices.SortFunc(list, func(a, b UnfinishedErasure) int { return strings.Compare(a.Tenant, b.Tenant) })
	return list
}

// heldUp is the failure of a call for a tenant whose erasure is unfinished.
type heldUp struct{ error }

func (h heldUp) Unwrap() error { return h.error }

// IsHeldUp reports whether a call failed because of its tenant's unfinished erasure.
func IsHeldUp(err error) bool { return errors.As(err, new(heldUp)) }

// Holds reports whether a tenant has an unfinished erasure.
func (s *Service) Holds(tenant string) bool {
	_, held := s.holds.Load(tenant)
	return held
}

// holdUp notes why a tenant's erasure has failed, and returns that as its callers are to see it.
func (s *Service) holdUp(tenant string, cause error) error {
	err := heldUp{fmt.Errorf("the tenant %q waits for an erasure, which will finish by itself once it can: %w", tenant, cause)}
	_, held := s.holds.Swap(tenant, err)
	if !held {
		s.Background.Logger.Warn("an erasure is not finished, and holds up its tenant", "tenant", tenant, "error", cause)
	}
	return err
}

// CheckHold fails if a tenant has an erasure that still cannot finish. One that
// waits for the brokers is left to them: every answer says that it may be stale.
func (s *Service) CheckHold(ctx context.Context, tenant string) error {
	if cause, held := s.holds.Load(tenant); !held || errors.Is(cause.(error), fault.ErrUnavailable) {
		return nil
	}
	return s.finish(ctx, tenant)
}

// ReadableTenants returns the tenants that no erasure holds up.
func (s *Service) ReadableTenants(ctx context.Context) ([]string, error) {
	tenants, err := s.Log.Tenants(ctx)
	return slices.DeleteFunc(tenants, func(tenant string) bool { return s.CheckHold(ctx, tenant) != nil }), err
}

// Resume finishes what the last process had begun. What cannot be
// finished holds up its tenant, and the store opens all the same.
func (s *Service) Resume(ctx context.Context) error {
	intents, err := s.intents().List()
	if err != nil {
		return err
	}
	for _, i := range intents {
		if trouble := s.Log.Trouble(); trouble != nil {
			_ = s.holdUp(i.Tenant, fault.Unavailable("%w", trouble))
		} else if err := s.finish(ctx, i.Tenant); err != nil && !IsHeldUp(err) {
			return err
		}
	}
	if !s.Log.Directory.InMemory && !s.Log.IsShared() {
		if err := RemoveOldLogsIfErased(ctx, s.Log.Directory.Path, s.Log); err != nil {
			s.Background.Logger.Warn("could not remove an old log, which may hold what was forgotten", "error", err)
		}
	}
	s.Background.Go(s.tendDisk)
	return nil
}

// tendDisk keeps some room free and a local log sealed, and tries unfinished
// erasures again, in about a twentieth of the time at most.
func (s *Service) tendDisk() {
	for s.Background.Rest(background.RetryAfter); s.Background.Closing.Err() == nil; {
		start := time.Now()
		s.Log.Directory.Disk.Relieve()
		if !s.Background.Lazy {
			_ = s.Log.Seal() // It is tried again, and the next append meets a failing disk too.
		}
		for _, held := range s.UnfinishedErasures() {
			if s.Log.Trouble() == nil {
				_ = s.finish(s.Background.Closing, held.Tenant) // The hold has the failure.
			}
		}
		s.Background.Rest(min(max(background.RetryAfter, 20*time.Since(start)), time.Minute))
	}
}
