package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/log/segment"
)

// UnfinishedErasure is an erasure that could not be finished. Its tenant cannot
// be read until it is, and the store goes on trying.
type UnfinishedErasure struct {
	Tenant string `json:"tenant"`
	// Reason says what is in the way, and how to remove it.
	Reason string `json:"reason"`
}

// UnfinishedErasures lists the erasures that hold up a tenant.
func (s *Store) UnfinishedErasures() (list []UnfinishedErasure) {
	for _, tenant := range s.erasure.holds.Tenants() {
		if cause := s.erasure.holds.Cause(tenant); cause != nil {
			list = append(list, UnfinishedErasure{tenant, cause.Error()})
		}
	}
	return list
}

// heldUp is the failure of a call for a tenant whose erasure is unfinished.
type heldUp struct{ error }

func (h heldUp) Unwrap() error { return h.error }

func isHeldUp(err error) bool { return errors.As(err, new(heldUp)) }

// holdUp notes why a tenant's erasure has failed, and returns that as its callers are to see it.
func (s *Store) holdUp(tenant string, cause error) error {
	err := heldUp{fmt.Errorf("the tenant %q waits for an erasure, which will finish by itself once it can: %w", tenant, cause)}
	if s.erasure.holds.Hold(tenant, err) {
		s.options.Logger.Warn("an erasure is not finished, and holds up its tenant", "tenant", tenant, "error", cause)
	}
	return err
}

// checkHold fails if a tenant has an erasure that still cannot finish. One that
// waits for the brokers is left to them: every answer says that it may be stale.
func (s *Store) checkHold(ctx context.Context, tenant string) error {
	if cause := s.erasure.holds.Cause(tenant); cause == nil || errors.Is(cause, ErrUnavailable) {
		return nil
	}
	return s.finishErasure(ctx, tenant)
}

// readableTenants returns the tenants that no erasure holds up.
func (s *Store) readableTenants(ctx context.Context) ([]string, error) {
	tenants, err := s.log.Tenants(ctx)
	return slices.DeleteFunc(tenants, func(tenant string) bool { return s.checkHold(ctx, tenant) != nil }), err
}

// resumeErasures finishes what the last process had begun. What cannot be
// finished holds up its tenant, and the store opens all the same.
func (s *Store) resumeErasures(ctx context.Context) error {
	intents, err := s.intents().List()
	if err != nil {
		return err
	}
	for _, i := range intents {
		if trouble := s.logTrouble(); trouble != nil {
			_ = s.holdUp(i.Tenant, fail(ErrUnavailable, "%w", trouble))
		} else if err := s.finishErasure(ctx, i.Tenant); err != nil && !isHeldUp(err) {
			return err
		}
	}
	if !s.options.InMemory && s.options.Kafka == nil {
		if err := removeOldLogsIfErased(ctx, s.options.Dir, s.log); err != nil {
			s.options.Logger.Warn("could not remove an old log, which may hold what was forgotten", "error", err)
		}
	}
	s.background.Go(s.tendDisk)
	return nil
}

// tendDisk keeps some room free and a local log sealed, and tries unfinished
// erasures again, in about a twentieth of the time at most.
func (s *Store) tendDisk() {
	for s.rest(followRest); s.closing.Err() == nil; {
		start := time.Now()
		s.disk.Relieve()
		if local, ok := s.log.(*segment.Log); ok && !s.options.Lazy {
			_ = local.Reseal() // It is tried again, and the next append meets a failing disk too.
		}
		for _, tenant := range s.erasure.holds.Tenants() {
			if s.logTrouble() == nil {
				_ = s.finishErasure(s.closing, tenant) // The hold has the failure.
			}
		}
		s.rest(min(max(followRest, 20*time.Since(start)), time.Minute))
	}
}
