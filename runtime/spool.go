package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

const (
	// spoolPoll is how long an observation waits when nothing reads.
	spoolPoll = 200 * time.Millisecond
	// spoolRetry paces the attempts after a failure.
	spoolRetry = 5 * time.Second
	// spoolAtOpen bounds how long a backlog holds up Open.
	spoolAtOpen = 2 * time.Second
)

type spoolState struct {
	spool.Spool
	// asks takes a channel, and answers on it after a drain that began later.
	// It is nil for a store in memory, which has no spool.
	asks chan chan error
	// moving is held while entries are admitted or forgotten.
	moving sync.Mutex
	// failure is that of the last drain.
	failure atomic.Pointer[error]
}

type skipSpoolKey struct{}

// withoutSpool returns a context whose reads do not wait for the spool. A drain
// must use one, and so must whatever reads while it holds a lock that Capture takes.
func withoutSpool(ctx context.Context) context.Context {
	return context.WithValue(ctx, skipSpoolKey{}, true)
}

// startSpool admits what hooks have left in the spool, and will leave there.
func (s *Store) startSpool(ctx context.Context) error {
	if s.options.InMemory {
		return nil
	}
	s.spool.Spool, s.spool.asks = spool.In(s.options.Dir), make(chan chan error)
	s.background.Go(s.watchSpool)
	s.awaitSpool(ctx, time.Now().Add(spoolAtOpen))
	return nil
}

func (s *Store) watchSpool() {
	var watch *os.File
	defer func() { _ = watch.Close() }()
	for next := time.NewTimer(0); ; {
		var answer chan error
		select {
		case <-s.closing.Done():
			return
		case <-next.C:
		case answer = <-s.spool.asks:
		}
		// A lazy store is about to close, so hooks should still start a daemon.
		if watch == nil && !s.options.Lazy {
			watch, _ = s.spool.Watch() // It fails until a hook has made the spool.
		}
		err := s.drainSpool()
		if s.spool.failure.Store(&err); answer != nil {
			answer <- err
		}
		if next.Reset(spoolPoll); err != nil {
			next.Reset(spoolRetry)
		}
	}
}

func (s *Store) drainSpool() error {
	s.spool.moving.Lock()
	defer s.spool.moving.Unlock()
	return s.spool.Drain(spool.Receiver{
		Admit: func(tenant string, observations []capture.Observation) error {
			_, err := s.Capture(withoutSpool(s.closing), CaptureRequest{Tenant: tenant, Observations: observations})
			return err
		},
		Waits: func(tenant string) bool { return s.erasure.holds.Cause(cmp.Or(tenant, event.DefaultTenant)) != nil },
		Refused: func(err error) bool {
			return errors.Is(err, ErrInvalid) || errors.Is(err, ErrTooLarge) || errors.Is(err, ErrConflict)
		},
	})
}

// admitSpool admits whatever is in the spool now.
func (s *Store) admitSpool(ctx context.Context) error {
	if s.spool.asks == nil || ctx.Value(skipSpoolKey{}) != nil {
		return nil
	}
	if waiting, _ := s.spool.Waiting(); waiting == 0 {
		return nil // Status tells of a spool that cannot be read.
	}
	for asks, answer := s.spool.asks, make(chan error, 1); ; asks = nil {
		select {
		case asks <- answer:
		case err := <-answer:
			return err
		case <-s.closing.Done():
			return ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// awaitSpool lets a read see every hook that returned before it. A spool that
// cannot be admitted in time fails no read: spoolCaveat tells of it.
func (s *Store) awaitSpool(ctx context.Context, deadline time.Time) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if err := s.admitSpool(ctx); errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("they are being admitted")
		s.spool.failure.Store(&err)
	}
}

// spoolCaveat says why observations are left in the spool, or is empty.
func (s *Store) spoolCaveat() string {
	if failure := s.spool.failure.Load(); failure != nil && *failure != nil {
		if waiting, _ := s.spool.Waiting(); waiting > 0 {
			return fmt.Sprintf("%d observations from hooks wait in the spool: %v", waiting, *failure)
		}
	}
	return ""
}

// forgetSpooled removes the spooled observations of a tenant that would become
// an event that matches. A rejected file that cannot be read goes too, since
// nothing shows that it does not match.
func (s *Store) forgetSpooled(_ context.Context, tenant string, match func(*event.Event) bool) error {
	if s.spool.asks == nil {
		return nil
	}
	s.spool.moving.Lock()
	defer s.spool.moving.Unlock()
	return s.spool.Remove(func(entry *spool.Entry) bool {
		if entry.Unreadable {
			return !entry.IsBeingWritten()
		}
		return spooledFor(entry, tenant) &&
			slices.ContainsFunc(observationEvents(&entry.Observation), func(e event.Event) bool { return match(&e) })
	})
}

func spooledFor(entry *spool.Entry, tenant string) bool {
	return cmp.Or(entry.Tenant, event.DefaultTenant) == tenant
}

// findSpooled returns the caller's oldest observation in the spool that has this
// id, or else holds this phrase in any case. Its Reason is empty if it waits, and
// otherwise says why it was rejected. It returns nil if there is none.
func (s *Store) findSpooled(ctx context.Context, tenant, idOrPhrase string) (*spool.Entry, error) {
	if s.spool.asks == nil || idOrPhrase == "" {
		return nil, nil
	}
	var found *spool.Entry
	caller, phrase := callerOf(ctx), strings.ToLower(idOrPhrase)
	for entry, err := range s.spool.Entries() {
		switch o := &entry.Observation; {
		case err != nil || ctx.Err() != nil:
			return nil, cmp.Or(err, ctx.Err())
		case !spooledFor(&entry, tenant) || !caller.has(o.Project):
		case o.ID == idOrPhrase:
			return &entry, nil
		case found == nil && (holdsPhrase(o.Text, phrase) || holdsPhrase(o.Input, phrase) || holdsPhrase(o.Output, phrase)):
			found = &entry
		}
	}
	return found, nil
}

func holdsPhrase(value any, phrase string) bool {
	switch value := value.(type) {
	case json.RawMessage:
		var decoded any
		return json.Unmarshal(value, &decoded) == nil && holdsPhrase(decoded, phrase)
	case string:
		return strings.Contains(strings.ToLower(value), phrase)
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return holdsPhrase(element, phrase) })
	case map[string]any:
		for _, member := range value {
			if holdsPhrase(member, phrase) {
				return true
			}
		}
	}
	return false
}
