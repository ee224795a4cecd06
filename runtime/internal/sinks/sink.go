package sinks

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/changes"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// errAgain ends a session for a cause that is no failure.
var errAgain = errors.New("the topic must be compared again")

// sink publishes one table, in one session after another.
type sink struct {
	*Config
	table  changes.Table
	client *broker.Client

	mu       sync.Mutex
	progress progress
	// wake ends the sink's present rest, and woken its next.
	wake  context.CancelFunc
	woken bool
}

// progress is what a sink tells of itself. It names no key.
type progress struct {
	// offset is how much of the log the topic was last known to cover.
	offset uint64
	// records counts those that were committed.
	records uint64
	// failure is why nothing can be published, and activity why nothing is just yet.
	failure  error
	activity string
	// warning tells of what is amiss with the topic or the table, and skipped counts the rows that are left out.
	warning string
	skipped int
	// triedAt is a time as of which the sink has done all that it can. At movedAt it last got further.
	triedAt, movedAt time.Time
}

var starting = progress{activity: "is opening its topic"}

func (s *sink) name() string { return s.client.Address().Topic }

func (s *sink) owned() bool { return s.Background.Owns(s.table.Tenant) }

func (s *sink) look() progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.progress
}

func (s *sink) note(change func(*progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.progress)
}

func (s *sink) moved() { s.note(func(p *progress) { p.movedAt = time.Now() }) }

func (s *sink) run(ctx context.Context) {
	for ctx.Err() == nil {
		if !s.owned() {
			s.note(func(p *progress) { *p = progress{records: p.records, activity: starting.activity} })
			s.rest(ctx, idle)
			continue
		}
		began := time.Now()
		err := (&session{sink: s}).run(ctx)
		if ctx.Err() == nil && !errors.Is(err, errAgain) && !errors.Is(err, fault.ErrExpired) {
			s.failed(err, began)
			s.rest(ctx, idle)
		}
	}
}

// failed notes why an attempt that began at some time could not publish.
func (s *sink) failed(cause error, began time.Time) {
	if s.look().failure == nil {
		s.Background.Logger.Warn("cannot publish to a sink, and trying again", "sink", s.name(), "error", cause)
	}
	s.note(func(p *progress) { p.failure, p.triedAt = cause, began })
}

// working notes that the sink has not failed, and what it has to do before it publishes.
func (s *sink) working(activity string) {
	if s.look().failure != nil {
		s.Background.Logger.Info("a sink works again", "sink", s.name())
	}
	s.note(func(p *progress) { p.failure, p.activity, p.movedAt = nil, activity, time.Now() })
}

// rest runs a wait for a second at most, or until the sink is roused.
func (s *sink) rest(ctx context.Context, wait func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, background.RetryAfter)
	defer cancel()
	s.mu.Lock()
	if s.woken {
		cancel()
	}
	s.wake, s.woken = cancel, false
	s.mu.Unlock()
	wait(ctx)
}

func idle(ctx context.Context) { <-ctx.Done() }

func (s *sink) rouse() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.woken = true
	if s.wake != nil {
		s.wake()
	}
}
