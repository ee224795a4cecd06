package embedding

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider"
)

const (
	// linger lets single appends gather into one call of the model.
	linger = 20 * time.Millisecond
	// After a failure a tenant rests, twice as long each time within these bounds.
	shortestRest = 250 * time.Millisecond
	longestRest  = time.Minute
	// A tenant that another daemon embeds is looked at so often, for those who wait
	// here, until its backlog has not shrunk for so long.
	lookEvery = 100 * time.Millisecond
	patience  = 30 * time.Second
)

// ErrOvertaken is what Store.Append returns, having stored nothing, when an erasure
// has come since Missing. The texts in hand may be gone, so the turn ends.
var ErrOvertaken = errors.New("an erasure overtook the embeddings")

// Store is the memory that a worker enriches.
type Store interface {
	// Missing returns the oldest offsets with text that a model has not embedded,
	// and how many there are in all.
	Missing(ctx context.Context, tenant string, model provider.Model, limit int) (offsets []uint64, count uint64, err error)
	// Owns reports whether a tenant is this worker's to embed, and not another daemon's.
	Owns(tenant string) bool
	Source(ctx context.Context, tenant string, offset uint64) (Source, error)
	Has(ctx context.Context, tenant, id string) (bool, error)
	// Append returns ErrOvertaken after an erasure, even when it is given no events.
	Append(ctx context.Context, tenant string, derived []event.Event) error
}

// Worker embeds the tenants that it is told of, a turn each, until none has
// anything left.
type Worker struct {
	Embedder
	store  Store
	logger *slog.Logger
	wake   chan struct{}

	mu      sync.Mutex
	queue   []*backlog
	tenants map[string]*backlog
	// changed is closed and replaced after each step.
	changed chan struct{}
}

// backlog is one tenant's work.
type backlog struct {
	tenant string
	Progress
	// notified means that events may have come since the current turn began.
	notified bool
	due      time.Time
	rest     time.Duration
	// shrunk is when another daemon was last seen to make progress. It is zero
	// while the tenant is this worker's.
	shrunk time.Time
	// refused holds the offsets whose text the model will not take, and why.
	refused map[uint64]error
}

// Progress is how a tenant's embedding stands.
type Progress struct {
	// Busy means that the tenant is being embedded, or waits for its turn.
	Busy bool
	// Done counts the events embedded since it became busy, and Left the rest.
	Done, Left uint64
	// Failure is why the last turn failed, and Failures how many did in a row.
	Failure  error
	Failures int
	// Refusal is why the model will not take some event's text.
	Refusal error
}

// New returns a worker, which does nothing until it is run.
func New(store Store, embedder provider.Embedder, logger *slog.Logger) *Worker {
	return &Worker{
		Embedder: Embedder{provider: embedder}, store: store, logger: logger,
		wake: make(chan struct{}, 1), tenants: map[string]*backlog{}, changed: make(chan struct{}),
	}
}

// Notify says that a tenant may have events to embed.
func (w *Worker) Notify(tenant string) { w.enqueue(tenant, func(*backlog) {}) }

// Hurry is Notify for someone who waits: the tenant goes first, unless it is
// resting after a failure.
func (w *Worker) Hurry(tenant string) {
	w.enqueue(tenant, func(b *backlog) {
		if b.Failure == nil {
			b.due = time.Time{}
		}
	})
}

// Retry is Hurry that also forgets failures and refusals.
func (w *Worker) Retry(tenant string) {
	w.enqueue(tenant, func(b *backlog) {
		b.due = time.Time{}
		b.forgetFailures()
	})
}

// ForgetFailures drops a tenant's failures and refusals, and starts no work.
func (w *Worker) ForgetFailures(tenant string) {
	w.update(func() {
		if b := w.tenants[tenant]; b != nil {
			b.forgetFailures()
		}
	})
}

func (b *backlog) forgetFailures() {
	b.rest, b.Failure, b.Failures, b.Refusal, b.refused = 0, nil, 0, nil, nil
}

func (w *Worker) enqueue(tenant string, adjust func(*backlog)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	b := w.tenants[tenant]
	if b == nil {
		b = &backlog{tenant: tenant}
		w.tenants[tenant] = b
	}
	due := b.due
	b.notified = true
	if !b.Busy {
		b.Busy, b.Done, b.due = true, 0, time.Now().Add(linger)
		w.queue = append(w.queue, b)
	}
	adjust(b)
	if !b.due.Equal(due) || b.due.IsZero() {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}

// Watch returns a tenant's progress, and a channel that closes when it may have changed.
func (w *Worker) Watch(tenant string) (Progress, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if b := w.tenants[tenant]; b != nil {
		return b.Progress, w.changed
	}
	return Progress{}, w.changed
}

// Totals sums the progress of the tenants that are busy.
func (w *Worker) Totals() (done, left uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.queue {
		done, left = done+b.Done, left+b.Left
	}
	return done, left
}

func (w *Worker) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	close(w.changed)
	w.changed = make(chan struct{})
}

// Run works until ctx ends.
func (w *Worker) Run(ctx context.Context) {
	for ctx.Err() == nil {
		b, wait := w.next()
		if wait <= 0 {
			finished, err := w.turn(ctx, b)
			if ctx.Err() == nil {
				w.update(func() { w.conclude(b, finished, err) })
			}
			continue
		}
		select {
		case <-time.After(wait):
		case <-w.wake:
		case <-ctx.Done():
		}
	}
}

// next returns the tenant that is due first, and how long it is until then.
func (w *Worker) next() (*backlog, time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) == 0 {
		return nil, time.Hour
	}
	b := slices.MinFunc(w.queue, func(a, b *backlog) int { return a.due.Compare(b.due) })
	if b.due.After(time.Now()) {
		return nil, max(1, time.Until(b.due))
	}
	b.notified = false
	return b, 0
}

func (w *Worker) conclude(b *backlog, finished bool, err error) {
	if err != nil {
		if b.Failure == nil {
			w.logger.Info("embedding failed, and will be tried again", "tenant", b.tenant, "error", err)
		}
		b.rest = min(max(2*b.rest, shortestRest), longestRest)
		b.Failure, b.Failures, b.due = err, b.Failures+1, time.Now().Add(b.rest)
		return
	}
	b.Failure, b.Failures, b.rest, b.due = nil, 0, 0, time.Now()
	if !b.shrunk.IsZero() {
		b.due = b.due.Add(lookEvery)
	}
	if finished && !b.notified {
		b.Busy, b.shrunk = false, time.Time{}
		w.queue = slices.DeleteFunc(w.queue, func(other *backlog) bool { return other == b })
		if len(b.refused) == 0 {
			delete(w.tenants, b.tenant)
		}
	}
}
