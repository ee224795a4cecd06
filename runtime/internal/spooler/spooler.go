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
	// spoolAtOpen bounds how long a backlog holds up Open.
	spoolAtOpen = 2 * time.Second
)

// Start admits what hooks have left in the spool, and will leave there.
func (s *Service) Start(ctx context.Context) {
	if !s.Directory.InMemory {
		s.Background.Go(s.watch)
		s.Await(ctx, "", time.Now().Add(spoolAtOpen))
	}
}

func (s *Service) watch() {
	var watch *os.File
	defer func() { _ = watch.Close() }()
	for next := time.NewTimer(0); ; {
		var answer chan error
		select {
		case <-s.Background.Closing.Done():
			return
		case <-next.C:
		case answer = <-s.asks:
		}
		// A lazy store is about to close, so hooks should still start a daemon.
		if watch == nil && !s.Background.Lazy {
			watch, _ = s.spool.Watch() // It fails until a hook has made the spool.
		}
		err := s.drain()
		s.failure.Store(&err)
		if answer != nil {
			answer <- err
		}
		next.Reset(spoolPoll)
		if err != nil {
			next.Reset(spoolRetry)
		}
	}
}

func (s *Service) drain() error {
	s.moving.Lock()
	defer s.moving.Unlock()
	return s.spool.Drain(spool.Receiver{
		Admit: func(tenant string, observations []capture.Observation) error {
			_, err := s.Agent.Capture(s.Background.Closing, agent.CaptureRequest{Tenant: tenant, Observations: observations})
			return err
		},
		Waits: func(tenant string) bool { return s.Eraser.Holds(cmp.Or(tenant, event.DefaultTenant)) },
		Refused: func(err error) bool {
			return errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrTooLarge) || errors.Is(err, fault.ErrConflict)
		},
	})
}

// Admit admits whatever is in the spool now.
func (s *Service) Admit(ctx context.Context) error {
	if s.Directory.InMemory {
		return nil
	}
	if waiting, _ := s.spool.Waiting(); waiting == 0 {
		return nil // Status tells of a spool that cannot be read.
	}
	for asks, answer := s.asks, make(chan error, 1); ; asks = nil {
		select {
		case asks <- answer:
		case err := <-answer:
			return err
		case <-s.Background.Closing.Done():
			return fault.ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Await lets a read see every hook that returned before it. A spool that
// cannot be admitted in time fails no read: spoolCaveat tells of it.
func (s *Service) Await(ctx context.Context, _ string, deadline time.Time) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if err := s.Admit(ctx); errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("they are being admitted")
		s.failure.Store(&err)
	}
}

// Caveat says why observations are left in the spool, or is empty.
func (s *Service) Caveat(string) string {
	if failure := s.failure.Load(); failure != nil && *failure != nil {
		if waiting, _ := s.spool.Waiting(); waiting > 0 {
			return fmt.Sprintf("%d observations from hooks wait in the spool: %v", waiting, *failure)
		}
	}
	return ""
}
