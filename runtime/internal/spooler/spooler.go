package spooler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/fault"
)

const (
	// spoolPoll is how long an observation waits when nothing reads.
	spoolPoll = 200 * time.Millisecond
	// spoolRetry paces the attempts after a failure.
	spoolRetry = 5 * time.Second
)

// Start admits, in the background, what hooks have left in the spool and will leave there.
func (s *Service) Start() {
	if !s.Directory.InMemory {
		s.Background.Go(s.watch)
	}
}

func (s *Service) watch() {
	var watch *os.File
	defer func() { _ = watch.Close() }()
	for s.Background.Closing.Err() == nil {
		// A lazy store is about to close, so hooks should still start a daemon.
		if watch == nil && !s.Background.Lazy {
			watch, _ = s.spool().Watch() // It fails until a hook has made the spool.
		}
		if s.AdmitAll(s.Background.Closing) == nil {
			s.Background.Rest(spoolPoll)
		} else {
			s.Background.Rest(spoolRetry)
		}
	}
}

// AdmitAll admits what every tenant has in the spool now. One's failure does not stop the others.
func (s *Service) AdmitAll(ctx context.Context) error {
	if s.Directory.InMemory {
		return nil
	}
	tenants, _ := s.spool().Tenants() // Status tells of a spool that cannot be read.
	var errs []error
	for _, tenant := range tenants {
		errs = append(errs, s.Admit(ctx, tenant))
	}
	return errors.Join(errs...)
}

// Admit admits what a tenant has in the spool now.
func (s *Service) Admit(ctx context.Context, tenant string) error {
	if s.waiting(tenant) == 0 {
		return nil
	}
	l := s.laneOf(tenant)
	err := l.turn.Acquire(ctx, 1)
	if err == nil {
		err = s.drain(ctx, tenant)
		l.turn.Release(1)
	}
	failure := err
	if ctx.Err() != nil {
		failure = errors.New("they are being admitted")
	}
	l.failure.Store(&failure)
	return err
}

func (s *Service) waiting(tenant string) (count int) {
	if !s.Directory.InMemory {
		count, _ = s.spool().Of(tenant).Waiting() // Status tells of a spool that cannot be read.
	}
	return count
}

func (s *Service) drain(ctx context.Context, tenant string) error {
	// The observations are the owner's, whoever is waiting for them.
	own, cancel := context.WithCancel(s.Background.Closing)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return s.spool().Of(tenant).Drain(spool.Receiver{
		Admit: func(tenant string, observations []capture.Observation) error {
			_, err := s.Agent.Capture(own, agent.CaptureRequest{Tenant: tenant, Observations: observations})
			return err
		},
		Waits: func(other string) bool { return cmp.Or(other, event.DefaultTenant) != tenant || s.Eraser.Holds(tenant) },
		Refused: func(err error) bool {
			return errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrTooLarge) || errors.Is(err, fault.ErrConflict)
		},
	})
}

// Await lets a read see every hook of its tenant that returned before it. A spool
// that cannot be admitted in time fails no read: [Service.Caveat] tells of it.
func (s *Service) Await(ctx context.Context, tenant string, deadline time.Time) {
	if s.waiting(tenant) > 0 {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		_ = s.Admit(ctx, tenant)
	}
}

// Caveat says why a tenant's observations are left in the spool, or is empty.
func (s *Service) Caveat(tenant string) string {
	l, known := s.lanes.Load(tenant)
	if !known {
		return ""
	}
	if failure := l.(*lane).failure.Load(); failure != nil && *failure != nil {
		if waiting := s.waiting(tenant); waiting > 0 {
			return fmt.Sprintf("%d observations from hooks wait in the spool: %v", waiting, *failure)
		}
	}
	return ""
}
